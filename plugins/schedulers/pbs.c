/* PBS Pro, OpenPBS and Torque. */
#include <ctype.h>
#include <strings.h>

#include "scheduler.h"

/* Grid Engine has a qstat too, and Slurm ships an imitation. Neither has a version to give. */
static bool is_installed(const struct ranktop_host_api *api)
{
    const char *output, *errors;
    if (api->run(api, (const char *[]){ "qstat", "--version", NULL }, &output, &errors) != 0)
        return false;
    const char *answer = *output ? output : errors;
    return strstr(answer, "pbs_version") || strncasecmp(answer, "version:", 8) == 0;
}

static enum ranktop_answer fail_array(struct ranktop_batch_job *job, const char *id)
{
    return scheduler_fail(job, "job %s is an array: name one of its jobs, like %.*s[INDEX]", id,
                          (int)strspn(id, "0123456789"), id);
}

/* The server hears of the time used only now and then, so the start is better. */
static void read_details(const char *text, const char *end, struct ranktop_job_details *details)
{
    const char *used = scheduler_after(text, end, "\n    resources_used.walltime = ");
    SCHEDULER_COPY(details->name, scheduler_after(text, end, "\n    Job_Name = "), "\n");
    SCHEDULER_COPY(details->user, scheduler_after(text, end, "\n    Job_Owner = "), "@\n");
    details->limit =
        scheduler_seconds(scheduler_after(text, end, "\n    Resource_List.walltime = "));
    details->has_elapsed = used;
    details->elapsed = scheduler_seconds(used);
    scheduler_set_start(details, scheduler_after(text, end, "\n    stime = "), "%a %b %d %T %Y");
}

/* The value ends where the next attribute starts. ranktop joins its folded lines. */
static void add_hosts(const char *hosts, const char *end, struct ranktop_batch_job *job)
{
    const char *next = memmem(hosts, end - hosts, "\n ", 2);
    scheduler_add(&job->hosts, "exec_host = %.*s", (int)((next ? next : end) - hosts), hosts);
}

static enum ranktop_answer read_job(const char *output, const char *id,
                                    struct ranktop_batch_job *job)
{
    const char *end = output + strlen(output);
    const char *full_id = scheduler_after(output, end, "Job Id: ");
    const char *state = scheduler_after(output, end, "\n    job_state = ");
    const char *hosts = scheduler_after(output, end, "\n    exec_host = ");
    if (!full_id || !state || !*state)
        return scheduler_fail_command(job, "qstat", "");
    if (strstr(id, "[]") || *state == 'B' || strstr(state, "\nJob Id: "))
        return fail_array(job, id);
    if (strchr("CEFXM", *state)) {
        job->has_ended = true;
        return scheduler_fail(job, "job %s has finished (state %c)", id, *state);
    }
    if (!strchr("RSU", *state) || !hosts)
        return scheduler_fail(job, "job %s is pending (state %c) and has no nodes yet", id, *state);
    add_hosts(hosts, end, job);
    read_details(output, end, &job->details);
    return scheduler_found(job, full_id);
}

static int qstat(const struct ranktop_host_api *api, const char *id, const char **output,
                 const char **errors)
{
    return api->run(api, (const char *[]){ "qstat", "-f", id, NULL }, output, errors);
}

/* PBS does not know an array by its bare number. */
static bool is_array(const struct ranktop_host_api *api, const char *id)
{
    const int digits = (int)strspn(id, "0123456789");
    const char *output, *errors;
    char array[160];
    snprintf(array, sizeof array, "%.*s[]%s", digits, id, id + digits);
    return !strchr(id, '[') && qstat(api, array, &output, &errors) == 0;
}

static enum ranktop_answer lookup(const struct ranktop_host_api *api, const char *typed,
                                  struct ranktop_batch_job *job)
{
    if (!is_installed(api))
        return RANKTOP_NOT_MINE;
    /* qstat would take anything else for a queue, and list all its jobs. */
    if (!isdigit((unsigned char)*typed))
        return scheduler_fail_unknown(job, typed);
    /* PBS's listings cut the server's name short, and mark that with a star. */
    char id[128];
    snprintf(id, sizeof id, "%.*s", (int)strcspn(typed, strchr(typed, '*') ? ".*" : ""), typed);
    const char *output, *errors;
    if (qstat(api, id, &output, &errors) == 0)
        return read_job(output, id, job);
    if (strstr(errors, "Job has finished"))
        return scheduler_fail_finished(job, id, 0, "");
    if (strstr(errors, "Unknown Job Id"))
        return is_array(api, id) ? fail_array(job, id) : scheduler_fail_unknown(job, id);
    return scheduler_fail_command(job, "qstat", errors);
}

/* Sites that moved to Slurm have its jobs export PBS_NODEFILE, for old scripts. */
static bool is_slurm_job(const struct ranktop_host_api *api)
{
    const char *slurm = api->variable(api, "SLURM_JOB_ID"), *pbs = api->variable(api, "PBS_JOBID");
    return slurm && (!pbs || strtol(pbs, NULL, 10) == strtol(slurm, NULL, 10));
}

/* The node file has a line for each MPI process. Only the server knows how many CPUs the job holds;
 * failing that, NCPUS is what each process of the first chunk has. */
static enum ranktop_answer current(const struct ranktop_host_api *api,
                                   struct ranktop_batch_job *job)
{
    if (is_slurm_job(api) ||
        scheduler_from_file(api, "PBS_NODEFILE", "PBS_JOBID", job) != RANKTOP_FOUND)
        return RANKTOP_NOT_MINE;
    struct ranktop_batch_job asked = { 0 };
    const char *each = api->variable(api, "NCPUS");
    scheduler_name_from(api, "PBS_JOBNAME", &job->details);
    if (*job->id && lookup(api, job->id, &asked) == RANKTOP_FOUND) {
        job->cpus = asked.hosts;
        job->details = asked.details;
    } else if (each) {
        job->cpus_per_slot = strtol(each, NULL, 10);
    }
    return RANKTOP_FOUND;
}

static void read_jobs(const char *text, struct ranktop_job_list *jobs)
{
    const char *all_end = text + strlen(text);
    for (const char *id = scheduler_after(text, all_end, "Job Id: "), *next; id; id = next) {
        next = scheduler_after(id, all_end, "\nJob Id: ");
        const char *end = next ? next : all_end,
                   *hosts = scheduler_after(id, end, "\n    exec_host = ");
        if (!hosts || !scheduler_after(id, end, "\n    job_state = R"))
            continue;
        struct ranktop_batch_job *job = jobs->add(jobs);
        add_hosts(hosts, end, job);
        read_details(id, end, &job->details);
        scheduler_found(job, id);
    }
}

/* Takes as many ids from the lines in *ids as fit into a command. Jobs may have ended meanwhile. */
static bool read_next_jobs(const struct ranktop_host_api *api, char **ids,
                           struct ranktop_job_list *jobs, const char **errors)
{
    enum { MAX_IDS = 1024, LEADING = 3 };
    const char *argv[LEADING + MAX_IDS + 1] = { "qstat", "-f", "-t" }, *output;
    size_t count = LEADING;
    for (const char *id; count < LEADING + MAX_IDS && (id = strsep(ids, "\n"));)
        if (isdigit((unsigned char)*id))
            argv[count++] = id;
    if (count == LEADING)
        return true;
    const int status = api->run(api, argv, &output, errors);
    if (status < 0 ||
        (status > 0 && !strstr(*errors, "Job has finished") && !strstr(*errors, "Unknown Job Id")))
        return false;
    read_jobs(output, jobs);
    return true;
}

/* qstat cannot give one user's jobs in full, so qselect names them. State B, of an array that has
 * begun, is unknown to Torque. */
static enum ranktop_answer list(const struct ranktop_host_api *api, const char *user,
                                struct ranktop_job_list *jobs)
{
    const char *output, *errors;
    if (!is_installed(api))
        return RANKTOP_NOT_MINE;
    if (api->run(api, (const char *[]){ "qselect", "-u", user, "-s", "RB", NULL }, &output,
                 &errors) != 0 &&
        api->run(api, (const char *[]){ "qselect", "-u", user, "-s", "R", NULL }, &output,
                 &errors) != 0)
        return scheduler_fail_command(&jobs->failure, "qselect", errors);
    char *ids = NULL;
    bool is_read = true;
    scheduler_add(&ids, "%s", output);
    for (char *rest = ids; rest && is_read;)
        is_read = read_next_jobs(api, &rest, jobs, &errors);
    free(ids);
    return is_read ? RANKTOP_FOUND : scheduler_fail_command(&jobs->failure, "qstat", errors);
}

/* The statuses below 0 are those of PBS Pro, and -11 and -10 those of Torque, whose jobs end in
 * state C. Substate 91 is a deleted job's, and 93 a failed one's, which an array's status hides. */
static enum ranktop_job_state ended_state(long status, char letter, const char *text)
{
    enum {
        VMEM = -26,
        MEM = -27,
        CPU_TIME = -28,
        WALLTIME = -29,
        TORQUE_MEM = -10,
        TORQUE_WALLTIME = -11
    };
    if (status == WALLTIME || status == CPU_TIME || (letter == 'C' && status == TORQUE_WALLTIME))
        return RANKTOP_JOB_TIME_LIMIT;
    if (status == MEM || status == VMEM || (letter == 'C' && status == TORQUE_MEM))
        return RANKTOP_JOB_OUT_OF_MEMORY;
    if (strstr(text, "\n    substate = 91\n"))
        return RANKTOP_JOB_CANCELLED;
    return status || strstr(text, "\n    substate = 93\n") ? RANKTOP_JOB_FAILED
                                                           : RANKTOP_JOB_COMPLETED;
}

/* A long value goes on in lines that start with a tab. */
static void read_comment(const char *text, struct ranktop_job_record *record)
{
    for (size_t used = 0; text && used + 1 < sizeof record->reason && *text; text++) {
        if (*text == '\n' && *++text != '\t')
            break;
        if (*text != '\t')
            record->reason[used++] = *text;
    }
}

static void read_record(const char *text, char letter, struct ranktop_job_record *record)
{
    enum { BY_SIGNAL = 256 };
    const char *end = text + strlen(text), *exit = scheduler_after(text, end, "xit_status = "),
               *used = scheduler_after(text, end, "\n    resources_used.walltime = ");
    const long status = exit ? strtol(exit, NULL, 10) : 0;
    SCHEDULER_COPY(record->id, scheduler_after(text, end, "Job Id: "), " \n");
    snprintf(record->word, sizeof record->word, "state %c", letter);
    read_comment(scheduler_after(text, end, "\n    comment = "), record);
    read_details(text, end, &record->details);
    record->details.has_elapsed = used;
    record->details.elapsed = scheduler_seconds(used);
    record->peak_memory = scheduler_kib(scheduler_after(text, end, "\n    resources_used.mem = "));
    record->memory_limit = scheduler_kib(scheduler_after(text, end, "\n    Resource_List.mem = "));
    record->has_exit = exit && status >= 0 && !strstr(record->id, "[]");
    record->exit_code = status > 0 && status < BY_SIGNAL ? (int)status : 0;
    record->signal = status > BY_SIGNAL ? (int)(status % BY_SIGNAL % 128) : 0;
    if (strchr("CFX", letter))
        record->state = ended_state(status, letter, text);
    else
        record->state = strchr("RSUB", letter) ? RANKTOP_JOB_RUNNING
                        : letter == 'E'        ? RANKTOP_JOB_ENDING
                        : letter == 'H'        ? RANKTOP_JOB_HELD
                                               : RANKTOP_JOB_PENDING;
}

/* -x adds the history, where a site keeps one. To Torque it means XML. */
static enum ranktop_answer describe(const struct ranktop_host_api *api, const char *job,
                                    const char *user, struct ranktop_job_record *record)
{
    const char *text, *errors;
    char id[128] = "";
    if (!is_installed(api))
        return RANKTOP_NOT_MINE;
    if (isdigit((unsigned char)*job))
        SCHEDULER_COPY(id, job, "*");
    else if (api->run(api, (const char *[]){ "qselect", "-x", "-u", user, "-N", job, NULL }, &text,
                      &errors) == 0 ||
             api->run(api, (const char *[]){ "qselect", "-u", user, "-N", job, NULL }, &text,
                      &errors) == 0)
        for (const char *line = text; isdigit((unsigned char)*line);
             line = scheduler_next_line(line))
            SCHEDULER_COPY(id, line, "\n");
    if (!*id ||
        (qstat(api, id, &text, &errors) != 0 &&
         api->run(api, (const char *[]){ "qstat", "-x", "-f", id, NULL }, &text, &errors) != 0))
        return RANKTOP_FAILED;
    const char *state = scheduler_after(text, text + strlen(text), "\n    job_state = ");
    if (!state || !*state || strstr(state, "Job Id: ") ||
        (*state != 'F' && strstr(text, "\n    array = True")))
        return RANKTOP_FAILED;
    read_record(text, *state, record);
    return RANKTOP_FOUND;
}

static const struct ranktop_scheduler scheduler = {
    .title = "PBS",
    .job_variable = "PBS_JOBID",
    .current = current,
    .lookup = lookup,
    .list = list,
    .describe = describe,
};

const struct ranktop_plugin ranktop_pbs = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "pbs",
    .scheduler = &scheduler,
};
