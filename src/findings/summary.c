/* Sums up a run. */
#include "findings/summary.h"

#include <stdlib.h>

#include "model/activity.h"
#include "model/batch.h"
#include "placement/threading.h"
#include "util/alloc.h"

enum { EARLIER_MS = 1000 };   /* a process this much older than the command is not of it */
enum { MAX_RANKS = 1 << 22 }; /* ranks are kept in an array by number; higher ones are left out */

/* What our ranks have of one node in an interval. */
struct node_use {
    const struct rank *rank; /* any of them; NULL if there is none */
    device_set devices;
    double used, wanted;  /* cores' worth of time */
    hwloc_bitmap_t bound; /* the masks that are narrower than the machine */
};

static bool is_ours(const struct cluster *cluster, const struct placement *placement)
{
    const struct session_info *info = cluster->info;
    const struct node *node = &cluster->nodes[placement->ranks[0].node];
    const struct process *process = placement_rank(cluster, placement->ranks[0])->process;
    const int64_t age_ms = (node->uptime - process->start) * (1000 / TICKS_PER_SECOND);
    return !placement->is_other &&
           (!info->command.node || placement->job->is_tasks ||
            age_ms <= node->sampled + info->start - info->command.start + EARLIER_MS);
}

static char *libraries_of(const struct process *process)
{
    struct buffer text = { 0 };
    for (const char *const *path = process->program->libraries; *path; path++)
        buffer_printf(&text, "%s%s", text.len ? " " : "", *path);
    return buffer_take(&text);
}

static void forget_description(struct job_summary *job)
{
    free(job->line);
    free(job->verdict);
    free(job->libraries);
    free(job->settings);
}

static void describe_job(struct job_summary *job, const struct placement *placement,
                         const struct cluster *cluster)
{
    const struct rank *rank = placement_rank(cluster, placement->ranks[0]);
    forget_description(job);
    job->max_ranks = placement->rank_count;
    job->line = placement_line(placement);
    job->verdict = alloc_string(placement->verdict);
    job->libraries = libraries_of(rank->process);
    job->settings = threading_settings_text(rank);
    job->command = text_label("%s", rank->process->program->command);
    job->launcher = text_label("%s", job_title(placement->job));
    job->binding = binding_name(placement->width.binding);
    job->level = placement->level == LEVEL_NONE ? NULL : level_names[placement->level].id;
    job->policies = placement->policies;
    job->is_tasks = placement->job->is_tasks;
    job->not_sampled = placement_not_sampled(placement, cluster);
}

static struct job_summary *job_named(struct summary *summary, const char *id)
{
    struct job_summary *job = map_get(&summary->job_by_id, id);
    if (!job) {
        job = *ARRAY_PUSH(summary->jobs, summary->job_count) = alloc_zeroed(1, sizeof *job);
        job->id = alloc_string(id);
        map_set(&summary->job_by_id, id, job);
    }
    return job;
}

static void add_rank(struct job_summary *job, const struct node *node, const struct rank *rank,
                     struct stretch *now)
{
    while (job->rank_count <= (size_t)rank->number)
        (void)ARRAY_PUSH(job->ranks, job->rank_count);
    struct rank_summary *own = &job->ranks[rank->number];
    own->node = node->name;
    own->cpu += rank->run;
    own->intervals++;
    own->peak = fmax(own->peak, (double)rank->process->peak);
    if (activity_recent(rank)->ms > 0) {
        sample_counts_add(&own->samples, 1, &rank->process->sampled->last);
        sample_counts_add(&now->samples, 1, &rank->process->sampled->last);
    }
}

static void add_use(struct node_use *use, const struct node *node, const struct rank *rank)
{
    if (!use->rank)
        use->bound = cpus_create();
    use->rank = rank;
    use->devices |= rank->uses;
    use->used += rank->run / 100;
    use->wanted += fmax(fmax(rank->busy_threads, rank->run / 100), !rank->job->is_tasks);
    if (!hwloc_bitmap_isequal(rank->cpus, node->topo->pus))
        hwloc_bitmap_or(use->bound, use->bound, rank->cpus);
}

static void add_memory(struct summary *summary, struct job_memory memory, struct stretch *now)
{
    now->memory = fmax(now->memory, memory.used);
    if (memory.peak > 0 && job_memory_is_fuller(memory.peak, memory.limit, summary->memory.peak,
                                                summary->memory.limit))
        summary->memory = memory;
    if (memory.used >= 0.9 * summary->memory.used) {
        summary->last_growth = memory.growth;
        summary->last_full = now->end;
    }
}

static void add_job(struct summary *summary, const struct cluster *cluster,
                    const struct placement *placement, struct node_use *uses, struct stretch *now)
{
    struct job_summary *job = job_named(summary, placement->job->id);
    const bool works = placement_rank(cluster, placement->ranks[0])->process->has_worked;
    /* It is described as it was with most ranks, but tasks that work beat idle ones. */
    if (works != job->has_worked && placement->job->is_tasks
            ? works
            : placement->rank_count >= job->max_ranks)
        describe_job(job, placement, cluster);
    job->has_worked = job->has_worked || works;
    add_memory(summary, job_memory_of(placement, cluster), now);
    for (const struct rank_ref *ref = placement->ranks;
         ref < placement->ranks + placement->rank_count; ref++) {
        const struct node *node = &cluster->nodes[ref->node];
        const struct rank *rank = placement_rank(cluster, *ref);
        if (isnan(rank->run) || node->state != NODE_UP || ref->number >= MAX_RANKS)
            continue;
        add_rank(job, node, rank, now);
        add_use(&uses[ref->node], node, rank);
        if (!isnan(rank->read + rank->written)) {
            summary->read += (double)rank->read * (double)node->interval_ms / 1000;
            summary->written += (double)rank->written * (double)node->interval_ms / 1000;
            summary->knows_io = true;
        }
    }
}

static int count_cores(const struct topo *topo, hwloc_const_bitmap_t cpus)
{
    LOCAL_BITMAP(cores);
    topo_cores_of(topo, cpus, cores);
    return hwloc_bitmap_weight(cores);
}

/* Its cpuset; else what the scheduler counts; else the whole node. */
static double cores_allocated(const struct analysis *analysis, const struct node *node,
                              const struct node_use *use)
{
    const struct topo *topo = node->topo;
    const struct rank *rank = use->rank;
    if (rank && confining_cpuset(topo, rank))
        return count_cores(topo, rank_cpuset(rank));
    if (!analysis->cluster->info->scheduler)
        return topo->core_count;
    const double slots =
        batch_cores(analysis->cluster->info, (size_t)(node - analysis->cluster->nodes), topo);
    const double taken = rank ? fmax(count_cores(topo, use->bound), round(use->used)) : 0;
    return fmin(fmax(slots, taken), topo->core_count);
}

static void add_nodes(struct summary *summary, const struct analysis *analysis,
                      const struct node_use *uses, struct stretch *now)
{
    const struct cluster *cluster = analysis->cluster;
    double wanted = 0;
    for (size_t i = 0; i < cluster->count; i++) {
        const struct node *node = &cluster->nodes[i];
        const double cores = node->state == NODE_UP && !node->same_as
                                 ? cores_allocated(analysis, node, &uses[i])
                                 : 0;
        now->allocated += cores;
        now->used += fmin(uses[i].used, cores);
        wanted += uses[i].wanted;
        for (size_t gpu = 0; gpu < node->devices.gpu_count; gpu++) {
            if (uses[i].devices >> gpu & 1 && !isnan(node->devices.items[gpu].busy)) {
                now->gpu_busy += node->devices.items[gpu].busy;
                now->gpus++;
            }
        }
        if (uses[i].rank && !isnan(node_clock(node))) {
            summary->clock += node_clock(node);
            summary->clock_count++;
        }
    }
    summary->wanted[summary->whole.intervals % SUSTAINED_INTERVALS] = wanted;
    for (size_t i = 0; i < SUSTAINED_INTERVALS && i <= summary->whole.intervals; i++)
        wanted = fmin(wanted, summary->wanted[i]);
    summary->most_wanted = fmax(summary->most_wanted, wanted);
}

void stretch_add(struct stretch *sum, const struct stretch *more)
{
    sum->end = more->end;
    sum->intervals += more->intervals;
    sum->used += more->used;
    sum->gpu_busy += more->gpu_busy;
    sum->gpus += more->gpus;
    sum->allocated += more->allocated;
    sum->memory = fmax(sum->memory, more->memory);
    sample_counts_add(&sum->samples, 1, &more->samples);
}

static void add_to_timeline(struct summary *summary, const struct stretch *now)
{
    struct stretch *timeline = summary->timeline;
    if (summary->stretch_count &&
        timeline[summary->stretch_count - 1].intervals < 1U << summary->halvings) {
        stretch_add(&timeline[summary->stretch_count - 1], now);
        return;
    }
    if (summary->stretch_count == MAX_STRETCHES) {
        summary->stretch_count /= 2;
        summary->halvings++;
        for (size_t i = 0; i < summary->stretch_count; i++) {
            timeline[i] = timeline[2 * i];
            stretch_add(&timeline[i], &timeline[2 * i + 1]);
        }
    }
    timeline[summary->stretch_count++] = *now;
}

/* A finding that comes back goes on. */
static void add_finding(struct summary *summary, const struct finding *finding,
                        const struct analysis *analysis)
{
    const struct finding_span *span = timeline_span(&analysis->timeline, finding);
    struct episode *episode = map_get(&summary->episode_by_key, finding->key);
    if (!episode) {
        episode = *ARRAY_PUSH(summary->episodes, summary->episode_count) =
            alloc_zeroed(1, sizeof *episode);
        *episode =
            (struct episode){ finding->check,
                              finding->severity,
                              alloc_string(finding->job ? finding->job->id : NULL),
                              finding->ranks.count ? number_list_text(&finding->ranks) : NULL,
                              alloc_string(finding->message),
                              alloc_string(finding->fix),
                              .value = finding->value,
                              .remedy = remedy_copy(&finding->remedy),
                              .first = span->first };
        index_list_add_all(&episode->nodes, &finding->nodes);
        map_set(&summary->episode_by_key, finding->key, episode);
    }
    episode->last = span->last;
}

static void note_beginning(struct summary *summary, const struct cluster *cluster,
                           const struct node_use *uses)
{
    enum { CONNECT_MS = 3000 };
    const int64_t young =
        (2 * (int64_t)cluster->interval_ms + CONNECT_MS) * TICKS_PER_SECOND / 1000;
    summary->began = cluster->now > cluster->interval_ms ? cluster->now - cluster->interval_ms : 0;
    for (size_t i = 0; i < cluster->count; i++)
        if (uses[i].rank && cluster->nodes[i].uptime - uses[i].rank->process->start > young)
            summary->missed_start = true;
}

void summary_add(struct summary *summary, const struct analysis *analysis)
{
    const struct cluster *cluster = analysis->cluster;
    struct node_use *uses = alloc_zeroed(cluster->count, sizeof *uses);
    struct stretch now = { .end = cluster->now, .intervals = 1 };
    bool any = false;
    for (size_t j = 0; j < analysis->placements.job_count; j++)
        if (is_ours(cluster, &analysis->placements.jobs[j]))
            add_job(summary, cluster, &analysis->placements.jobs[j], uses, &now);
    for (size_t i = 0; i < cluster->count; i++)
        any = any || uses[i].rank;
    if (any) {
        add_nodes(summary, analysis, uses, &now);
        if (!summary->whole.intervals)
            note_beginning(summary, cluster, uses);
        stretch_add(&summary->whole, &now);
    }
    summary->end = now.end;
    add_to_timeline(summary, &now);
    for (size_t f = 0; f < analysis->engine.findings.count; f++)
        add_finding(summary, analysis->engine.findings.items[f], analysis);
    for (size_t i = 0; i < cluster->count; i++)
        hwloc_bitmap_free(uses[i].bound);
    free(uses);
}

static void free_job(void *value)
{
    struct job_summary *job = value;
    forget_description(job);
    free(job->id);
    free(job->ranks);
    free(job);
}

static void free_episode(void *value)
{
    struct episode *episode = value;
    free(episode->job);
    free(episode->ranks);
    free(episode->message);
    free(episode->fix);
    index_list_clear(&episode->nodes);
    remedy_clear(&episode->remedy);
    free(episode);
}

void summary_clear(struct summary *summary)
{
    map_clear(&summary->job_by_id, free_job);
    map_clear(&summary->episode_by_key, free_episode);
    free(summary->jobs);
    free(summary->episodes);
}

bool summary_saw_whole_run(const struct summary *summary, const struct cluster *cluster)
{
    if (cluster->info->command.node)
        return !summary->missed_end;
    return summary->whole.intervals && !summary->missed_start &&
           (summary->whole.end < summary->end || cluster->batch_job_ended);
}

/* The first seconds of any program are growth. */
bool summary_ended_growing(const struct summary *summary)
{
    enum { MIN_MS = 15000 };
    const double ms = (double)(summary->whole.end - summary->began);
    return ms >= MIN_MS && summary->last_growth * ms / 1000 >= summary->memory.peak / 2 &&
           summary->last_growth > 0 && (double)(summary->whole.end - summary->last_full) <= ms / 5;
}

bool summary_shows(const struct summary *summary, const struct job_summary *job)
{
    return !job->is_tasks || job->has_worked || summary->job_count == 1;
}

struct job_shares summary_job_shares(const struct job_summary *job, size_t *busiest)
{
    struct job_shares shares = { .lacks_some = job->is_tasks };
    *busiest = 0;
    for (size_t i = 0; i < job->rank_count; i++) {
        const float highest = shares.highest;
        if (job->ranks[i].samples.ms > 0)
            job_shares_add(&shares, &job->ranks[i].samples);
        *busiest = shares.highest > highest ? i : *busiest;
    }
    shares.lacks_some = shares.lacks_some || (size_t)shares.rank_count < job->max_ranks;
    return shares;
}
