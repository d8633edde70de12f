/* Open MPI 5, whose runtime is PRRTE. */
#include "launcher.h"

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

static bool say_mapping(char *text, size_t size, const char *by, int threads, const char *ranking)
{
    if (threads == 1)
        return *by && launcher_say(text, size, "--map-by %s%s --bind-to core", by, ranking);
    return *by &&
           launcher_say(text, size, "--map-by %s:PE=%d%s --bind-to core", by, threads, ranking);
}

static bool advise(const struct ranktop_placement_request *request, char *text, size_t size)
{
    const char *level = launcher_by_socket(request) ? "package" : launcher_level(request);
    switch (request->goal) {
    case RANKTOP_SCATTER:
        return say_mapping(text, size, level, request->threads, " --rank-by slot");
    case RANKTOP_SPREAD:
        return say_mapping(text, size, level, request->threads, " --rank-by fill");
    case RANKTOP_BUNCH:
    case RANKTOP_OWN_CORES:
        return (request->goal != RANKTOP_BUNCH || launcher_packs(request)) &&
               say_mapping(text, size, request->threads > 1 ? "slot" : "core", request->threads,
                           "");
    case RANKTOP_ONE_SOCKET:
        return say_mapping(text, size, "package", request->threads, "");
    case RANKTOP_KEEP_TO:
        /* An ordered pe-list takes no ranges, and gives a rank one core whatever PE says. */
        return request->threads == 1 && launcher_say(text, size, "--map-by pe-list=") &&
               launcher_say_numbers(text, size, request, request->cores, ",", ",") &&
               launcher_say(text + strlen(text), size - strlen(text), ":ordered");
    case RANKTOP_UNBIND:
        return launcher_say(text, size, "--bind-to none");
    }
    return false;
}

static const struct ranktop_launcher launcher = {
    .title = "Open MPI 5",
    .family = "openmpi",
    .priority = PRIORITY_OWN + 1,
    .rank_variables = LIST("OMPI_COMM_WORLD_RANK"),
    .variables = LIST("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE", "PMIX_NAMESPACE",
                      "PMIX_SERVER_URI2"),
    .helpers = LIST("prted", "prterun", "prte", "prun", "mpirun*", "mpiexec*"),
    .libraries = LIST("libmpi.so"),
    .identify = identify,
    .advise = advise,
};

const struct ranktop_plugin ranktop_openmpi5 = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "openmpi5",
    .launcher = &launcher,
};
