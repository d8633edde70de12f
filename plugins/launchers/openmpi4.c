/* Open MPI up to version 4, whose runtime is ORTE. */
#include "launcher.h"

static bool identify(const struct ranktop_process *process, struct ranktop_rank *rank)
{
    /* The id is a hash of mpirun's host and pid, which repeat in PID namespaces. Its port does not.
     */
    launcher_instance(rank, launcher_text(process, "OMPI_MCA_orte_hnp_uri"));
    return launcher_rank(process, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", rank) &&
           launcher_job(rank, launcher_text(process, "OMPI_MCA_ess_base_jobid"));
}

static bool advise(const struct ranktop_placement_request *request, char *text, size_t size)
{
    const char *level = launcher_level(request);
    char width[24] = "";
    if (request->threads > 1)
        snprintf(width, sizeof width, ":PE=%d", request->threads);
    switch (request->goal) {
    case RANKTOP_SCATTER:
        return *level && launcher_say(text, size, "--map-by %s%s --bind-to core", level, width);
    case RANKTOP_SPREAD:
        return *level && launcher_say(text, size, "--map-by %s%s --rank-by %s:fill --bind-to core",
                                      level, width, level);
    case RANKTOP_BUNCH:
    case RANKTOP_OWN_CORES:
        /* It refuses core:PE=2. */
        return (request->goal != RANKTOP_BUNCH || launcher_packs(request)) &&
               launcher_say(text, size, "--map-by %s%s --bind-to core", *width ? "slot" : "core",
                            width);
    case RANKTOP_ONE_SOCKET:
        return launcher_say(text, size, "--map-by socket%s --bind-to core", width);
    case RANKTOP_KEEP_TO:
        if (!request->cores)
            return false;
        /* An ordered list hands out single PUs, so siblings would come before free cores. */
        if (request->threads > 1 || request->smt > 1)
            return launcher_say(text, size, "--cpu-set %s", request->cores);
        return launcher_say(text, size, "--cpu-list %s --bind-to cpu-list:ordered", request->cores);
    case RANKTOP_UNBIND:
        return launcher_say(text, size, "--bind-to none");
    }
    return false;
}

static const struct ranktop_launcher launcher = {
    .title = "Open MPI 4",
    .family = "openmpi",
    .priority = PRIORITY_OWN,
    .rank_variables = LIST("OMPI_COMM_WORLD_RANK"),
    .variables = LIST("OMPI_COMM_WORLD_SIZE", "OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_hnp_uri"),
    .helpers = LIST("orted", "orterun", "mpirun*", "mpiexec*", "oshrun"),
    .libraries = LIST("libmpi.so"),
    .identify = identify,
    .advise = advise,
};

const struct ranktop_plugin ranktop_openmpi4 = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "openmpi4",
    .launcher = &launcher,
};
