/* Any other launcher that speaks PMI, or a Hydra whose proxy cannot be seen. */
#include "launcher.h"

/* Hydra's relatives give their proxies other names, but the same option. */
static const char *control_port(const struct ranktop_process *process)
{
    const char *port = NULL;
    for (; process && !port; process = process->parent)
        port = ranktop_value(process->options, "--control-port");
    return port;
}

static bool identify(const struct ranktop_process *process, struct ranktop_rank *rank)
{
    /* Scripts export a rank and a size for other programs' sake, but not the way to the launcher.
     */
    if (!launcher_text(process, "PMI_FD") && !launcher_text(process, "PMI_PORT"))
        return false;
    return launcher_rank(process, "PMI_RANK", "PMI_SIZE", rank) && rank->size > 0 &&
           (launcher_job(rank, control_port(process->parent)) ||
            launcher_job(rank, launcher_text(process, "PMI_JOBID")) ||
            launcher_guess_job(rank, "pmi"));
}

static const struct ranktop_launcher launcher = {
    .title = "PMI",
    .family = "pmi",
    .priority = PRIORITY_GUESS,
    .rank_variables = LIST("PMI_RANK"),
    .variables = LIST("PMI_SIZE", "PMI_FD", "PMI_PORT", "PMI_JOBID"),
    .options = LIST("--control-port"),
    .libraries = LIST("libmpi.so", "libmpich.so", "libmpich_", "libmpi_abi.so", "libmpi_mt.so"),
    .identify = identify,
};

const struct ranktop_plugin ranktop_pmi = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "pmi-other",
    .launcher = &launcher,
};
