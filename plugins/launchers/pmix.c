/* Any other launcher that speaks PMIx, such as prun or jsrun. */
#include "launcher.h"

static bool identify(const struct ranktop_process *process, struct ranktop_rank *rank)
{
    return launcher_rank(process, "PMIX_RANK", NULL, rank) &&
           launcher_job(rank, launcher_text(process, "PMIX_NAMESPACE"));
}

static const struct ranktop_launcher launcher = {
    .title = "PMIx",
    .priority = PRIORITY_PMIX,
    .rank_variables = LIST("PMIX_RANK"),
    .variables = LIST("PMIX_NAMESPACE"),
    .libraries = LIST("libmpi.so", "libmpi_ibm.so"),
    .identify = identify,
};

const struct ranktop_plugin ranktop_pmix = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "pmix",
    .launcher = &launcher,
};
