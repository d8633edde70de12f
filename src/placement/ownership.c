/* Tells which launches belong to the batch job that is watched, and to the command of `run`.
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
    EACH_NODE (node, cluster) {
        if (!node_has_data(node))
            evidence.sees_all = false;
        if (!node_counts(node))
            continue;
        if (node->ranks.batch.has_processes)
            evidence.nodes.has_processes = true;
        evidence.nodes.spare_launchers += node->ranks.batch.spare_launchers;
        evidence.nodes.other_spare_launchers += node->ranks.batch.other_spare_launchers;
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
    if (!evidence->nodes.has_processes) /* the job's launcher may be on the login node */
        return is_whole(placement) && !evidence->nodes.other_spare_launchers ? OWNER_WATCHED
                                                                             : OWNER_UNKNOWN;
    const bool is_explained = !is_whole(placement) || evidence->nodes.other_spare_launchers;
    return evidence->sees_all && is_explained ? OWNER_OTHER : OWNER_UNKNOWN;
}

static void judge_by_batch_job(struct placement *jobs, size_t count, const struct cluster *cluster)
{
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

/* What ties a launch to the command; the later, the closer. */
enum tie { TIE_EXCLUDED, TIE_NONE, TIE_MARK, TIE_DESCENT };

static enum tie tie_of(const struct placement *job, const struct cluster *cluster)
{
    const struct session_info *info = cluster->info;
    enum tie tie = TIE_NONE;
    if (job->batch_job && job->is_other)
        return TIE_EXCLUDED;
    EACH_PART (part, job) {
        const struct node *node = &cluster->nodes[part->node];
        const struct process *process = placement_ranks(cluster, part)->process;
        if (command_is_above(info, node, process))
            return TIE_DESCENT;
        if (command_has_marked(info, process))
            tie = TIE_MARK;
        else if (tie == TIE_NONE && (command_is_younger(info, node, process) ||
                                     process_variable(process, COMMAND_VARIABLE)))
            tie = TIE_EXCLUDED;
    }
    return tie;
}

/* A launcher may drop the mark, as srun --export=NONE does. Such a launch is the command's only if
 * the command has a launcher that no other launch explains. Where the command's node is not
 * watched, there is only the batch job to go by, or in an early recording the launch's age. */
static void judge_by_command(struct placement *jobs, size_t count, const struct cluster *cluster)
{
    const struct session_info *info = cluster->info;
    const struct node *home = NULL;
    for (size_t i = 0; !home && i < cluster->count; i++)
        if (command_is_on(info, &cluster->nodes[i]) && node_has_data(&cluster->nodes[i]))
            home = &cluster->nodes[i];
    long spare = home ? (long)home->ranks.batch.command_launchers : 0, untied = 0;
    for (struct placement *job = jobs; job < jobs + count; job++) {
        if (!job->job->plugin)
            continue;
        const enum tie tie = tie_of(job, cluster);
        job->is_by_command = !job->batch_job || !job->is_other;
        job->is_other = tie == TIE_EXCLUDED || (tie == TIE_NONE && job->is_other);
        job->may_be_other = tie == TIE_NONE && !job->is_other;
        spare -= tie == TIE_MARK;
        untied += job->may_be_other;
    }
    for (struct placement *job = jobs; job < jobs + count; job++) {
        if (!job->job->plugin || !job->may_be_other)
            continue;
        job->is_other = home ? spare <= 0 : info->command.wrapper && !job->batch_job;
        job->may_be_other =
            !job->is_other && (home ? untied > spare : info->command.wrapper || untied > 1);
    }
}

void ownership_judge(struct placement *jobs, size_t count, const struct cluster *cluster)
{
    if (cluster->info->batch_job)
        judge_by_batch_job(jobs, count, cluster);
    else
        for (struct placement *job = jobs; job < jobs + count; job++)
            job->is_other = job->may_be_other = false;
    if (cluster->info->command.node)
        judge_by_command(jobs, count, cluster);
}
