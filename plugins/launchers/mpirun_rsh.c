/* MVAPICH2's mpirun_rsh. Here the library binds, during MPI_Init. */
#include "launcher.h"

static bool identify(const struct ranktop_process *process, struct ranktop_rank *rank)
{
    return launcher_rank(process, "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", rank) &&
           launcher_job(rank, launcher_text(process, "MPIRUN_ID"));
}

static bool say_packed(const struct ranktop_placement_request *request, char *text, size_t size)
{
    if (request->threads == 1)
        return launcher_say(text, size, "MV2_CPU_BINDING_POLICY=bunch");
    return launcher_say(text, size,
                        "MV2_CPU_BINDING_POLICY=hybrid MV2_HYBRID_BINDING_POLICY=linear "
                        "MV2_THREADS_PER_PROCESS=%d",
                        request->threads);
}

static bool advise(const struct ranktop_placement_request *request, char *text, size_t size)
{
    switch (launcher_goal(request)) {
    case RANKTOP_SCATTER:
        return launcher_by_socket(request) && request->threads == 1 &&
               launcher_say(text, size, "MV2_CPU_BINDING_POLICY=scatter");
    case RANKTOP_BUNCH:
        return launcher_packs(request) && say_packed(request, text, size);
    case RANKTOP_OWN_CORES:
        return say_packed(request, text, size);
    case RANKTOP_ONE_SOCKET:
        return launcher_say(text, size,
                            "MV2_CPU_BINDING_POLICY=scatter MV2_CPU_BINDING_LEVEL=socket");
    case RANKTOP_KEEP_TO:
        return launcher_say(text, size, "MV2_CPU_MAPPING=") &&
               launcher_say_numbers(text, size, request, request->cpus, ",", ":");
    case RANKTOP_UNBIND:
        return launcher_say(text, size, "MV2_ENABLE_AFFINITY=0");
    default:
        return false;
    }
}

static const struct ranktop_launcher launcher = {
    .title = "MVAPICH2 (mpirun_rsh)",
    .priority = PRIORITY_OWN,
    .rank_variables = LIST("MV2_COMM_WORLD_RANK"),
    .variables = LIST("MV2_COMM_WORLD_SIZE", "MPIRUN_ID"),
    .helpers = LIST("mpirun_rsh", "mpispawn"),
    .libraries = LIST("libmpi.so", "libmpich.so"),
    .identify = identify,
    .advise = advise,
};

const struct ranktop_plugin ranktop_mpirun_rsh = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "mpirun_rsh",
    .launcher = &launcher,
};
