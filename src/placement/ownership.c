/* Tells which launches belong to the batch job that is watched.
 *
 * Ranks usually name their batch job, but a launch through ssh loses that variable on all nodes but
 * the launcher's. Such a launch is the watched job's only if that job has a spare launcher: one
 * that has no ranks on its own node. It is most likely that launcher's if all its ranks are here.
 */
#include "placement/ownership.h"

#include <string.h>

struct evidence {
    struct batch_presence nodes; /* summed */
    bool has_launch;             /* some launch names the watched job */
    bool sees_all;               /* no process of the watched job can be elsewhere */
    unsigned whole;              /* launches that name no job, and have all their ranks here */
};

static bool is_whole(const struct placement *placement)
{
    return placement->size <= (long)placement->rank_count;
}

static struct evidence gather(const struct placement *jobs, size_t count,
                              const struct cluster *cluster)
{
    struct evidence evidence = { .sees_all = !cluster->info->batch_job_is_part };
    for (const struct node *node = cluster->nodes; node < cluster->nodes + cluster->count; node++) {
        if (!node_has_data(node))
            evidence.sees_all = false;
        if (!node_has_data(node) || node->same_as)
            continue;
        if (node->batch.has_processes)
            evidence.nodes.has_processes = true;
        evidence.nodes.spare_launchers += node->batch.spare_launchers;
        evidence.nodes.other_spare_launchers += node->batch.other_spare_launchers;
    }
    for (size_t j = 0; j < count; j++) {
        if (jobs[j].job->is_tasks)
            continue;
        if (jobs[j].batch_job && strcmp(jobs[j].batch_job, cluster->info->batch_job) == 0)
            evidence.has_launch = true;
        else if (!jobs[j].batch_job && is_whole(&jobs[j]))
            evidence.whole++;
    }
    return evidence;
}

enum owner { OWNER_WATCHED, OWNER_OTHER, OWNER_UNKNOWN };

static enum owner owner_of_nameless(const struct placement *placement,
                                    const struct evidence *evidence)
{
    const unsigned spare = evidence->nodes.spare_launchers;
    if (spare && is_whole(placement))
        return evidence->whole <= spare ? OWNER_WATCHED : OWNER_UNKNOWN;
    if (spare)
        return evidence->whole >= spare && evidence->sees_all ? OWNER_OTHER : OWNER_UNKNOWN;
    if (evidence->has_launch)
        return OWNER_OTHER;
    if (!evidence->nodes.has_processes) /* its launcher may be on the login node */
        return is_whole(placement) && !evidence->nodes.other_spare_launchers ? OWNER_WATCHED
                                                                             : OWNER_UNKNOWN;
    const bool is_explained = !is_whole(placement) || evidence->nodes.other_spare_launchers;
    return evidence->sees_all && is_explained ? OWNER_OTHER : OWNER_UNKNOWN;
}

void ownership_judge(struct placement *jobs, size_t count, const struct cluster *cluster)
{
    if (!cluster->info->batch_job)
        return;
    const struct evidence evidence = gather(jobs, count, cluster);
    for (struct placement *job = jobs; job < jobs + count; job++) {
        enum owner owner = OWNER_WATCHED;
        if (!job->batch_job)
            owner = owner_of_nameless(job, &evidence);
        else if (strcmp(job->batch_job, cluster->info->batch_job) != 0)
            owner = OWNER_OTHER;
        job->is_other = owner == OWNER_OTHER;
        job->may_be_other = owner == OWNER_UNKNOWN;
    }
}
