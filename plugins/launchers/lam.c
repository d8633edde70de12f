/* LAM/MPI, which does not bind. */
#include "launcher.h"

static bool identify(const struct ranktop_process *process, struct ranktop_rank *rank)
{
    return launcher_rank(process, "LAMRANK", "LAMWORLD", rank) &&
           launcher_job(rank, launcher_text(process, "LAMJOBID"));
}

static const struct ranktop_launcher launcher = {
    .title = "LAM/MPI",
    .priority = PRIORITY_OWN,
    .rank_variables = LIST("LAMRANK"),
    .variables = LIST("LAMWORLD", "LAMJOBID"),
    .helpers = LIST("lamd", "lamexec", "mpirun*", "mpiexec*"),
    /* "liblam" alone would take in LAMMPS. */
    .libraries = LIST("liblam.so"),
    .identify = identify,
};

const struct ranktop_plugin ranktop_lam = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "lam",
    .launcher = &launcher,
};
