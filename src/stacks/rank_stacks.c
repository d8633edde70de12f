/* Leaves out a rank's wrappers, and a parent that waits for its workers. */
#include "stacks/rank_stacks.h"

#include "model/activity.h"
#include "util/numbers.h"

static bool works(const struct process *process)
{
    EACH_ITEM (struct thread, thread, process->threads, process->thread_count)
        if (thread->active >= IDLE_BELOW)
            return true;
    return false;
}

void rank_stacks_visit(const struct cluster *cluster, struct rank_ref ref,
                       void (*visit)(void *context, const struct stacks *stacks), void *context)
{
    const struct node *node = &cluster->nodes[ref.node];
    const struct rank *rank = node->link.state == NODE_UP ? node_rank_of(node, ref.pid) : NULL;
    if (!rank)
        return;
    const bool has_children = activity_of(rank)->has_children,
               is_idle = less_or_unknown(rank->run, IDLE_BELOW);
    if (!has_children || is_idle || rank->has_mpi || works(rank->process))
        visit(context, &process_details(rank->process)->stacks);
    for (size_t i = 0; has_children && i < node->processes.count; i++) {
        const struct process *process = node->processes.items[i];
        if (process->rank == rank->process->rank && process != rank->process &&
            (works(process) ||
             (is_idle && !process->program->is_shell && process_is_below(process, rank->process))))
            visit(context, &process_details(process)->stacks);
    }
    if (rank->job->is_tasks && rank == node->ranks.items && activity_of(rank)->quiet_ms)
        EACH_PROCESS (process, node)
            if (process->rank < 0 && process->is_of_job && !process->program->is_shell)
                visit(context, &process_details(process)->stacks);
}
