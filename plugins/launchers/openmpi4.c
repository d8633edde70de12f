/* Open MPI up to version 4, whose runtime is ORTE. */
#include "openmpi.h"

static bool identify(const struct ranktop_process *process, struct ranktop_rank *rank)
{
    /* The id hashes mpirun's host and pid, which repeat in PID namespaces. Its port does not. */
    launcher_instance(rank, launcher_text(process, "OMPI_MCA_orte_hnp_uri"));
    return launcher_rank(process, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", rank) &&
           launcher_job(rank, launcher_text(process, "OMPI_MCA_ess_base_jobid"));
}

static bool is_ascending(const char *list)
{
    long first, last, before = -1;
    for (; ranktop_next_range(&list, &first, &last); before = last)
        if (first < before)
            return false;
    return true;
}

static bool advise(const struct ranktop_placement_request *request, char *text, size_t size)
{
    const char *level = launcher_level(request);
    char ranking[48];
    snprintf(ranking, sizeof ranking, " --rank-by %s%s", level,
             request->goal == RANKTOP_SPREAD ? ":fill" : "");
    /* mpirun passes its own --bind-to on in this variable, and then overrides the user's. */
    if (request->goal == RANKTOP_UNBIND && request->prefers_variables &&
        !launcher_text(request->process, "OMPI_MCA_hwloc_base_binding_policy"))
        return launcher_say(text, size, "OMPI_MCA_hwloc_base_binding_policy=none");
    if (request->spans_nodes)
        return openmpi_advise_nodes(request, level, ranking, text, size);
    switch (request->goal) {
    case RANKTOP_SCATTER:
        return openmpi_say_mapping(request, level, "", text, size);
    case RANKTOP_SPREAD:
        return openmpi_say_mapping(request, level, ranking, text, size);
    case RANKTOP_BUNCH:
    case RANKTOP_OWN_CORES:
        /* Open MPI 4 refuses core:PE=2. */
        return (request->goal != RANKTOP_BUNCH || launcher_packs(request)) &&
               openmpi_say_mapping(request, request->threads > 1 ? "slot" : "core", "", text, size);
    case RANKTOP_ONE_SOCKET:
        return openmpi_say_mapping(request, "socket", "", text, size);
    case RANKTOP_KEEP_TO:
        /* Open MPI 4 sorts the list and hands out single PUs, so siblings would come before free
         * cores. */
        return request->threads == 1 && request->smt == 1 && is_ascending(request->cores) &&
               launcher_say(text, size, "--cpu-list %s --bind-to cpu-list:ordered", request->cores);
    case RANKTOP_SHARE:
        return launcher_say(text, size, "--cpu-set %s", request->cores);
    case RANKTOP_UNBIND:
        return launcher_say(text, size, "--bind-to none");
    }
    return false;
}

static bool bound_to(const struct ranktop_process *process, char *text, size_t size)
{
    const char *policy = launcher_text(process, "OMPI_MCA_hwloc_base_binding_policy");
    return policy && strcmp(policy, "none") == 0 && launcher_say(text, size, "0-");
}

static const struct ranktop_launcher launcher = {
    .title = "Open MPI 4",
    .local_rank_variable = "OMPI_COMM_WORLD_LOCAL_RANK",
    .family = "openmpi",
    .priority = PRIORITY_OWN,
    .rank_variables = LIST("OMPI_COMM_WORLD_RANK"),
    .variables = LIST("OMPI_COMM_WORLD_SIZE", "OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_hnp_uri",
                      "OMPI_MCA_hwloc_base_binding_policy"),
    .helpers = LIST("orted", "orterun", "mpirun*", "mpiexec*", "oshrun"),
    .libraries = LIST("libmpi.so"),
    .identify = identify,
    .advise = advise,
    .forward_option = "-x",
    .bound_to = bound_to,
};

const struct ranktop_plugin ranktop_openmpi4 = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "openmpi4",
    .launcher = &launcher,
};
