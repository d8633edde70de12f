/* Hydra, the mpiexec of MPICH and MVAPICH. */
#include "mvapich2.h"

/* The environment does not name the job, but every proxy is told where its mpiexec listens. */
static bool name_job(const struct ranktop_process *process, struct ranktop_rank *rank)
{
    const struct ranktop_process *proxy = process->parent;
    while (proxy && strcmp(proxy->name, "hydra_pmi_proxy") != 0)
        proxy = proxy->parent;
    const char *address = proxy ? ranktop_value(proxy->options, "--control-port") : NULL;
    if (!address)
        return false;
    /* MPI_Comm_spawn starts a further group, whose ranks begin at 0 again. */
    const char *group = ranktop_value(proxy->options, "--pgid");
    if (!group || strcmp(group, "0") == 0)
        return launcher_job(rank, address);
    return snprintf(rank->job, sizeof rank->job, "%.100s.%.10s", address, group) > 0;
}

static bool identify(const struct ranktop_process *process, struct ranktop_rank *rank)
{
    /* An exported PMI_RANK has none of these. MPICH 3.2 and MVAPICH2 lack the first. */
    const bool is_started = launcher_text(process, "MPI_LOCALRANKID") ||
                            launcher_text(process, "PMI_FD") || launcher_text(process, "PMI_PORT");
    if (!is_started || !name_job(process, rank))
        return false;
    /* With -pmi-port there is no size, and a PMI_RANK is someone else's. */
    if (launcher_text(process, "PMI_PORT") && launcher_rank(process, "PMI_ID", NULL, rank))
        return true;
    return launcher_rank(process, "PMI_RANK", "PMI_SIZE", rank);
}

static bool identify_mvapich2(const struct ranktop_process *process, struct ranktop_rank *rank)
{
    return launcher_text(process, "MV2_COMM_WORLD_RANK") && identify(process, rank);
}

/* Hydra cannot number by domain, but even steps over the cores come to the same. Returns the
 * step, or 0 if the ranks do not divide the domains evenly. */
static int spread_step(const struct ranktop_placement_request *request)
{
    if (request->domains < 1 || request->ranks % request->domains)
        return 0;
    const int share = request->ranks / request->domains;
    return request->domain_cores % share ? 0 : request->domain_cores / share;
}

static bool advise(const struct ranktop_placement_request *request, char *text, size_t size)
{
    const char *level = launcher_level(request);
    char bind[32] = "-bind-to core";
    if (request->threads > 1)
        snprintf(bind, sizeof bind, "-bind-to core:%d", request->threads);
    switch (launcher_goal(request)) {
    case RANKTOP_SCATTER:
        return *level && launcher_say(text, size, "-map-by %s %s", level, bind);
    case RANKTOP_SPREAD:
        return spread_step(request) >= request->threads &&
               launcher_say(text, size, "-map-by core:%d %s", spread_step(request), bind);
    case RANKTOP_BUNCH:
        return launcher_packs(request) && launcher_say(text, size, "%s", bind);
    case RANKTOP_OWN_CORES:
        return launcher_say(text, size, "%s", bind);
    case RANKTOP_ONE_SOCKET:
        return launcher_say(text, size, "-map-by socket %s", bind);
    case RANKTOP_KEEP_TO:
        return launcher_say(text, size, "-bind-to user:") &&
               launcher_say_numbers(text, size, request, request->cpus, "+", ",");
    case RANKTOP_UNBIND:
        return launcher_say(text, size, "-bind-to none");
    default:
        return false;
    }
}

static const struct ranktop_launcher launcher = {
    .title = "MPICH (Hydra)",
    .local_rank_variable = "MPI_LOCALRANKID",
    .priority = PRIORITY_PMI,
    .rank_variables = LIST("PMI_RANK", "PMI_ID"),
    .variables = LIST("PMI_SIZE", "PMI_PORT", "PMI_FD", "MPI_LOCALRANKID"),
    .options = LIST("--control-port", "--pgid"),
    .helpers = LIST("hydra_pmi_proxy", "hydra_nameserve", "hydra_persist", "mpiexec*", "mpirun*"),
    .libraries = LIST("libmpich.so", "libmpi.so"),
    .identify = identify,
    .advise = advise,
};

const struct ranktop_plugin ranktop_hydra = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "hydra",
    .launcher = &launcher,
};

static const struct ranktop_launcher launcher_mvapich2 = {
    .title = "MVAPICH2 (Hydra)",
    .local_rank_variable = "MPI_LOCALRANKID",
    .family = "hydra",
    .priority = PRIORITY_PMI + 1,
    .rank_variables = LIST("PMI_RANK", "PMI_ID"),
    .variables = LIST("PMI_SIZE", "PMI_PORT", "PMI_FD", "MPI_LOCALRANKID", "MV2_COMM_WORLD_RANK"),
    .options = LIST("--control-port", "--pgid"),
    .helpers = LIST("hydra_pmi_proxy", "mpiexec*", "mpirun*"),
    .identify = identify_mvapich2,
    .advise = mvapich2_advise,
    .binding_variables = mvapich2_variables,
    .binds_in_library = true,
};

const struct ranktop_plugin ranktop_hydra_mvapich2 = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "hydra-mvapich2",
    .launcher = &launcher_mvapich2,
};
