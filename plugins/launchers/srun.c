/* Slurm's srun. */
#include "launcher.h"

static bool identify(const struct ranktop_process *process, struct ranktop_rank *rank)
{
    /* A batch script has SLURM_PROCID too. It has no step, or like the extern and interactive
     * steps one numbered near 2^32, which is no number to ranktop_number(). */
    const long job = ranktop_number(process, "SLURM_JOB_ID");
    const long step = ranktop_number(process, "SLURM_STEP_ID");
    return job >= 0 && step >= 0 &&
           launcher_rank(process, "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", rank) &&
           snprintf(rank->job, sizeof rank->job, "%ld.%ld", job, step) > 0;
}

static bool say_cores(const struct ranktop_placement_request *request, const char *order,
                      char *text, size_t size)
{
    /* --threads-per-core makes -c count cores, whatever the site calls a CPU. */
    return launcher_say(text, size, "-c %d%s --cpu-bind=cores%s", request->threads,
                        request->smt > 1 ? " --threads-per-core=1" : "", order);
}

static bool advise(const struct ranktop_placement_request *request, char *text, size_t size)
{
    switch (launcher_goal(request)) {
    case RANKTOP_SCATTER:
        return launcher_by_socket(request) && say_cores(request, " -m block:cyclic", text, size);
    case RANKTOP_BUNCH:
        return launcher_packs(request) && say_cores(request, " -m block:block", text, size);
    case RANKTOP_OWN_CORES:
        return say_cores(request, "", text, size);
    case RANKTOP_ONE_SOCKET:
        return say_cores(request, " -m block:cyclic", text, size);
    case RANKTOP_UNBIND:
        return launcher_say(text, size, "--cpu-bind=none");
    default:
        /* Inside an allocation --ntasks-per-socket stacks ranks on the same cores instead of
         * spreading them, and Slurm refuses CPUs that it did not pick. */
        return false;
    }
}

static const struct ranktop_launcher launcher = {
    .title = "Slurm (srun)",
    .priority = PRIORITY_SCHEDULER,
    .rank_variables = LIST("SLURM_PROCID"),
    .variables = LIST("SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_STEP_NUM_TASKS"),
    .helpers = LIST("srun", "slurmstepd"),
    .libraries = LIST("libmpi.so", "libmpich.so"),
    .identify = identify,
    .advise = advise,
};

const struct ranktop_plugin ranktop_srun = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "srun",
    .launcher = &launcher,
};
