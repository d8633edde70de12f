/* mpd, the ring of daemons that MPICH2 and early Intel MPI used. */
#include "launcher.h"

static bool identify(const struct ranktop_process *process, struct ranktop_rank *rank)
{
    if (launcher_rank(process, "MPD_JRANK", "MPD_JSIZE", rank))
        return launcher_job(rank, launcher_text(process, "MPD_JID"));
    /* Later versions set those only on request. */
    return launcher_text(process, "PMI_TOTALVIEW") && launcher_text(process, "PMI_PORT") &&
           launcher_rank(process, "PMI_RANK", "PMI_SIZE", rank) && launcher_guess_job(rank, "mpd");
}

static const struct ranktop_launcher launcher = {
    .title = "mpd",
    .priority = PRIORITY_PMI - 1,
    .rank_variables = LIST("MPD_JRANK", "PMI_RANK"),
    .variables = LIST("MPD_JSIZE", "MPD_JID", "PMI_SIZE", "PMI_PORT", "PMI_TOTALVIEW"),
    .helpers = LIST("mpd", "mpd.py", "mpdman*", "mpdrun*"),
    .libraries = LIST("libmpich.so", "libmpi.so"),
    .identify = identify,
};

const struct ranktop_plugin ranktop_mpd = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "mpd",
    .launcher = &launcher,
};
