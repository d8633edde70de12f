/* PBS Pro, OpenPBS and Torque. */
#include <ctype.h>
#include <strings.h>

#include "scheduler.h"

static enum ranktop_answer current(const struct ranktop_host_api *api,
                                   struct ranktop_batch_job *job)
{
    return scheduler_from_file(api, "PBS_NODEFILE", "PBS_JOBID", job);
}

/* Grid Engine has a qstat too, and Slurm ships an imitation. Neither has a version to give. */
static bool is_installed(const struct ranktop_host_api *api)
{
    const char *output, *errors;
    if (api->run(api, (const char *[]){ "qstat", "--version", NULL }, &output, &errors) != 0)
        return false;
    const char *answer = *output ? output : errors;
    return strstr(answer, "pbs_version") || strncasecmp(answer, "version:", 8) == 0;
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
    if (strchr("CEFXM", *state))
        return scheduler_fail(job, "job %s has finished (state %c)", id, *state);
    if (strstr(id, "[]") || *state == 'B')
        return scheduler_fail(job, "job %s is an array: give the index of one of its jobs", id);
    if (!strchr("RSU", *state) || !hosts)
        return scheduler_fail(job, "job %s is pending (state %c) and has no nodes yet", id, *state);
    /* The value ends where the next attribute starts. ranktop joins its folded lines. */
    const char *next = strstr(hosts, "\n ");
    scheduler_add(job, "exec_host = %.*s", (int)((next ? next : end) - hosts), hosts);
    return scheduler_found(job, full_id);
}

static enum ranktop_answer lookup(const struct ranktop_host_api *api, const char *id,
                                  struct ranktop_batch_job *job)
{
    if (!is_installed(api))
        return RANKTOP_NOT_MINE;
    /* qstat would take anything else for a queue, and list all its jobs. */
    if (!isdigit((unsigned char)*id))
        return scheduler_fail_unknown(job, id);
    const char *output, *errors;
    if (api->run(api, (const char *[]){ "qstat", "-f", id, NULL }, &output, &errors) == 0)
        return read_job(output, id, job);
    if (strstr(errors, "Job has finished"))
        return scheduler_fail(job, "job %s has finished", id);
    if (strstr(errors, "Unknown Job Id"))
        return scheduler_fail_unknown(job, id);
    return scheduler_fail_command(job, "qstat", errors);
}

static const struct ranktop_scheduler scheduler = {
    .title = "PBS",
    .job_variable = "PBS_JOBID",
    .current = current,
    .lookup = lookup,
};

const struct ranktop_plugin ranktop_pbs = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "pbs",
    .scheduler = &scheduler,
};
