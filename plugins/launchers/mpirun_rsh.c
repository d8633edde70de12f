/* MVAPICH's mpirun_rsh. Its variables start with MV2_ up to version 2, and with MVP_ from 3 on. */
#include "mvapich2.h"

/* MVAPICH's Hydra sets the rank too, and then has PMI_RANK. */
static bool name_job(const struct ranktop_process *process, struct ranktop_rank *rank)
{
    return launcher_job(rank, launcher_text(process, "MPIRUN_ID")) ||
           (!launcher_text(process, "PMI_RANK") && launcher_guess_job(rank, "mvapich"));
}

static bool identify_2(const struct ranktop_process *process, struct ranktop_rank *rank)
{
    return launcher_rank(process, "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", rank) &&
           name_job(process, rank);
}

static bool identify_3(const struct ranktop_process *process, struct ranktop_rank *rank)
{
    return launcher_rank(process, "MVP_COMM_WORLD_RANK", "MVP_COMM_WORLD_SIZE", rank) &&
           name_job(process, rank);
}

static const struct ranktop_launcher launcher_2 = {
    .title = "MVAPICH2 (mpirun_rsh)",
    .priority = PRIORITY_OWN,
    .rank_variables = LIST("MV2_COMM_WORLD_RANK"),
    .variables = LIST("MV2_COMM_WORLD_SIZE", "MPIRUN_ID", "PMI_RANK"),
    .helpers = LIST("mpirun_rsh", "mpispawn"),
    .libraries = LIST("libmpi.so", "libmpich.so"),
    .identify = identify_2,
    .advise = mvapich2_advise,
    .binding_variables = mvapich2_variables,
    .binds_in_library = true,
};

/* Version 4 has lost the binding variables of version 3, and nothing tells the two apart. */
static const struct ranktop_launcher launcher_3 = {
    .title = "MVAPICH (mpirun_rsh)",
    .family = "mpirun_rsh",
    .priority = PRIORITY_OWN,
    .rank_variables = LIST("MVP_COMM_WORLD_RANK"),
    .variables = LIST("MVP_COMM_WORLD_SIZE", "MPIRUN_ID", "PMI_RANK"),
    .helpers = LIST("mpirun_rsh", "mpispawn"),
    .libraries = LIST("libmpi.so"),
    .identify = identify_3,
    .binds_in_library = true,
};

const struct ranktop_plugin ranktop_mpirun_rsh = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "mpirun_rsh",
    .launcher = &launcher_2,
};

const struct ranktop_plugin ranktop_mpirun_rsh3 = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "mpirun_rsh3",
    .launcher = &launcher_3,
};
