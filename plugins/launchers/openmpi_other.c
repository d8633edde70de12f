/* A version or relative of Open MPI that names its jobs in no known way. Its flags are unknown too.
 */
#include "launcher.h"

static bool identify(const struct ranktop_process *process, struct ranktop_rank *rank)
{
    const char *space = launcher_text(process, "PMIX_NAMESPACE");
    if (launcher_text(process, "OMPI_MCA_ess_base_jobid") || (space && strchr(space, '@')))
        return false;
    return launcher_rank(process, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", rank) &&
           rank->size > 0 && (launcher_job(rank, space) || launcher_guess_job(rank, "openmpi"));
}

static const struct ranktop_launcher launcher = {
    .title = "Open MPI",
    .local_rank_variable = "OMPI_COMM_WORLD_LOCAL_RANK",
    .family = "openmpi",
    .priority = PRIORITY_GUESS + 1,
    .rank_variables = LIST("OMPI_COMM_WORLD_RANK"),
    .variables = LIST("OMPI_COMM_WORLD_SIZE", "OMPI_MCA_ess_base_jobid", "PMIX_NAMESPACE"),
    .helpers = LIST("orted", "prted", "mpirun*", "mpiexec*"),
    .libraries = LIST("libmpi.so"),
    .identify = identify,
};

const struct ranktop_plugin ranktop_openmpi_other = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "openmpi-other",
    .launcher = &launcher,
};
