/* One job's part of one node. */
#include "placement/job_on_node.h"

#include <string.h>

#include "model/batch.h"
#include "model/demands.h"
#include "util/alloc.h"

struct job_on_node job_on_node_of(const struct cluster *cluster, const struct node *node,
                                  const struct node_placement *placement)
{
    return (struct job_on_node){
        cluster,         node, placement, placement->job, node_placement_ranks(node, placement),
        placement->count
    };
}

void job_on_node_cpus(const struct job_on_node *job, hwloc_bitmap_t cpus)
{
    hwloc_bitmap_zero(cpus);
    for (size_t i = 0; i < job->count; i++)
        hwloc_bitmap_or(cpus, cpus, job->ranks[i].cpus);
}

int job_on_node_count_cores(const struct job_on_node *job)
{
    LOCAL_BITMAP(cpus);
    job_on_node_cpus(job, cpus);
    return topo_count_cores(job->node->machine.topo, cpus);
}

hwloc_const_bitmap_t confining_cpuset(const struct topo *topo, const struct rank *rank)
{
    hwloc_const_bitmap_t cpuset = rank_cpuset(rank);
    return cpuset && !hwloc_bitmap_isincluded(topo->pus, cpuset) ? cpuset : NULL;
}

bool job_on_node_may_be_shared(const struct job_on_node *job)
{
    const struct rank *rank = job->ranks;
    const struct session_info *info = job->cluster->info;
    const struct topo *topo = job->node->machine.topo;
    const struct batch_id id =
        batch_id_of(job->cluster->rules.registry, info->scheduler, rank->process);
    if (!*id.text && !info->scheduler)
        return false;
    if (confining_cpuset(topo, rank))
        return false;
    const bool is_watched = info->batch_job && strcmp(id.text, info->batch_job) == 0;
    return !is_watched || batch_fewest_cores(info, (size_t)(job->node - job->cluster->nodes),
                                             topo) < topo->core_count;
}

void job_on_node_free_cores(const struct job_on_node *job, hwloc_bitmap_t cores)
{
    const struct node *node = job->node;
    LOCAL_BITMAP(open);
    LOCAL_BITMAP(used);
    LOCAL_BITMAP(used_cores);
    if (!job_on_node_may_be_shared(job))
        node_placement_open_cpus(node, job->placement, open);
    AUTO_CLEAR(demands_clear) struct demands demands = demands_on(node);
    for (size_t i = 0; i < demands.count; i++)
        hwloc_bitmap_or(used, used, demands.items[i].cpus);
    topo_cores_of(node->machine.topo, open, cores);
    topo_cores_of(node->machine.topo, used, used_cores);
    hwloc_bitmap_andnot(cores, cores, used_cores);
}
