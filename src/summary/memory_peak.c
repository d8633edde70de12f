/* The peak of all the memory that a run held at once.
 *
 * Samples miss what happens between them, so two records of the kernel's bound it from above:
 *
 *   - the peak of the batch job's cgroup, which has everything, and cached files too;
 *   - each process's own peak. That is lost when the process ends, but `run` is told the highest of
 *     all those below its command, and so knows whether it has missed one. */
#include "summary/memory_peak.h"

#include "model/batch.h"
#include "util/alloc.h"

#define LAST_GROWTH                                                                                \
    1.25 /* by which a process may outgrow its last sample, as all are then taken to */

enum { SHARED_NOISE = 16 << 20, FRESH_JOB_SECONDS = 5 };

static bool is_of_batch_job(const struct session_info *info, const char *cgroup)
{
    return info->batch_job &&
           batch_owns_cgroup(strchr(cgroup, ':') ? strchr(cgroup, ':') : "", info);
}

/* Of the outermost cgroup of the batch job that has one, or 0. */
static double job_reading(const struct session_info *info, const struct node *node,
                          const char *name)
{
    const struct reading *outermost = NULL;
    EACH_ITEM (struct reading, at, node->sample.readings.items, node->sample.readings.count)
        if (strcmp(at->name, name) == 0 && is_of_batch_job(info, at->instance) &&
            (!outermost || strlen(at->instance) < strlen(outermost->instance)))
            outermost = at;
    return outermost ? outermost->value : 0;
}

static void add_job_cgroup(struct node_memory *own, const struct session_info *info,
                           const struct node *node)
{
    own->job_peak = fmax(own->job_peak, job_reading(info, node, "job_peak"));
    own->job_cache = fmax(own->job_cache, job_reading(info, node, "job_cache") -
                                              job_reading(info, node, "job_shared"));
    if (!own->first_job_peak)
        own->first_job_peak = own->job_peak;
}

/* Files in /dev/shm are in no process's size. Others' count too, which errs on the safe side. */
static double shared_growth(const struct session_info *info, const struct node *node)
{
    const struct reading *shared = readings_find(&node->sample.readings, "shared_kib", "");
    return shared && command_is_on(info, node)
               ? fmax(shared->value * 1024 - (double)info->command.shared, 0)
               : 0;
}

/* Steps have limits of their own, so the batch job's is the outermost of its cgroups. */
static const struct memory_limit *limit_of(const struct members *members)
{
    const struct memory_limits *limits = &members->node->sample.limits;
    const struct process *process = members->items[0];
    const struct memory_limit *outermost = NULL;
    EACH_ITEM (struct memory_limit, at, limits->items, limits->count)
        if (at->cgroup && is_of_batch_job(members->cluster->info, at->cgroup) &&
            (!outermost || strlen(at->cgroup) < strlen(outermost->cgroup)))
            outermost = at;
    return outermost ? outermost : memory_limits_tightest(limits, process);
}

/* A child's last moments also come as time of ended children, once it has gone. */
static void look_for_unseen(struct memory_peak *memory, struct node_memory *own,
                            const struct members *members)
{
    const struct session_info *info = members->cluster->info;
    unsigned by_samples[4] = { 0 };
    double ended = 0;
    EACH_POINTER (struct process, process, members->items, members->count) {
        by_samples[process->samples < 3 ? process->samples : 3]++;
        ended += process->ended_children;
        memory->has_strays = memory->has_strays || !command_is_above(info, members->node, process);
        memory->has_several =
            memory->has_several || process->pid != info->command.pid || process->program->is_shell;
    }
    if (ended >= MIN_BUSY_PERCENT &&
        (own->old_members <= by_samples[3] || own->new_members > by_samples[2]))
        memory->has_brief_children = true;
    own->new_members = by_samples[1];
    own->old_members = by_samples[2] + by_samples[3];
}

struct job_memory memory_peak_add(struct memory_peak *memory, const struct members *members)
{
    const struct cluster *cluster = members->cluster;
    if (!memory->nodes)
        memory->nodes = alloc_zeroed(cluster->count, sizeof *memory->nodes);
    struct node_memory *own = &memory->nodes[members->node - cluster->nodes];
    add_job_cgroup(own, cluster->info, members->node);
    look_for_unseen(memory, own, members);
    if (!members->count)
        return (struct job_memory){ 0 };
    const struct memory_limit *limit = limit_of(members);
    const double shared = shared_growth(cluster->info, members->node);
    if (command_is_on(cluster->info, members->node)) {
        memory->shared = fmax(memory->shared, shared);
        memory->shared_held = fmax(memory->shared_held, fmin(shared, memory->last_shared));
        memory->last_shared = shared;
    }
    struct job_memory now = { shared, shared,
                              limit && cluster->info->knows_limits ? limit->bytes : NAN, 0,
                              !limit || !limit->cgroup };
    EACH_POINTER (struct process, process, members->items, members->count) {
        now.used += fmax((double)process->rss, 0);
        now.peak += fmax((double)process->peak, 0);
        now.growth += isnan(process->growth) ? 0 : process->growth;
        own->largest = fmax(own->largest, (double)process->peak);
    }
    own->peaks = fmax(own->peaks, now.peak);
    if (now.growth < now.used / MAX_DOUBLING_SECONDS)
        now.growth = 0;
    /* A container's cgroup, unlike the batch job's, also has what is not the command's. */
    if (!now.is_of_node &&
        (!cluster->info->command.node || is_of_batch_job(cluster->info, limit->cgroup))) {
        now.used = limit->used;
        now.peak = fmax(limit->peak, fmin(own->largest, limit->bytes));
        now.growth = memory_limit_growth(limit);
    }
    own->seen = fmax(own->seen, now.peak);
    own->limit = now.limit;
    own->is_of_node = now.is_of_node;
    own->has_members = true;
    return now;
}

/* What the processes on the command's node held at most; or NAN, with the reason. */
static double bound_by_processes(const struct memory_peak *memory, const struct node_memory *own,
                                 const struct cluster *cluster, const struct node *node,
                                 const char **why_not)
{
    const struct command_end *end = &cluster->command_end;
    /* The command was a copy of ranktop until its exec, so a peak as small as that says nothing. */
    const double largest = end->largest > end->watcher ? (double)end->largest : 0;
    if (!end->is_known)
        *why_not = "a peak between two samples cannot be ruled out";
    else if (memory->has_strays || !command_is_on(cluster->info, node))
        *why_not = "the kernel keeps no peak for the job, and a brief one cannot be ruled out";
    else if (!node->link.probe || strcmp(node->link.probe, "native") != 0)
        *why_not = "the shell probe does not read peaks";
    else if (memory->has_brief_children || largest > LAST_GROWTH * own->largest)
        *why_not = "some process ended before its peak was seen";
    else if (fmax(memory->shared, shared_growth(cluster->info, node)) - memory->shared_held >
             fmax(own->peaks / 10, SHARED_NOISE))
        *why_not = "shared memory came and went too quickly to see its peak";
    if (*why_not)
        return NAN;
    const double peaks = fmax(own->peaks, own->largest + shared_growth(cluster->info, node));
    return largest <= own->largest ? peaks : peaks * largest / own->largest;
}

static void finish_node(struct memory_peak *memory, const struct cluster *cluster,
                        const struct node *node)
{
    const struct session_info *info = cluster->info;
    struct node_memory *own = &memory->nodes[node - cluster->nodes];
    const char *why_not = NULL;
    add_job_cgroup(own, info, node);
    const double bound = bound_by_processes(memory, own, cluster, node, &why_not);
    const bool has_last_sample =
        cluster->command_end.is_known && node->link.state == NODE_UP && !node->sample.interval_ms;
    const bool has_job_peak = own->job_peak > 0 && has_last_sample;
    /* An earlier command of the job script may have set the cgroup's peak. */
    const bool is_own_peak = has_job_peak && (own->job_peak > own->first_job_peak ||
                                              info->details.elapsed <= FRESH_JOB_SECONDS);
    double peak = own->seen;
    if (command_is_on(info, node) && cluster->command_end.largest > cluster->command_end.watcher)
        peak = fmax(peak, (double)cluster->command_end.largest);
    if (!why_not)
        peak = has_job_peak ? fmin(bound, own->job_peak) : bound;
    else if (is_own_peak)
        peak = fmin(fmax(peak, own->job_peak - own->job_cache), own->job_peak);
    /* The job may have replaced the user's earlier files in /dev/shm, which shows as no growth. */
    const double need =
        has_job_peak ? own->job_peak
                     : bound + (double)(cluster->command_end.watcher + info->command.own_shared);
    if (isnan(need))
        memory->why_unknown = why_not;
    if (need > memory->need) {
        memory->need = need;
        memory->neediest =
            (struct job_memory){ .limit = own->limit, .is_of_node = own->is_of_node };
    }
    if (!own->is_of_node)
        memory->least_limit = fmin(memory->least_limit, own->limit);
    memory->is_whole = memory->is_whole && (!why_not || is_own_peak);
    if (peak > 0 &&
        (!memory->fullest.peak ||
         job_memory_is_fuller(peak, own->limit, memory->fullest.peak, memory->fullest.limit)))
        memory->fullest =
            (struct job_memory){ .peak = peak, .limit = own->limit, .is_of_node = own->is_of_node };
}

void memory_peak_finish(struct memory_peak *memory, const struct cluster *cluster, bool began_late)
{
    /* Whatever ended before the watching began was not seen, unless the command was all there is.
     */
    memory->has_brief_children = memory->has_brief_children || (began_late && memory->has_several);
    memory->is_whole = true;
    memory->least_limit = NAN;
    for (size_t i = 0; memory->nodes && i < cluster->count; i++)
        if (memory->nodes[i].has_members)
            finish_node(memory, cluster, &cluster->nodes[i]);
    if (!memory->need && !memory->why_unknown)
        memory->why_unknown = "no process of the job was measured";
    if (memory->why_unknown)
        memory->need = NAN;
}

void memory_peak_clear(struct memory_peak *memory)
{
    free(memory->nodes);
}
