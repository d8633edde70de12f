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

/* `order` is that over sockets. */
static bool say_cores(const struct ranktop_placement_request *request, const char *order,
                      char *text, size_t size)
{
    /* --threads-per-core makes -c count cores, whatever the site calls a CPU. Where memory comes
     * with each CPU, -c would also cut the step's memory, and --mem=0 gives it the job's. */
    const bool has_memory_per_cpu =
        request->process && launcher_text(request->process, "SLURM_MEM_PER_CPU");
    return !request->needs_siblings &&
           launcher_say(text, size, "-c %d%s --cpu-bind=cores -m %s:%s%s", request->threads,
                        request->smt > 1 ? " --threads-per-core=1" : "",
                        request->is_cyclic ? "cyclic" : "block", order,
                        has_memory_per_cpu ? " --mem=0" : "");
}

static const char *replaces(const char *flags)
{
    return strstr(flags, "--mem=0") ? "any --mem-per-cpu on its line" : NULL;
}

static bool advise(const struct ranktop_placement_request *request, char *text, size_t size)
{
    switch (launcher_goal(request)) {
    case RANKTOP_SCATTER:
        return launcher_by_socket(request) && say_cores(request, "cyclic", text, size);
    case RANKTOP_BUNCH:
        return launcher_packs(request) && say_cores(request, "block", text, size);
    case RANKTOP_OWN_CORES:
        return say_cores(request, "block", text, size);
    case RANKTOP_ONE_SOCKET:
        return say_cores(request, "cyclic", text, size);
    case RANKTOP_UNBIND:
        return launcher_say(text, size, "--cpu-bind=none");
    default:
        /* Inside an allocation --ntasks-per-socket stacks ranks on the same cores instead of
         * spreading them, and Slurm refuses CPUs that it did not pick. */
        return false;
    }
}

/* SLURM_CPU_BIND_LIST has a mask in hexadecimal for each task of the node, and may have been cut.
 */
static bool bound_to(const struct ranktop_process *process, char *text, size_t size)
{
    enum { MAX_VALUE = 255 };
    const char *type = launcher_text(process, "SLURM_CPU_BIND_TYPE");
    const char *list = launcher_text(process, "SLURM_CPU_BIND_LIST"), *mask = list;
    long task = ranktop_number(process, "SLURM_LOCALID");
    for (; mask && task > 0; task--)
        mask = strchr(mask, ',') ? strchr(mask, ',') + 1 : NULL;
    if (!mask || task < 0 || !type || strncmp(type, "mask_cpu", strlen("mask_cpu")) != 0 ||
        strncmp(mask, "0x", 2) != 0)
        return false;
    const char *digit = mask + strcspn(mask, ",");
    if (digit - list >= MAX_VALUE)
        return false;
    *text = '\0';
    for (int first = 0; --digit >= mask + 2; first += 4) {
        const long bits = strtol((const char[]){ *digit, '\0' }, NULL, 16);
        for (int bit = 0; bit < 4; bit++) {
            const size_t used = strlen(text);
            if (bits >> bit & 1 &&
                !launcher_say(text + used, size - used, "%s%d", used ? "," : "", first + bit))
                return false;
        }
    }
    return *text;
}

static const struct ranktop_launcher launcher = {
    .title = "Slurm (srun)",
    .local_rank_variable = "SLURM_LOCALID",
    .priority = PRIORITY_SCHEDULER,
    .rank_variables = LIST("SLURM_PROCID"),
    .variables = LIST("SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID",
                      "SLURM_CPU_BIND_TYPE", "SLURM_CPU_BIND_LIST", "SLURM_MEM_PER_CPU",
                      "SLURM_GPUS_ON_NODE"),
    .helpers = LIST("srun", "slurmstepd"),
    .libraries = LIST("libmpi.so", "libmpich.so"),
    .identify = identify,
    .advise = advise,
    .bound_to = bound_to,
    .replaces = replaces,
};

const struct ranktop_plugin ranktop_srun = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "srun",
    .launcher = &launcher,
};
