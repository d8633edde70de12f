/* What wants a CPU on a node. */
#include "model/demands.h"

#include <stdlib.h>

#include "util/alloc.h"

static size_t count_of(const struct rank *rank)
{
    if (rank->stopped || (rank->job->is_tasks && !rank->busy_threads))
        return 0;
    return rank->busy_threads ? (size_t)rank->busy_threads : 1;
}

static struct demand demand_of(const struct node *node, const struct rank *rank,
                               const struct process *process, const struct thread *thread)
{
    hwloc_const_bitmap_t mask = rank->busy_threads ? thread->mask : rank->cpus;
    if (hwloc_bitmap_isincluded(mask, node->machine.topo->pus))
        return (struct demand){ rank, process, thread, mask, NULL };
    hwloc_bitmap_t online = cpus_create();
    hwloc_bitmap_and(online, mask, node->machine.topo->pus);
    return (struct demand){ rank, process, thread, online, online };
}

/* Between two samples a list of threads may be newer than the ranks' counts, so a rank's demands
 * are cut to its count, or filled up with its main thread. */
struct demands demands_on(const struct node *node)
{
    struct demands demands = { .first = alloc_zeroed(node->ranks.count + 1, sizeof(size_t)) };
    AUTO_FREE size_t *next = alloc_zeroed(node->ranks.count, sizeof *next);
    for (size_t i = 0; i < node->ranks.count; i++) {
        next[i] = demands.count;
        demands.first[i + 1] = demands.count += count_of(&node->ranks.items[i]);
    }
    demands.items = alloc_zeroed(demands.count, sizeof *demands.items);
    EACH_PROCESS (process, node) {
        const int i = process->rank;
        for (size_t t = 0; i >= 0 && t < process->thread_count; t++)
            if (thread_is_busy(&process->threads[t]) && next[i] < demands.first[i + 1])
                demands.items[next[i]++] =
                    demand_of(node, &node->ranks.items[i], process, &process->threads[t]);
    }
    for (size_t i = 0; i < node->ranks.count; i++) {
        const struct rank *rank = &node->ranks.items[i];
        while (next[i] < demands.first[i + 1])
            demands.items[next[i]++] = demand_of(node, rank, rank->process, rank->process->threads);
    }
    return demands;
}

void demands_clear(struct demands *demands)
{
    for (size_t i = 0; i < demands->count; i++)
        hwloc_bitmap_free(demands->items[i].copy);
    free(demands->items);
    free(demands->first);
}

struct demands *demands_on_each(const struct cluster *cluster)
{
    struct demands *each = alloc_zeroed(cluster->count, sizeof *each);
    for (size_t i = 0; i < cluster->count; i++)
        if (cluster->nodes[i].machine.topo)
            each[i] = demands_on(&cluster->nodes[i]);
    return each;
}

void demands_destroy_each(struct demands *each, const struct cluster *cluster)
{
    for (size_t i = 0; i < cluster->count; i++)
        demands_clear(&each[i]);
    free(each);
}
