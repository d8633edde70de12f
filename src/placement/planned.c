/* A model of what does not run yet. Its ranks are found as those of --process are. */
#include "placement/planned.h"

#include "util/alloc.h"

static const char program[] = "plan";

static void add_threads(struct process *process, const struct topo *topo, hwloc_const_bitmap_t mask)
{
    LOCAL_BITMAP(cores);
    LOCAL_BITMAP(own);
    topo_cores_of(topo, mask, cores);
    process->threads = alloc_zeroed((size_t)hwloc_bitmap_weight(cores), sizeof *process->threads);
    EACH_BIT (core, cores) {
        struct thread *thread = &process->threads[process->thread_count++];
        hwloc_bitmap_and(own, mask, topo->cores[core]->cpuset);
        *thread = (struct thread){ mask_acquire(own), .run = 100,
                                   .cpu = (int16_t)hwloc_bitmap_first(own), .was_busy = true };
    }
}

static void add_process(struct node *node, int pid, hwloc_const_bitmap_t open,
                        hwloc_const_bitmap_t mask)
{
    AUTO_FREE char *list = cpus_text(open);
    const char *cpusets[] = { list };
    const bool has_cpuset = !hwloc_bitmap_isincluded(node->machine.topo->pus, open);
    struct process *process = process_list_add(&node->processes, pid);
    process_set_facts(process,
                      &(struct message_process){ .name = program,
                                                 .program = "",
                                                 .cgroup = "",
                                                 .cpusets = { cpusets, has_cpuset ? 1 : 0 } });
    add_threads(process, node->machine.topo, mask);
}

struct cluster *planned_cluster_create(const struct session_info *info,
                                       const struct registry *registry, long rank_base,
                                       const struct topo *topo, hwloc_const_bitmap_t open,
                                       const hwloc_bitmap_t *masks)
{
    struct cluster *cluster =
        cluster_create(info, (struct rank_rules){ registry, program, .base = rank_base });
    struct node *node = cluster->nodes;
    node_set_topo(node, topo);
    node->link.state = NODE_UP;
    node->machine.identity = alloc_string(".");
    for (int rank = 0; masks[rank]; rank++)
        add_process(node, rank + 1, open, masks[rank]);
    ranks_update(node, &cluster->rules, &cluster->jobs);
    cluster_settle(cluster);
    return cluster;
}
