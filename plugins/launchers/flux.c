/* Flux. */
#include "launcher.h"

static bool identify(const struct ranktop_process *process, struct ranktop_rank *rank)
{
    /* An id starts with U+0192 or 'f', by the node's locale. Flux's commands take both. */
    static const char hooked_f[] = "\xc6\x92";
    const char *id = launcher_text(process, "FLUX_JOB_ID");
    if (!id || !launcher_rank(process, "FLUX_TASK_RANK", "FLUX_JOB_SIZE", rank))
        return false;
    if (strncmp(id, hooked_f, sizeof hooked_f - 1) != 0)
        return launcher_job(rank, id);
    return snprintf(rank->job, sizeof rank->job, "f%s", id + sizeof hooked_f - 1) > 0;
}

/* Flux sizes a job either by task or by resource, and refuses a mixture. So --cores-per-task comes
 * with the job's whole size, whose ranks Flux deals evenly over the nodes. */
static bool advise(const struct ranktop_placement_request *request, char *text, size_t size)
{
    if (request->goal == RANKTOP_UNBIND)
        return launcher_say(text, size, "-o cpu-affinity=off");
    if (request->goal != RANKTOP_OWN_CORES || request->job_nodes < 1)
        return false;
    const int most = (request->job_ranks + request->job_nodes - 1) / request->job_nodes;
    return most == request->ranks &&
           launcher_say(text, size, "-N %d -n %d --cores-per-task=%d -o cpu-affinity=per-task",
                        request->job_nodes, request->job_ranks, request->threads);
}

static const char *replaces(const char *flags)
{
    return strstr(flags, "--cores-per-task") ? "--tasks-per-node, --tasks-per-core, --cores and "
                                               "--gpus-per-node (ask for GPUs with --gpus-per-task)"
                                             : NULL;
}

static const struct ranktop_launcher launcher = {
    .title = "Flux",
    .local_rank_variable = "FLUX_TASK_LOCAL_ID",
    .priority = PRIORITY_OWN,
    .rank_variables = LIST("FLUX_TASK_RANK"),
    .variables = LIST("FLUX_JOB_SIZE", "FLUX_JOB_ID"),
    .helpers = LIST("flux-shell", "flux-broker*", "flux-imp", "flux-job"),
    .libraries = LIST("libmpi.so", "libmpich.so"),
    .identify = identify,
    .advise = advise,
    .replaces = replaces,
};

const struct ranktop_plugin ranktop_flux = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "flux",
    .launcher = &launcher,
};
