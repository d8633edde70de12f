/* Intel MPI's own Hydra. */
#include "launcher.h"

static bool identify(const struct ranktop_process *process, struct ranktop_rank *rank)
{
    /* The first two groups, mpiexec's pid and the microseconds, tell launches apart. */
    const char *uuid = launcher_text(process, "I_MPI_HYDRA_UUID");
    return uuid && launcher_rank(process, "PMI_RANK", "PMI_SIZE", rank) &&
           snprintf(rank->job, sizeof rank->job, "%.13s", uuid) > 0;
}

static bool say_domain(const struct ranktop_placement_request *request, const char *order,
                       char *text, size_t size)
{
    if (request->threads == 1)
        return launcher_say(text, size, "I_MPI_PIN_DOMAIN=core I_MPI_PIN_ORDER=%s", order);
    /* Domains that are given by size come out packed whatever the order. */
    return strcmp(order, "compact") == 0 &&
           launcher_say(text, size, "I_MPI_PIN_DOMAIN=%d:compact I_MPI_PIN_ORDER=compact",
                        request->threads * request->smt);
}

static bool advise(const struct ranktop_placement_request *request, char *text, size_t size)
{
    switch (launcher_goal(request)) {
    case RANKTOP_SCATTER:
        return launcher_by_socket(request) && say_domain(request, "scatter", text, size);
    case RANKTOP_SPREAD:
        return launcher_by_socket(request) && say_domain(request, "bunch", text, size);
    case RANKTOP_BUNCH:
        return launcher_packs(request) && say_domain(request, "compact", text, size);
    case RANKTOP_OWN_CORES:
        return say_domain(request, "compact", text, size);
    case RANKTOP_ONE_SOCKET:
        if (request->ranks <= request->domains)
            return launcher_say(text, size, "I_MPI_PIN_DOMAIN=socket");
        return request->domain_cores && launcher_packs(request) &&
               say_domain(request, "compact", text, size);
    case RANKTOP_KEEP_TO:
        /* Under Slurm such a list fails. */
        return request->threads == 1 && request->cpus && !request->is_confined &&
               launcher_say(text, size, "I_MPI_PIN_PROCESSOR_LIST=%s", request->cpus);
    case RANKTOP_UNBIND:
        return launcher_say(text, size, "I_MPI_PIN=off");
    default:
        return false;
    }
}

static const struct ranktop_launcher launcher = {
    .title = "Intel MPI",
    .local_rank_variable = "MPI_LOCALRANKID",
    .priority = PRIORITY_PMI + 1,
    .rank_variables = LIST("PMI_RANK"),
    .variables = LIST("PMI_SIZE", "I_MPI_HYDRA_UUID"),
    .helpers = LIST("hydra_pmi_proxy", "hydra_bstrap_pr", "pmi_proxy", "mpiexec*", "mpirun*"),
    .libraries = LIST("libmpi.so"),
    .identify = identify,
    .advise = advise,
    .binding_variables = LIST("I_MPI_PIN", "I_MPI_PIN_DOMAIN", "I_MPI_PIN_ORDER", "I_MPI_PIN_CELL",
                              "I_MPI_PIN_PROCESSOR_LIST"),
};

const struct ranktop_plugin ranktop_intelmpi = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "intelmpi",
    .launcher = &launcher,
};
