/* What advice about a running job can rest on. */
#include "remedy/grounds.h"

#include "model/activity.h"

static struct label node_gap(const struct cluster *cluster, const struct node_part *part)
{
    const struct node *node = &cluster->nodes[part->node];
    const struct rank *ranks = placement_ranks(cluster, part);
    if (node->link.state != NODE_UP)
        return text_label("%s is out of sight", node->name);
    for (size_t i = 0; i < part->placement.count; i++)
        if (!node_has_figures(node) || isnan(ranks[i].run))
            return text_label("the job has not been measured on %s yet", node->name);
    return (struct label){ "" };
}

/* Where the launcher does not say how many ranks there are, any node may have more. */
static struct label gap_of(const struct placement *placement, const struct cluster *cluster)
{
    if (placement->size > (long)placement->rank_count)
        return text_label("only %zu of the %ld ranks are in sight", placement->rank_count,
                          placement->size);
    EACH_PART (part, placement) {
        const struct label gap = node_gap(cluster, part);
        if (*gap.text)
            return gap;
    }
    for (size_t i = 0; placement->size < 0 && !placement->job->is_tasks && i < cluster->count; i++)
        if (cluster->nodes[i].link.state != NODE_UP)
            return text_label("%s is out of sight", cluster->nodes[i].name);
    return (struct label){ "" };
}

/* A thread that works in bursts, or between waits for other ranks, needs a CPU of its own while it
 * does. One that spins for want of work does not. */
static double useful_threads(const struct node *node, const struct job *job, double *queued)
{
    double useful = 0;
    EACH_PROCESS (process, node) {
        const struct rank *rank = process->rank < 0 ? NULL : &node->ranks.items[process->rank];
        if (!rank || rank->job != job)
            continue;
        double threads = (process->ended_threads + process->ended_children) / 100;
        for (size_t t = 0; t < process->thread_count; t++)
            threads +=
                process->threads[t].run >= MIN_BUSY_PERCENT || thread_is_busy(&process->threads[t]);
        const float spinning = share_of(activity_recent(rank), CODE_OPENMP);
        useful += threads * (isnan(spinning) ? 1 : 1 - spinning / 100);
        *queued += isnan(process->wait) ? 0 : process->wait / 100;
    }
    return useful;
}

/* Threads that all get to run count one each, on whatever hardware threads. Where there are far too
 * many, the job has no more than its cores' worth. */
static double working_on(const struct cluster *cluster, const struct node_part *part)
{
    const struct node *node = &cluster->nodes[part->node];
    const struct rank *ranks = placement_ranks(cluster, part);
    LOCAL_BITMAP(cpus);
    double queued = 0, running = 0;
    const double useful = useful_threads(node, ranks->job, &queued);
    for (size_t i = 0; i < part->placement.count; i++) {
        hwloc_bitmap_or(cpus, cpus, ranks[i].cpus);
        running += isnan(ranks[i].run) ? 0 : ranks[i].run / 100;
    }
    if (queued <= running / 3)
        return fmin(useful, hwloc_bitmap_weight(cpus));
    return fmin(useful, fmin(running, topo_count_cores(node->machine.topo, cpus)));
}

double grounds_working_cpus(const struct placement *placement, const struct cluster *cluster)
{
    double working = 0;
    EACH_PART (part, placement)
        if (node_has_figures(&cluster->nodes[part->node]))
            working += working_on(cluster, part);
    return working;
}

/* Ranks that have a cgroup each, as in a container each, are not under one quota. */
static double quota_on(const struct cluster *cluster, const struct node_part *part)
{
    const struct readings *readings = &cluster->nodes[part->node].sample.readings;
    const struct rank *ranks = placement_ranks(cluster, part);
    double quota = INFINITY;
    EACH_ITEM (struct reading, at, readings->items, readings->count) {
        const struct reading *period = strcmp(at->name, "cpu_quota") == 0
                                           ? readings_find(readings, "cpu_period", at->instance)
                                           : NULL;
        bool holds_all = period && period->value > 0;
        for (size_t i = 0; holds_all && i < part->placement.count; i++)
            holds_all = cgroup_holds_any(at->instance, ranks[i].process->program->cgroups);
        if (holds_all)
            quota = fmin(quota, at->value / period->value);
    }
    return quota;
}

struct grounds grounds_of_job(const struct placement *placement, const struct cluster *cluster)
{
    double quota = 0;
    for (size_t s = 0; isfinite(quota) && s < placement->part_count; s++)
        quota += quota_on(cluster, &placement->parts[s]);
    return (struct grounds){ .gap = gap_of(placement, cluster),
                             .working = grounds_working_cpus(placement, cluster),
                             .quota = isfinite(quota) ? quota : 0 };
}
