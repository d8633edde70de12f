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

/* Placements that have not changed are shared with `next`. */
static void clear_jobs(struct placements *old, const struct placements *next)
{
    if (old->jobs == next->jobs)
        return;
    for (struct placement *job = old->jobs; job < old->jobs + old->job_count; job++) {
        const struct placement *kept =
            next->jobs && job->job_index < next->by_job_count ? next->by_job[job->job_index] : NULL;
        if (!kept || kept->parts != job->parts)
            placement_clear(job);
    }
    free(old->jobs);
    free(old->by_job);
}

void placements_replace(struct placements *old, struct placements next)
{
    clear_jobs(old, &next);
    *old = next;
}

void placements_clear(struct placements *placements)
{
    for (size_t i = 0; i < placements->node_count; i++)
        free(placements->nodes[i].jobs);
    free(placements->nodes);
    clear_jobs(placements, &(struct placements){ 0 });
}

/* Returns whether they have changed. If so, it marks the jobs that were or are there. */
static bool update_node(struct node_placements *placements, const struct node *node,
                        bool *is_changed_job)
{
    const size_t count = node_counts(node) ? node->ranks.job_count : 0;
    if (!version_is_new(&placements->ranks_version, node->ranks.version) &&
        count == placements->count)
        return false;
    for (size_t j = 0; j < placements->count; j++)
        is_changed_job[placements->jobs[j].job_index] = true;
    placements->version++;
    placements->count = count;
    placements->jobs = alloc_resize(placements->jobs, placements->count, sizeof *placements->jobs);
    for (size_t j = 0; j < placements->count; j++) {
        placements->jobs[j] = node_placement_of(node, &node->ranks.jobs[j]);
        is_changed_job[placements->jobs[j].job_index] = true;
    }
    return true;
}

/* Whose a launch without a batch job's id is depends on all nodes, so a change concerns them all.
 */
static void mark_other_jobs(struct placements *placements, const struct cluster *cluster)
{
    ownership_judge(placements->jobs, placements->job_count, cluster);
    uint64_t hash = 0;
    EACH_PLACEMENT (placement, placements)
        if ((!placement->batch_job || cluster->info->command.node) && placement->is_other)
            hash = hash_add(hash, (uintptr_t)placement->job);
    for (size_t i = 0; hash != placements->others_hash && i < placements->node_count; i++)
        placements->nodes[i].version++;
    placements->others_hash = hash;
}

static const struct placement *placement_before(const struct placements *old, const struct job *job)
{
    const struct placement *before = placements_find(old, job);
    return before && before->job == job ? before : NULL;
}

static void add_part(struct placements *next, const struct placements *old,
                     const bool *is_changed_job, size_t node, const struct node_placement *part)
{
    const bool is_changed = is_changed_job[part->job_index];
    struct placement **slot = &next->by_job[part->job_index];
    if (!*slot) {
        *slot = &next->jobs[next->job_count++];
        **slot = is_changed ? (struct placement){ .job = part->job, .job_index = part->job_index }
                            : *old->by_job[part->job_index];
    }
    if (is_changed)
        *ARRAY_PUSH((*slot)->parts, (*slot)->part_count) = (struct node_part){ node, *part };
    next->rank_count += part->count;
}

static void judge_jobs(struct placements *next, const struct placements *old,
                       const bool *is_changed_job, const struct cluster *cluster)
{
    next->version++;
    next->job_count = next->rank_count = 0;
    next->by_job_count = cluster->jobs.count;
    next->by_job = alloc_zeroed(cluster->jobs.count, sizeof *next->by_job);
    next->jobs = alloc_resize(NULL, cluster->jobs.count, sizeof *next->jobs);
    for (size_t i = 0; i < cluster->count; i++)
        for (size_t j = 0; j < next->nodes[i].count; j++)
            add_part(next, old, is_changed_job, i, &next->nodes[i].jobs[j]);
    for (struct placement *job = next->jobs; job < next->jobs + next->job_count; job++)
        if (is_changed_job[job->job_index])
            placement_judge(job, placement_before(old, job->job), cluster);
    mark_other_jobs(next, cluster);
}

struct placements placements_next(const struct placements *old, const struct cluster *cluster)
{
    struct placements next = *old;
    AUTO_FREE bool *is_changed_job = alloc_zeroed(cluster->jobs.count, sizeof *is_changed_job);
    bool changed = version_is_new(&next.cluster_version, cluster->version);
    for (size_t i = 0; i < cluster->count; i++)
        if (update_node(&next.nodes[i], &cluster->nodes[i], is_changed_job))
            changed = true;
    if (changed)
        judge_jobs(&next, old, is_changed_job, cluster);
    return next;
}

const struct placement *placements_find(const struct placements *placements, const struct job *job)
{
    return job->index < placements->by_job_count ? placements->by_job[job->index] : NULL;
}

bool placements_is_other(const struct placements *placements, const struct job *job)
{
    return placements_find(placements, job)->is_other;
}
