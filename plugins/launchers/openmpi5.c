/* Open MPI 5, whose runtime is PRRTE. */
#include "openmpi.h"

static bool identify(const struct ranktop_process *process, struct ranktop_rank *rank)
{
    /* "prterun-HOST-PID@1", where ORTE has a bare number. */
    static const char prefix[] = "prterun-";
    const char *space = launcher_text(process, "PMIX_NAMESPACE");
    if (!space || !strchr(space, '@'))
        return false;
    if (strncmp(space, prefix, sizeof prefix - 1) == 0)
        space += sizeof prefix - 1;
    /* The pid repeats in PID namespaces. The server's port does not, but each node has its own. */
    if (ranktop_number(process, "OMPI_COMM_WORLD_LOCAL_SIZE") ==
        ranktop_number(process, "OMPI_COMM_WORLD_SIZE"))
        launcher_instance(rank, launcher_text(process, "PMIX_SERVER_URI2"));
    return launcher_rank(process, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", rank) &&
           launcher_job(rank, space);
}

/* A pe-list takes no ranges. */
static bool say_list(const struct ranktop_placement_request *request, const char *end, char *text,
                     size_t size)
{
    return launcher_say(text, size, "--map-by pe-list=") &&
           launcher_say_numbers(text, size, request, request->cores, ",", ",") &&
           launcher_say(text + strlen(text), size - strlen(text), "%s", end);
}

static bool advise(const struct ranktop_placement_request *request, char *text, size_t size)
{
    const char *level = launcher_by_socket(request) ? "package" : launcher_level(request);
    if (request->goal == RANKTOP_UNBIND && request->prefers_variables)
        return launcher_say(text, size, "PRTE_MCA_hwloc_default_binding_policy=none");
    if (request->spans_nodes)
        return openmpi_advise_nodes(request, level, " --rank-by span", text, size);
    switch (request->goal) {
    case RANKTOP_SCATTER:
        return openmpi_say_mapping(request, level, " --rank-by slot", text, size);
    case RANKTOP_SPREAD:
        return openmpi_say_mapping(request, level, " --rank-by fill", text, size);
    case RANKTOP_BUNCH:
    case RANKTOP_OWN_CORES:
        return (request->goal != RANKTOP_BUNCH || launcher_packs(request)) &&
               openmpi_say_mapping(request, request->threads > 1 ? "slot" : "core", "", text, size);
    case RANKTOP_ONE_SOCKET:
        return openmpi_say_mapping(request, "package", "", text, size);
    case RANKTOP_KEEP_TO: /* in order, a rank gets one core whatever PE says */
        return request->threads == 1 && say_list(request, ":ordered", text, size);
    case RANKTOP_SHARE:
        return say_list(request, "", text, size);
    case RANKTOP_UNBIND:
        return launcher_say(text, size, "--bind-to none");
    }
    return false;
}

static const struct ranktop_launcher launcher = {
    .title = "Open MPI 5",
    .local_rank_variable = "OMPI_COMM_WORLD_LOCAL_RANK",
    .family = "openmpi",
    .priority = PRIORITY_OWN + 1,
    .rank_variables = LIST("OMPI_COMM_WORLD_RANK"),
    .variables = LIST("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE", "PMIX_NAMESPACE",
                      "PMIX_SERVER_URI2"),
    .helpers = LIST("prted", "prterun", "prte", "prun", "mpirun*", "mpiexec*"),
    .libraries = LIST("libmpi.so"),
    .identify = identify,
    .advise = advise,
    .forward_option = "-x",
};

const struct ranktop_plugin ranktop_openmpi5 = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "openmpi5",
    .launcher = &launcher,
};
