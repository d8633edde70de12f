/* Tells why a node may have ranks that cannot be told from other processes. */
#include "model/hidden.h"

#include "model/batch.h"
#include "model/other_load.h"

/* slurmstepd is above batch scripts too, and those have their job's variable. */
static bool is_launched(const struct registry *registry, const struct process *process)
{
    for (; process && !*batch_id_of(registry, NULL, process).text; process = process->parent)
        if (process->parent && registry_is_helper(registry, process->parent->program->name))
            return true;
    return false;
}

static enum hidden_cause cause_of(const struct cluster *cluster, const struct node *node,
                                  const struct process *process)
{
    const struct registry *registry = cluster->rules.registry;
    if (process->rank >= 0 || process->gone || !process->thread_count)
        return HIDDEN_NOTHING;
    const bool is_busy = process_is_other_work(process);
    if (process->program->uid != node->link.uid && !process->program->readable)
        return is_busy && process->program->uid > 0 ? HIDDEN_BY_OWNER : HIDDEN_NOTHING;
    if (registry_is_helper(registry, process->program->name) || process_is_ranktop(process))
        return HIDDEN_NOTHING;
    if (process->program->readable && is_busy && is_launched(registry, process))
        return HIDDEN_BY_VARIABLES;
    if (process->program->readable)
        return other_work_may_be_of_job(cluster, node, process) ? HIDDEN_BY_LOGIN : HIDDEN_NOTHING;
    if (process->program->gid != node->link.gid && process->program->gid >= 0 &&
        node->link.gid >= 0)
        return is_busy || (!process->program->is_shell && is_launched(registry, process))
                   ? HIDDEN_BY_GROUP
                   : HIDDEN_NOTHING;
    return is_busy && is_launched(registry, process) ? HIDDEN_BY_PRIVILEGE : HIDDEN_NOTHING;
}

struct hidden hidden_on(const struct cluster *cluster, const struct node *node)
{
    struct hidden hidden = { node->machine.system.hides_processes ? HIDDEN_BY_HIDEPID
                                                                  : HIDDEN_NOTHING,
                             NULL };
    const bool has_others =
        !node->processes.has_changed && node->processes.count > node->ranks.count;
    for (size_t i = 0; has_others && i < node->processes.count; i++) {
        const struct process *process = node->processes.items[i];
        const enum hidden_cause cause = cause_of(cluster, node, process);
        if (cause > hidden.cause ||
            (cause == hidden.cause && hidden.process && process->run > hidden.process->run))
            hidden = (struct hidden){ cause, process };
    }
    return hidden;
}
