/* IBM Spectrum LSF. */
#include "scheduler.h"

static void job_of(const struct ranktop_process *process, char *id, size_t size)
{
    scheduler_add_task(id, size, ranktop_value(process->variables, "LSB_JOBINDEX"), "[", "]");
}

static enum ranktop_answer current(const struct ranktop_host_api *api,
                                   struct ranktop_batch_job *job)
{
    const char *hosts = api->variable(api, "LSB_MCPU_HOSTS");
    if (hosts || scheduler_from_file(api, "LSB_DJOB_HOSTFILE", "LSB_JOBID", job) != RANKTOP_FOUND) {
        hosts = hosts ? hosts : api->variable(api, "LSB_HOSTS");
        if (!hosts)
            return RANKTOP_NOT_MINE;
        scheduler_add(&job->hosts, "%s", hosts);
        scheduler_found(job, api->variable(api, "LSB_JOBID"));
    }
    scheduler_add_task(job->id, sizeof job->id, api->variable(api, "LSB_JOBINDEX"), "[", "]");
    scheduler_name_from(api, "LSB_JOBNAME", &job->details);
    return RANKTOP_FOUND;
}

/* Slurm ships an imitation of bjobs. */
static bool is_installed(const struct ranktop_host_api *api)
{
    const char *output, *errors;
    return api->run(api, (const char *[]){ "bjobs", "-V", NULL }, &output, &errors) >= 0 &&
           (strstr(errors, "LSF") || strstr(output, "LSF"));
}

/* "16*n1:n2" */
static void add_hosts(const char *at, struct ranktop_batch_job *job)
{
    for (;; at++) {
        const size_t digits = strspn(at, "0123456789");
        const bool counted = digits && at[digits] == '*';
        const char *name = counted ? at + digits + 1 : at;
        const size_t length = strcspn(name, ":| \n");
        scheduler_add(&job->hosts, "%.*s %ld\n", (int)length, name,
                      counted ? strtol(at, NULL, 10) : 1);
        at = name + length;
        if (*at != ':')
            return;
    }
}

#define DETAILS "jobid jobindex user run_time runtimelimit exec_host job_name delimiter='|'"

/* A limit is in minutes, "90.5/host", or with LSB_HMS_TIME_FORMAT=Y "01:30:30". */
static long limit_seconds(const char *text)
{
    const char *rest = text + strspn(text, "0123456789");
    if (*rest == ':')
        return scheduler_seconds(text);
    const long tenths = *rest == '.' && rest[1] >= '0' && rest[1] <= '9' ? rest[1] - '0' : 0;
    return 60 * scheduler_seconds(text) + 6 * tenths;
}

/* "14|0|ann|75 second(s)|60.0/host|16*n1|solver". `job` may be NULL. */
static bool read_details(const char *line, struct ranktop_batch_job *job)
{
    enum { ID, INDEX, USER, ELAPSED, LIMIT, HOSTS, NAME, FIELDS };
    const char *fields[FIELDS] = { line };
    for (size_t i = 1; i < FIELDS; i++) {
        fields[i] = fields[i - 1] + strcspn(fields[i - 1], "|\n");
        if (*fields[i]++ != '|')
            return false;
    }
    if (!job)
        return true;
    job->details = (struct ranktop_job_details){ .has_elapsed = true,
                                                 .elapsed = scheduler_seconds(fields[ELAPSED]),
                                                 .limit = limit_seconds(fields[LIMIT]) };
    SCHEDULER_COPY(job->details.user, fields[USER], "|");
    SCHEDULER_COPY(job->details.name, fields[NAME], "\n");
    SCHEDULER_COPY(job->id, line, "|");
    scheduler_add_task(job->id, sizeof job->id, fields[INDEX], "[", "]");
    add_hosts(fields[HOSTS], job);
    return true;
}

static enum ranktop_answer list(const struct ranktop_host_api *api, const char *user,
                                struct ranktop_job_list *jobs)
{
    const char *const argv[] = {
        "bjobs", "-X", "-noheader", "-r", "-u", user, "-o", DETAILS, NULL
    };
    const char *output, *errors;
    if (!is_installed(api))
        return RANKTOP_NOT_MINE;
    if (api->run(api, argv, &output, &errors) != 0 && !strstr(errors, "job found"))
        return scheduler_fail_command(&jobs->failure, "bjobs", errors);
    for (const char *line = output; *line; line = scheduler_next_line(line))
        if (read_details(line, NULL))
            read_details(line, jobs->add(jobs));
    return RANKTOP_FOUND;
}

/* An older bjobs may refuse these fields, so they are asked for apart. */
static void find_details(const struct ranktop_host_api *api, const char *id,
                         struct ranktop_job_details *details)
{
    const char *output, *errors;
    struct ranktop_batch_job job = { 0 };
    if (api->run(api, (const char *[]){ "bjobs", "-noheader", "-o", DETAILS, id, NULL }, &output,
                 &errors) == 0 &&
        read_details(output, &job))
        *details = job.details;
    free(job.hosts);
}

static enum ranktop_answer lookup(const struct ranktop_host_api *api, const char *id,
                                  struct ranktop_batch_job *job)
{
    if (!is_installed(api))
        return RANKTOP_NOT_MINE;
    /* -X keeps host groups from standing in for their hosts. */
    const char *const argv[] = {
        "bjobs", "-X", "-noheader", "-o", "jobid stat exec_host", id, NULL
    };
    const char *output, *errors;
    const int status = api->run(api, argv, &output, &errors);
    if (strstr(errors, "not found") || strstr(output, "not found"))
        return scheduler_fail_unknown(job, id);
    char number[32], state[16];
    int hosts = 0;
    if (status != 0 || sscanf(output, "%31[0-9] %15s %n", number, state, &hosts) != 2)
        return scheduler_fail_command(job, "bjobs", errors);
    const char *rest = output + strcspn(output, "\n");
    if (rest[strspn(rest, " \n")])
        return scheduler_fail(job, "job %s is an array: name one of its jobs, like %s[1]", id,
                              number);
    if (strcmp(state, "DONE") == 0 || strcmp(state, "EXIT") == 0)
        return scheduler_fail_finished(job, id, (int)strlen(state), state);
    if (output[hosts] == '-' || !output[hosts])
        return scheduler_fail(job, "job %s is pending (%s) and has no nodes yet", id, state);
    add_hosts(output + hosts, job);
    scheduler_found(job, number);
    find_details(api, id, &job->details);
    const char *index = strchr(id, '[');
    scheduler_add_task(job->id, sizeof job->id, index ? index + 1 : NULL, "[", "]");
    return RANKTOP_FOUND;
}

static const struct ranktop_scheduler scheduler = {
    .title = "LSF",
    .job_variable = "LSB_JOBID",
    .current = current,
    .lookup = lookup,
    .job_of = job_of,
    .list = list,
    .variables = (const char *const[]){ "LSB_JOBINDEX", NULL },
};

const struct ranktop_plugin ranktop_lsf = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "lsf",
    .scheduler = &scheduler,
};
