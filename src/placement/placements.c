/* The placements of all jobs. */
#include "placement/placements.h"

#include <stdlib.h>

#include "placement/ownership.h"
#include "util/alloc.h"
#include "util/hash.h"

struct placements placements_create(const struct cluster *cluster)
{
    return (struct placements){ .nodes =
                                    alloc_zeroed(cluster->count, sizeof(struct node_placements)),
                                .node_count = cluster->count };
}

static void clear_jobs(struct placements *placements)
{
    for (size_t j = 0; j < placements->job_count; j++)
        placement_clear(&placements->jobs[j]);
    free(placements->jobs);
    free(placements->by_job);
    placements->job_count = placements->rank_count = 0;
}

void placements_clear(struct placements *placements)
{
    for (size_t i = 0; i < placements->node_count; i++)
        free(placements->nodes[i].jobs);
    free(placements->nodes);
    clear_jobs(placements);
}

/* Under a second name of a node, its ranks would count twice. */
static bool counts(const struct node *node)
{
    return node_has_data(node) && !node->same_as;
}

static uint64_t hash_input(const struct node *node)
{
    return hash_add(hash_add(hash_add(1, node->binding_generation), counts(node)),
                    node->thread_hash);
}

/* Returns whether they have changed. */
static bool update_node(struct node_placements *placements, const struct node *node)
{
    const uint64_t hash = hash_input(node);
    if (hash == placements->input_hash)
        return false;
    placements->input_hash = hash;
    placements->version++;
    placements->count = 0;
    for (size_t next = 0; counts(node) && next < node->rank_count;) {
        const struct node_placement placement = node_placement_of(node, next);
        *ARRAY_PUSH(placements->jobs, placements->count) = placement;
        next += placement.count;
    }
    return true;
}

/* Whose a launch without a batch job's id is depends on all nodes, so a change concerns them all.
 */
static void mark_other_jobs(struct placements *placements, const struct cluster *cluster)
{
    ownership_judge(placements->jobs, placements->job_count, cluster);
    uint64_t hash = 0;
    for (size_t j = 0; j < placements->job_count; j++)
        if (!placements->jobs[j].batch_job && placements->jobs[j].is_other)
            hash = hash_add(hash, (uintptr_t)placements->jobs[j].job);
    for (size_t i = 0; hash != placements->others_hash && i < placements->node_count; i++)
        placements->nodes[i].version++;
    placements->others_hash = hash;
}

static void add_share(struct placements *placements, size_t node,
                      const struct node_placement *share)
{
    struct placement **slot = &placements->by_job[share->job->index];
    if (!*slot)
        *slot = &placements->jobs[placements->job_count++];
    struct placement *placement = *slot;
    placement->job = share->job;
    *ARRAY_PUSH(placement->shares, placement->share_count) = (struct node_share){ node, *share };
    placements->rank_count += share->count;
}

static void judge_jobs(struct placements *placements, const struct cluster *cluster)
{
    clear_jobs(placements);
    placements->version++;
    placements->by_job_count = cluster->jobs.count;
    placements->by_job = alloc_zeroed(cluster->jobs.count, sizeof *placements->by_job);
    placements->jobs = alloc_zeroed(cluster->jobs.count, sizeof *placements->jobs);
    for (size_t i = 0; i < cluster->count; i++)
        for (size_t j = 0; j < placements->nodes[i].count; j++)
            add_share(placements, i, &placements->nodes[i].jobs[j]);
    for (size_t j = 0; j < placements->job_count; j++)
        placement_judge(&placements->jobs[j], cluster);
    mark_other_jobs(placements, cluster);
}

void placements_update(struct placements *placements, const struct cluster *cluster)
{
    bool changed =
        placements->generation != cluster->generation || placements->sweeps != cluster->jobs.sweeps;
    placements->sweeps = cluster->jobs.sweeps;
    placements->generation = cluster->generation;
    for (size_t i = 0; i < cluster->count; i++)
        if (update_node(&placements->nodes[i], &cluster->nodes[i]))
            changed = true;
    if (changed)
        judge_jobs(placements, cluster);
}

const struct placement *placements_find(const struct placements *placements, const struct job *job)
{
    return job->index < placements->by_job_count ? placements->by_job[job->index] : NULL;
}
