/* What Slurm knows of a job. The controller forgets it some minutes after its end. Accounting,
 * where a site has it, does not, and also knows the memory. */
#include "slurm_record.h"

#include "scheduler.h"

enum { UNMANAGED_KIB = 1024 }; /* the memory of a node for which a site has given none */

static enum ranktop_job_state state_of(const char *word, const char *reason)
{
    static const struct {
        const char *start;
        enum ranktop_job_state state;
    } states[] = {
        { "PENDING", RANKTOP_JOB_PENDING }, { "CONFIGURING", RANKTOP_JOB_PENDING }, { "EXPEDITING", RANKTOP_JOB_PENDING }, { "RESV_DEL_HOLD", RANKTOP_JOB_HELD }, { "REQUEUE_HOLD", RANKTOP_JOB_HELD }, { "SPECIAL_EXIT", RANKTOP_JOB_HELD }, { "REQUEUE", RANKTOP_JOB_PENDING },
        { "COMPLETING", RANKTOP_JOB_ENDING }, { "COMPLETED", RANKTOP_JOB_COMPLETED }, { "FAILED", RANKTOP_JOB_FAILED }, { "TIMEOUT", RANKTOP_JOB_TIME_LIMIT }, { "DEADLINE", RANKTOP_JOB_TIME_LIMIT },
        { "CANCELLED", RANKTOP_JOB_CANCELLED }, { "PREEMPTED", RANKTOP_JOB_PREEMPTED }, { "NODE_FAIL", RANKTOP_JOB_NODE_FAILURE }, { "BOOT_FAIL", RANKTOP_JOB_NODE_FAILURE }, { "OUT_OF_ME", RANKTOP_JOB_OUT_OF_MEMORY },
    }, reasons[] = { { "TimeLimit", RANKTOP_JOB_TIME_LIMIT }, { "NodeDown", RANKTOP_JOB_NODE_FAILURE }, { "OutOfMemory", RANKTOP_JOB_OUT_OF_MEMORY } };
    enum ranktop_job_state state = RANKTOP_JOB_RUNNING;
    for (size_t i = sizeof states / sizeof *states; i-- > 0;)
        state = scheduler_starts(word, states[i].start) ? states[i].state : state;
    for (size_t i = 0; state == RANKTOP_JOB_ENDING && i < sizeof reasons / sizeof *reasons; i++)
        state = scheduler_starts(reason, reasons[i].start) ? reasons[i].state : state;
    return state == RANKTOP_JOB_PENDING &&
                   (scheduler_starts(reason, "JobHeld") || strstr(reason, "held"))
               ? RANKTOP_JOB_HELD
               : state;
}

/* "1:0" is the exit code and the signal. */
static void read_exit(const char *text, struct ranktop_job_record *record)
{
    char *rest;
    record->has_exit = text && record->state > RANKTOP_JOB_ENDING;
    if (!record->has_exit)
        return;
    record->exit_code = (int)(strtol(text, &rest, 10) & 0xff);
    const long signal = *rest == ':' ? strtol(rest + 1, NULL, 10) : 0;
    record->signal = signal > 0 && signal <= 64 ? (int)signal : 0; /* 125 marks a lack of memory */
}

/* An array, or a job with several parts, is as bad as its worst. */
static int gravity_of(const char *word)
{
    const enum ranktop_job_state state = state_of(word ? word : "", "");
    return state >= RANKTOP_JOB_FAILED ? 2 : state != RANKTOP_JOB_COMPLETED;
}

static const char *end_of_job(const char *text)
{
    const char *next = strstr(text, "\nJobId=");
    return next ? next + 1 : text + strlen(text);
}

static const char *worst_in_controller(const char *text, struct ranktop_job_record *record)
{
    const char *worst = text;
    int most = -1;
    for (const char *job = text; *job; job = end_of_job(job), record->members++) {
        const int gravity = gravity_of(scheduler_after(job, end_of_job(job), "\n   JobState="));
        worst = gravity > most ? job : worst;
        most = gravity > most ? gravity : most;
    }
    const char *task = scheduler_after(worst, end_of_job(worst), " ArrayTaskId=");
    const size_t digits = task ? strspn(task, "0123456789") : 0, used = strlen(record->id);
    if (digits && task[digits] == ' ' && record->members > 1)
        snprintf(record->id + used, sizeof record->id - used, "_%.*s", (int)digits, task);
    return worst;
}

static bool ask_controller(const struct ranktop_host_api *api, const char *id,
                           struct ranktop_job_record *record)
{
    const char *text, *errors;
    if (api->run(api, (const char *[]){ "scontrol", "show", "job", id, NULL }, &text, &errors) != 0)
        return false;
    text = worst_in_controller(text, record);
    const char *end = end_of_job(text);
    const char *state = scheduler_after(text, end, "\n   JobState="),
               *preempted = scheduler_after(text, end, " PreemptTime=");
    if (!state)
        return false;
    SCHEDULER_COPY(record->word, state, " \n");
    SCHEDULER_COPY(record->reason, scheduler_after(state, end, " Reason="), " \n");
    record->state = state_of(record->word, record->reason);
    if (record->state == RANKTOP_JOB_ENDING && preempted && !scheduler_starts(preempted, "None"))
        record->state = RANKTOP_JOB_PREEMPTED;
    if (strcmp(record->reason, "None") == 0)
        *record->reason = '\0';
    read_exit(scheduler_after(state, end, " ExitCode="), record);
    SCHEDULER_COPY(record->details.name, scheduler_after(text, end, " JobName="), "\n");
    SCHEDULER_COPY(record->details.user, scheduler_after(text, end, "\n   UserId="), "( \n");
    record->details.has_elapsed =
        record->state == RANKTOP_JOB_RUNNING || record->state >= RANKTOP_JOB_ENDING;
    record->details.elapsed = scheduler_seconds(scheduler_after(state, end, "\n   RunTime="));
    record->details.limit = scheduler_seconds(scheduler_after(state, end, " TimeLimit="));
    record->memory_limit = scheduler_kib(scheduler_after(state, end, " MinMemoryNode="));
    return true;
}

enum { ID, STATE, EXIT, ELAPSED, LIMIT, PEAK, MEMORY, USER, NAME, FIELDS };

static void read_job_line(const char *const *fields, struct ranktop_job_record *record)
{
    SCHEDULER_COPY(record->word, fields[STATE], " |");
    if (scheduler_starts(fields[STATE], "CANCELLED by "))
        snprintf(record->reason, sizeof record->reason, "by uid %ld",
                 strtol(fields[STATE] + strlen("CANCELLED by "), NULL, 10));
    record->state = state_of(record->word, "");
    read_exit(fields[EXIT], record);
    record->details =
        (struct ranktop_job_details){ .has_elapsed = record->state != RANKTOP_JOB_PENDING,
                                      .elapsed = scheduler_seconds(fields[ELAPSED]),
                                      .limit = scheduler_seconds(fields[LIMIT]) };
    SCHEDULER_COPY(record->details.user, fields[USER], "|");
    SCHEDULER_COPY(record->details.name, fields[NAME], "\n");
}

static bool is_of_step(const char *line)
{
    return line[strcspn(line, ".|")] == '.';
}

static const char *worst_in_accounting(const char *text, struct ranktop_job_record *record)
{
    const char *worst = text;
    int most = -1;
    record->members = 0;
    for (const char *line = text; *line; line = scheduler_next_line(line)) {
        const char *bar = strchr(line, '|');
        const int gravity = bar && !is_of_step(line) ? gravity_of(bar + 1) : -1;
        record->members += gravity >= 0;
        worst = gravity > most ? line : worst;
        most = gravity > most ? gravity : most;
    }
    if (record->members > 1)
        SCHEDULER_COPY(record->id, worst, "|");
    return worst;
}

/* The job has the first line, and its steps the others. A script may go on after a step was killed.
 */
static bool ask_accounting(const struct ranktop_host_api *api, const char *id, bool is_known,
                           struct ranktop_job_record *record)
{
    const char *const argv[] = {
        "sacct",
        "--noheader",
        "--parsable2",
        "--units=K",
        "--jobs",
        id,
        "--format=JobID,State,ExitCode,Elapsed,Timelimit,MaxRSS,ReqMem,User,JobName",
        NULL
    };
    const char *text, *errors;
    bool has_line = false;
    if (api->run_without(api, "SACCT_", argv, &text, &errors) != 0)
        return false;
    if (!is_known)
        text = worst_in_accounting(text, record);
    for (const char *line = text; *line; line = scheduler_next_line(line)) {
        const char *fields[FIELDS] = { line };
        size_t count = 1;
        for (; count < FIELDS && fields[count - 1][strcspn(fields[count - 1], "|\n")] == '|';
             count++)
            fields[count] = strchr(fields[count - 1], '|') + 1;
        const bool is_step = is_of_step(line);
        if (count < FIELDS || (has_line && !is_step))
            break;
        if (!has_line && (!is_known || (record->state == RANKTOP_JOB_ENDING &&
                                        state_of(fields[STATE], "") > RANKTOP_JOB_ENDING)))
            read_job_line(fields, record);
        if (!has_line && !record->memory_limit && fields[MEMORY + 1][-2] != 'c')
            record->memory_limit = scheduler_kib(fields[MEMORY]);
        if (scheduler_kib(fields[PEAK]) > record->peak_memory)
            record->peak_memory = scheduler_kib(fields[PEAK]);
        if (is_step && state_of(fields[STATE], "") == RANKTOP_JOB_OUT_OF_MEMORY &&
            (record->state == RANKTOP_JOB_COMPLETED || record->state == RANKTOP_JOB_FAILED)) {
            record->state = RANKTOP_JOB_OUT_OF_MEMORY;
            snprintf(record->reason, sizeof record->reason, "in step %.*s", (int)strcspn(line, "|"),
                     line);
        }
        has_line = true;
    }
    return has_line;
}

/* Both commands list the newest last. */
static void find_by_name(const struct ranktop_host_api *api, const char *name, const char *user,
                         struct ranktop_job_record *record)
{
    const char *const queued[] = { "squeue",     "--all",       "--noheader", "--states=all",
                                   "--sort=V,i", "--user",      user,         "--name",
                                   name,         "--format=%A", NULL };
    const char *const past[] = { "sacct",
                                 "--noheader",
                                 "--parsable2",
                                 "--allocations",
                                 "--starttime=now-7days",
                                 "--user",
                                 user,
                                 "--name",
                                 name,
                                 "--format=JobID",
                                 NULL };
    const char *text, *errors;
    if ((api->run_without(api, "SQUEUE_", queued, &text, &errors) != 0 || !*text) &&
        api->run_without(api, "SACCT_", past, &text, &errors) != 0)
        return;
    for (const char *line = text; *line; line = scheduler_next_line(line))
        if (*line >= '0' && *line <= '9')
            SCHEDULER_COPY(record->id, line, " \n");
}

enum ranktop_answer slurm_describe(const struct ranktop_host_api *api, const char *job,
                                   const char *user, struct ranktop_job_record *record)
{
    if (*job >= '0' && *job <= '9' && !job[strspn(job, "0123456789_+.")])
        SCHEDULER_COPY(record->id, job, ".");
    else
        find_by_name(api, job, user, record);
    if (!*record->id)
        return RANKTOP_FAILED;
    const bool is_known = ask_controller(api, record->id, record);
    const bool has_started = !is_known || record->state >= RANKTOP_JOB_ENDING;
    const bool is_accounted = has_started && ask_accounting(api, record->id, is_known, record);
    if (record->memory_limit <= UNMANAGED_KIB)
        record->memory_limit = 0;
    return is_known || is_accounted ? RANKTOP_FOUND : RANKTOP_FAILED;
}
