/* An example site plugin for a made-up system, "acme". It has a launcher and a scheduler.
 *
 *     cc -shared -fPIC -I PREFIX/include -o acme.so example.c
 *
 * acme-run sets ACME_RANK, ACME_SIZE and ACME_JOB in each rank. A job has ACME_JOB and ACME_NODES,
 * and `acme-nodes ID` prints the nodes of any job. */
#include <stdio.h>

#include <ranktop/plugin.h>

static bool identify(const struct ranktop_process *process, struct ranktop_rank *rank)
{
    const char *job = ranktop_value(process->variables, "ACME_JOB");
    rank->variable = "ACME_RANK";
    rank->rank = ranktop_number(process, "ACME_RANK");
    rank->size = ranktop_number(process, "ACME_SIZE");
    if (!job || rank->rank < 0)
        return false;
    snprintf(rank->job, sizeof rank->job, "%s", job);
    return true;
}

static bool advise(const struct ranktop_placement_request *request, char *text, size_t size)
{
    return request->goal == RANKTOP_OWN_CORES &&
           (size_t)snprintf(text, size, "--cores %d", request->threads) < size;
}

static enum ranktop_answer found(struct ranktop_batch_job *job, const char *id, const char *hosts)
{
    const size_t size = strlen(hosts) + 1;
    job->hosts = malloc(size); /* ranktop frees it */
    if (job->hosts)
        memcpy(job->hosts, hosts, size);
    snprintf(job->id, sizeof job->id, "%s", id);
    return RANKTOP_FOUND;
}

static enum ranktop_answer current(const struct ranktop_host_api *api,
                                   struct ranktop_batch_job *job)
{
    const char *id = api->variable(api, "ACME_JOB");
    const char *hosts = api->variable(api, "ACME_NODES");
    return id && hosts ? found(job, id, hosts) : RANKTOP_NOT_MINE;
}

static enum ranktop_answer lookup(const struct ranktop_host_api *api, const char *id,
                                  struct ranktop_batch_job *job)
{
    const char *const argv[] = { "acme-nodes", id, NULL };
    const char *output, *errors;
    const int status = api->run(api, argv, &output, &errors);
    if (status == RANKTOP_NOT_INSTALLED)
        return RANKTOP_NOT_MINE;
    if (status == 0)
        return found(job, id, output);
    snprintf(job->message, sizeof job->message, "job %s is not running", id);
    return RANKTOP_FAILED;
}

static const struct ranktop_launcher launcher = {
    .title = "Acme",
    .priority = 50,
    .rank_variables = (const char *const[]){ "ACME_RANK", NULL },
    .variables = (const char *const[]){ "ACME_SIZE", "ACME_JOB", NULL },
    .helpers = (const char *const[]){ "acme-run", NULL },
    .identify = identify,
    .advise = advise,
};

static const struct ranktop_scheduler scheduler = {
    .title = "Acme",
    .job_variable = "ACME_JOB",
    .current = current,
    .lookup = lookup,
};

const struct ranktop_plugin ranktop_plugin = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "acme",
    .launcher = &launcher,
    .scheduler = &scheduler,
};
