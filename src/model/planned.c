/* A model of what does not run yet. Its ranks are found as those of --process are. */
#include "model/planned.h"

#include <stdlib.h>

#include "util/alloc.h"

static const char program[] = "plan";

static void add_process(struct node *node, int pid, hwloc_const_bitmap_t mask)
{
    char *list = cpus_text(mask);
    const struct label tid = text_label("%d", pid);
    const char *thread[] = { tid.text, program, list };
    struct process *process = node_add_process(node, pid);
    process_set_facts(process,
                      &(struct message_process){ .name = program, .program = "", .cgroup = "" });
    process_set_threads(process, &(struct strings){ thread, COUNT_OF(thread) });
    free(list);
}

struct cluster *planned_cluster_create(const struct session_info *info,
                                       const struct registry *registry, long rank_base,
                                       const struct topo *topo, const hwloc_bitmap_t *masks)
{
    struct cluster *cluster =
        cluster_create(info, (struct rank_rules){ registry, program, .base = rank_base });
    struct node *node = cluster->nodes;
    node_set_topo(node, topo);
    node->state = NODE_UP;
    node->identity = alloc_string(".");
    for (int rank = 0; masks[rank]; rank++)
        add_process(node, rank + 1, masks[rank]);
    ranks_update(node, &cluster->rules, &cluster->jobs);
    cluster_settle(cluster);
    return cluster;
}
