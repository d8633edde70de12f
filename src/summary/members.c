/* The processes that a summary is about. */
#include "summary/members.h"

#include "util/alloc.h"

const struct rank *members_rank_of(const struct members *members, const struct process *process)
{
    return process->rank < 0 ? NULL : &members->node->ranks.items[process->rank];
}

struct members members_on(const struct cluster *cluster, const struct placements *placements,
                          size_t index)
{
    const struct node *node = &cluster->nodes[index];
    struct members members = {
        cluster, node, .items = alloc_resize(NULL, node->processes.count, sizeof *members.items)
    };
    EACH_PROCESS (process, node) {
        const struct rank *rank = members_rank_of(&members, process);
        if (rank ? !placements_is_other(placements, rank->job) : process->is_of_job)
            members.items[members.count++] = process;
    }
    return members;
}

void members_clear(struct members *members)
{
    free(members->items);
}
