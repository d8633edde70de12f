/* HPE Cray's PALS. */
#include "launcher.h"

enum { UUID_LENGTH = 36, UUID_SHOWN = 8 };

static bool identify(const struct ranktop_process *process, struct ranktop_rank *rank)
{
    /* PALS has no size of its own, and PMI's counts only if it is about the same rank. */
    const bool pmi = ranktop_number(process, "PMI_RANK") == ranktop_number(process, "PALS_RANKID");
    if (!launcher_rank(process, "PALS_RANKID", pmi ? "PMI_SIZE" : NULL, rank) ||
        !launcher_job(rank, launcher_text(process, "PALS_APID")))
        return false;
    /* srun imitates PALS for Cray's MPI, with JOB.STEP for an id. */
    if (strchr(rank->job, '.') && ranktop_number(process, "SLURM_PROCID") == rank->rank &&
        launcher_text(process, "SLURM_STEP_ID"))
        return false;
    if (strlen(rank->job) == UUID_LENGTH && rank->job[UUID_SHOWN] == '-')
        rank->job[UUID_SHOWN] = '\0';
    return true;
}

static const struct ranktop_launcher launcher = {
    .title = "Cray PALS",
    .local_rank_variable = "PALS_LOCAL_RANKID",
    .priority = PRIORITY_OWN,
    .rank_variables = LIST("PALS_RANKID"),
    .variables = LIST("PALS_APID", "PMI_RANK", "PMI_SIZE", "SLURM_PROCID", "SLURM_STEP_ID"),
    .helpers = LIST("palsd", "aprun", "mpiexec*"),
    .libraries = LIST("libmpi_cray", "libmpi_gnu", "libmpi_intel", "libmpi_nvidia", "libmpi_amd",
                      "libmpi_aocc"),
    .identify = identify,
};

const struct ranktop_plugin ranktop_pals = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "pals",
    .launcher = &launcher,
};
