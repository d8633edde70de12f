/* Which batch job a process belongs to, and what the watched one has on a node. */
#include "model/batch.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "model/command.h"
#include "model/rank_rules.h"

struct batch_id batch_id_of(const struct registry *registry, const char *scheduler,
                            const struct process *process)
{
    struct batch_id id = { "" };
    for (size_t i = 0; i < registry->count && !*id.text; i++) {
        const struct ranktop_plugin *plugin = registry->plugins[i];
        if (!plugin->scheduler || (scheduler && strcmp(scheduler, plugin->name) != 0))
            continue;
        const char *value = process_variable(process, plugin->scheduler->job_variable);
        if (!value)
            continue;
        snprintf(id.text, sizeof id.text, "%s", value);
        if (plugin->scheduler->job_of) {
            AUTO_FREE struct ranktop_process *facts = process_facts(process);
            plugin->scheduler->job_of(facts, id.text, sizeof id.text);
        }
        text_clean(id.text);
    }
    return id;
}

/* As in /slurm/job_14/step_0, /torque/14.head and /lsf/cluster/job.14.1. */
bool batch_owns_cgroup(const char *cgroup, const struct session_info *info)
{
    const char *id = info->batch_job, *name = info->batch_job_cgroup;
    const char *named = name ? strstr(cgroup, text_label("/%s", name).text) : NULL;
    if (named && strchr("/", named[strlen(name) + 1]))
        return true;
    const struct label number = text_label("%.*s", (int)strspn(id, "0123456789"), id);
    const size_t digits = strlen(number.text);
    for (const char *at = cgroup; digits && (at = strstr(at, number.text)); at += digits) {
        const char *part = memrchr(cgroup, '/', (size_t)(at - cgroup));
        if (!part || isdigit((unsigned char)at[-1]) || isdigit((unsigned char)at[digits]))
            continue;
        if (at == part + 1 || text_starts(part, "/job"))
            return true;
    }
    return false;
}

bool batch_is_launcher(const struct registry *registry, const struct process *process)
{
    static const char *const shells[] = { "ssh",       "rsh",  "pdsh",    "clush", "pbsdsh",
                                          "pbs_tmrsh", "qrsh", "blaunch", NULL };
    return text_matches(process->program->name, shells) ||
           registry_is_helper(registry, process->program->name);
}

static bool has_rank_below(const struct node *node, const struct process *process)
{
    EACH_RANK (rank, node)
        if (process_is_below(rank->process, process))
            return true;
    return false;
}

/* A launcher's own helpers and remote shells do not count again, and nor do ours. Those above it
 * count only if they are of its batch job: slurmstepd is above every batch script. */
static bool is_spare_launcher(const struct node *node, const struct registry *registry,
                              const struct process *process)
{
    if (!batch_is_launcher(registry, process))
        return false;
    const struct process *parent = process->parent;
    if (parent && process_is_ranktop(parent) && strcmp(process->program->name, "ssh") == 0)
        return false;
    for (; parent && *batch_id_of(registry, NULL, parent).text; parent = parent->parent)
        if (batch_is_launcher(registry, parent))
            return false;
    return !has_rank_below(node, process);
}

/* An MPI program that is run without a launcher may start a helper for itself. */
unsigned batch_command_launchers(const struct node *node, const struct registry *registry,
                                 const struct session_info *info)
{
    unsigned count = 0;
    for (size_t i = 0; command_is_on(info, node) && i < node->processes.count; i++) {
        const struct process *process = node->processes.items[i], *parent = process->parent;
        count += process->rank < 0 && command_is_above(info, node, process) &&
                 batch_is_launcher(registry, process) &&
                 !(parent &&
                   (batch_is_launcher(registry, parent) || ranks_mpi_library(registry, parent))) &&
                 !has_rank_below(node, process);
    }
    return count;
}

struct batch_presence batch_presence_on(const struct node *node, const struct registry *registry,
                                        const struct session_info *info)
{
    struct batch_presence presence = { .command_launchers =
                                           batch_command_launchers(node, registry, info) };
    for (size_t i = 0; info->batch_job && i < node->processes.count; i++) {
        const struct process *process = node->processes.items[i];
        if (!process->thread_count || process_variable(process, "RANKTOP_PROBE"))
            continue;
        const struct batch_id id = batch_id_of(registry, info->scheduler, process);
        const bool is_watched = strcmp(id.text, info->batch_job) == 0;
        if (is_watched)
            presence.has_processes = true;
        if (!*id.text || process->rank >= 0 || !is_spare_launcher(node, registry, process))
            continue;
        if (is_watched)
            presence.spare_launchers++;
        else
            presence.other_spare_launchers++;
    }
    return presence;
}

/* A step's id, such as "77.0", is the scheduler's too. */
void batch_name_job(const struct rank *rank, const struct registry *registry,
                    const struct session_info *info)
{
    struct job *job = rank->job;
    if (rank->number > job->named_by)
        return;
    const struct batch_id batch = batch_id_of(registry, info->scheduler, rank->process);
    const char *id = job->is_tasks && info->batch_job ? info->batch_job : batch.text;
    const bool is_watched = info->batch_job && strcmp(id, info->batch_job) == 0;
    const char *name =
        is_watched && info->details.name ? info->details.name : rank->process->program->command;
    free(job->name);
    job->name = *id ? alloc_printf("%s (%s)", job_is_slurm_step(job) ? job->id : id, name)
                    : alloc_string(name);
    job->named_by = rank->number;
}

static long divide_up(long count, long by)
{
    return (count + by - 1) / by;
}

/* The cores that `cpus` fill, where each core has `per_core` of them. */
static int cores_of(long cpus, long per_core, const struct topo *topo)
{
    const long cores = divide_up(cpus, per_core < 1 ? 1 : per_core);
    return cores < topo->core_count ? (int)cores : topo->core_count;
}

/* Where Slurm counts more CPUs than the node has cores, they are threads. */
int batch_cores(const struct session_info *info, size_t host, const struct topo *topo)
{
    const struct host *held = &info->hosts.hosts[host];
    const long cpus = held->cpus ? held->cpus : held->slots;
    const long counted = held->node_cpus > cpus ? held->node_cpus : cpus;
    const long threads = session_info_is_slurm(info) ? divide_up(counted, topo->core_count) : 1;
    return cores_of(cpus, threads < topo->smt ? threads : topo->smt, topo);
}

int batch_fewest_cores(const struct session_info *info, size_t host, const struct topo *topo)
{
    const struct host *held = &info->hosts.hosts[host];
    return session_info_is_slurm(info) && !held->cpus ? cores_of(held->slots, topo->smt, topo)
                                                      : batch_cores(info, host, topo);
}

void batch_open_cpus(const struct node *node, const struct registry *registry,
                     const struct session_info *info, hwloc_bitmap_t open)
{
    hwloc_bitmap_zero(open);
    for (size_t i = 0; info->batch_job && i < node->processes.count; i++) {
        const struct process *process = node->processes.items[i];
        if (strcmp(batch_id_of(registry, info->scheduler, process).text, info->batch_job) != 0)
            continue;
        if (process->program->cpuset)
            hwloc_bitmap_or(open, open, process->program->cpuset);
    }
    hwloc_bitmap_and(open, open, node->machine.topo->pus);
    if (hwloc_bitmap_iszero(open))
        hwloc_bitmap_copy(open, node->machine.topo->pus);
}
