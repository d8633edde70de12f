/* One job's share of one node. */
#include "placement/job_on_node.h"

#include <string.h>

struct job_on_node job_on_node_of(const struct cluster *cluster, const struct node *node,
                                  const struct node_placement *placement)
{
    return (struct job_on_node){
        cluster,         node, placement, placement->job, node_placement_ranks(node, placement),
        placement->count
    };
}

bool job_on_node_may_be_shared(const struct job_on_node *job)
{
    const struct rank *rank = job->ranks;
    const char *batch_job = ranks_batch_job(job->cluster->rules.registry, NULL, rank->process);
    if (!batch_job && !job->cluster->info->scheduler)
        return false;
    if (!rank->cpuset)
        return true;
    const bool is_jobs_own = process_is_in_step(rank->process) ||
                             (batch_job && strstr(rank->process->cgroup, batch_job));
    return hwloc_bitmap_isincluded(job->node->topo->pus, rank->cpuset) && !is_jobs_own;
}

void job_on_node_free_cores(const struct job_on_node *job, hwloc_bitmap_t cores)
{
    const struct node *node = job->node;
    LOCAL_BITMAP(open);
    LOCAL_BITMAP(used);
    LOCAL_BITMAP(used_cores);
    if (!job_on_node_may_be_shared(job))
        node_placement_open_cpus(node, job->placement, open);
    for (size_t i = 0; i < node->rank_count; i++)
        if (!node->ranks[i].stopped)
            hwloc_bitmap_or(used, used, node->ranks[i].cpus);
    topo_cores_of(node->topo, open, cores);
    topo_cores_of(node->topo, used, used_cores);
    hwloc_bitmap_andnot(cores, cores, used_cores);
}
