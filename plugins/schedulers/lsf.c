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
        const size_t length = strcspn(name, ": \n");
        scheduler_add(&job->hosts, "%.*s %ld\n", (int)length, name,
                      counted ? strtol(at, NULL, 10) : 1);
        at = name + length;
        if (*at != ':')
            return;
    }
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
    .variables = (const char *const[]){ "LSB_JOBINDEX", NULL },
};

const struct ranktop_plugin ranktop_lsf = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "lsf",
    .scheduler = &scheduler,
};
