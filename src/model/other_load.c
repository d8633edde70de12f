/* The load on a node that is not its ranks'. */
#include "model/other_load.h"

#include <inttypes.h>
#include <stdlib.h>

#include "model/batch.h"
#include "model/command.h"
#include "util/alloc.h"

bool process_is_other_work(const struct process *process)
{
    return process->rank < 0 && !process->gone && process->run >= MIN_BUSY_PERCENT;
}

static bool is_younger_than_job(const struct session_info *info, const struct node *node,
                                const struct process *process)
{
    if (info->command.node)
        return !command_is_younger(info, node, process);
    const long elapsed = session_info_elapsed(info, node->sample.time);
    return elapsed < 0 || (node->sample.uptime - process->start) / TICKS_PER_SECOND <= elapsed + 1;
}

/* Where the job has a launcher, that starts its processes. */
bool other_work_may_be_of_job(const struct cluster *cluster, const struct node *node,
                              const struct process *process)
{
    const struct session_info *info = cluster->info;
    const char *user = cluster_user(cluster, node->link.uid);
    if (!(info->batch_job || (info->command.node && !command_is_on(info, node))) ||
        !process_is_other_work(process) || process->is_of_job ||
        (node->ranks.count && !node->ranks.are_tasks) || !process->program->readable ||
        process->program->uid != node->link.uid ||
        (user && info->details.user && strcmp(user, info->details.user) != 0) ||
        strstr(process->program->cgroup, "/job") ||
        strstr(process->program->cgroup, "slurmstepd.scope/") ||
        !is_younger_than_job(info, node, process))
        return false;
    for (; process; process = process->parent)
        if (process->program->is_interactive || process_is_ranktop(process) ||
            *batch_id_of(cluster->rules.registry, NULL, process).text)
            return false;
    return true;
}

static void add_process(struct other_load_map *others, const struct process *process)
{
    if (process->rank >= 0) /* on which PUs is not known */
        others->unexplained -= process->ended_threads + process->ended_children;
    EACH_ITEM (struct thread, thread, process->threads, process->thread_count) {
        if (thread->cpu < 0 || thread->cpu >= others->count)
            continue;
        struct other_load *pu = &others->pus[thread->cpu];
        if (process->rank >= 0) {
            /* A thread too new to have figures may have done anything. */
            const float ran = isnan(thread->run) ? 100 : thread->run;
            pu->unexplained -= ran;
            others->unexplained -= ran;
        } else if (process_is_other_work(process) && thread->run > 0) {
            pu->named += thread->run;
            if (!pu->process || process->run > pu->process->run)
                pu->process = process;
        }
    }
}

struct other_load_map other_load_on(const struct node *node)
{
    const int count = node->machine.topo->pu_limit;
    struct other_load_map others = { alloc_zeroed((size_t)count, sizeof *others.pus), count, 0 };
    for (int pu = 0; pu < count; pu++) {
        const float busy = sample_pu_busy(&node->sample, pu);
        others.unexplained += others.pus[pu].unexplained = isnan(busy) ? 0 : busy;
    }
    EACH_PROCESS (process, node)
        add_process(&others, process);
    others.unexplained -= isnan(node->sample.probe_cost) ? 0 : node->sample.probe_cost;
    return others;
}

void other_load_clear(struct other_load_map *others)
{
    free(others->pus);
}

char *other_work_describe(const struct cluster *cluster, const struct process *process)
{
    const char *user = cluster_user(cluster, process->program->uid);
    if (user)
        return alloc_printf("%s (pid %d, user %s)", process->program->command, process->pid, user);
    if (process->program->uid >= 0)
        return alloc_printf("%s (pid %d, uid %" PRId64 ")", process->program->command, process->pid,
                            process->program->uid);
    return alloc_printf("%s (pid %d)", process->program->command, process->pid);
}

char *other_work_describe_fully(const struct cluster *cluster, const struct node *node,
                                const struct process *process)
{
    AUTO_FREE char *who = other_work_describe(cluster, process);
    return alloc_printf("%s %.0f%%, mask %s%s", who, process->run,
                        process->thread_count ? cpus_label(process->threads[0].mask, 20).text : "?",
                        !process->program->readable ? "; only its owner can see a rank"
                        : other_work_may_be_of_job(cluster, node, process) ? "; probably the job's"
                                                                           : "");
}
