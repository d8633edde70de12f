/* PyTorch's torchrun, which does not bind. */
#include "launcher.h"

static bool identify(const struct ranktop_process *process, struct ranktop_rank *rank)
{
    /* The run id is "none" unless the user picks one, so it only proves the launcher. */
    const char *address = launcher_text(process, "MASTER_ADDR");
    const long port = ranktop_number(process, "MASTER_PORT");
    if (!launcher_text(process, "TORCHELASTIC_RUN_ID") || !address || port < 0 ||
        !launcher_rank(process, "RANK", "WORLD_SIZE", rank))
        return false;
    /* Jobs of one node all meet at 127.0.0.1:29500, so there the agent's pid is added. */
    const struct ranktop_process *agent = process->parent;
    while (agent && launcher_text(agent, "TORCHELASTIC_RUN_ID"))
        agent = agent->parent;
    if (agent && rank->size > 0 && ranktop_number(process, "LOCAL_WORLD_SIZE") == rank->size)
        return snprintf(rank->job, sizeof rank->job, "%.80s:%ld/%ld", address, port, agent->pid) >
               0;
    return snprintf(rank->job, sizeof rank->job, "%.100s:%ld", address, port) > 0;
}

static const struct ranktop_launcher launcher = {
    .title = "torchrun",
    .priority = PRIORITY_OWN + 2,
    .rank_variables = LIST("RANK"),
    .variables =
        LIST("WORLD_SIZE", "LOCAL_WORLD_SIZE", "TORCHELASTIC_RUN_ID", "MASTER_ADDR", "MASTER_PORT"),
    .helpers = LIST("torchrun", "pt_elastic"),
    .identify = identify,
};

const struct ranktop_plugin ranktop_torchrun = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "torchrun",
    .launcher = &launcher,
};
