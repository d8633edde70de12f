/* Sums up a run. */
#include "summary/summary.h"

#include <stdlib.h>

#include "model/activity.h"
#include "placement/threading.h"
#include "remedy/grounds.h"
#include "util/alloc.h"

static char *libraries_of(const struct process *process)
{
    struct buffer text = { 0 };
    for (const char *const *path = process->program->libraries; *path; path++)
        buffer_append(&text, " ", "%s", *path);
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
    job->has_mpi = rank->has_mpi && !job->is_tasks;
    job->not_sampled = placement_not_sampled(placement, cluster);
}

static struct job_summary *job_summary_of(struct summary *summary, const struct job *of)
{
    AUTO_FREE char *key = job_key(of);
    struct job_summary *job = map_get(&summary->job_by_key, key);
    if (!job) {
        job = *ARRAY_PUSH(summary->jobs, summary->job_count) = alloc_zeroed(1, sizeof *job);
        job->id = alloc_string(of->id);
        map_set(&summary->job_by_key, key, job);
    }
    return job;
}

/* The ranks of an interval come in order, so `at` keeps the place from one to the next. */
static struct rank_summary *rank_summary_of(struct job_summary *job, long number, size_t *at)
{
    while (*at < job->rank_count && job->ranks[*at].number < number)
        ++*at;
    if (*at == job->rank_count || job->ranks[*at].number != number) {
        (void)ARRAY_PUSH(job->ranks, job->rank_count);
        memmove(&job->ranks[*at + 1], &job->ranks[*at],
                (job->rank_count - 1 - *at) * sizeof *job->ranks);
        job->ranks[*at] = (struct rank_summary){ .number = number };
    }
    return &job->ranks[*at];
}

static void add_figures(struct summary *summary, enum figure_scope scope,
                        struct figure_target target)
{
    const double seconds = (double)target.node->sample.interval_ms / 1000;
    EACH_FIGURE (figure, scope, IN_SUMMARY) {
        const double value = figure_value(figure, target);
        if (isnan(value))
            continue;
        summary->figures[figure - figures].sum +=
            figure->unit == UNIT_BYTES_PER_SECOND ? value * seconds : value;
        summary->figures[figure - figures].count++;
    }
}

static void add_rank(struct summary *summary, struct rank_summary *own, const struct node *node,
                     const struct rank *rank, struct stretch *now)
{
    own->node = node->name;
    own->cpu += rank->run;
    own->intervals++;
    own->peak = fmax(own->peak, (double)rank->process->peak);
    const struct account time = activity_last_account(node, rank, false);
    account_add(&own->account, (float)node->sample.interval_ms / 1e5F, &time);
    if (activity_recent(rank)->ms > 0) {
        sample_counts_add(&own->samples, 1, &process_details(rank->process)->last_counts);
        sample_counts_add(&now->samples, 1, &process_details(rank->process)->last_counts);
    }
    add_figures(summary, OF_RANK, (struct figure_target){ node, .rank = rank });
}

/* Returns whether any of its ranks was measured. */
static bool add_job(struct summary *summary, const struct analysis *analysis, size_t index,
                    struct stretch *now)
{
    const struct cluster *cluster = analysis->cluster;
    const struct placement *placement = &analysis->placements.jobs[index];
    const struct job_account *account = &analysis->accounts.jobs[index];
    struct job_summary *job = job_summary_of(summary, placement->job);
    const bool works = placement_rank(cluster, placement->ranks[0])->process->has_worked;
    /* A job is described as it was with most ranks, but tasks that work beat idle ones. */
    if (works != job->has_worked && placement->job->is_tasks
            ? works
            : placement->rank_count >= job->max_ranks)
        describe_job(job, placement, cluster);
    job->has_worked = job->has_worked || works;
    run_account_add(&summary->account, &job->losses, account, (double)cluster->interval_ms / 1000);
    if (account->is_still && account->survey.quiet_ms > summary->still_ms)
        summary->still_ms = account->survey.quiet_ms;
    job->most_working = fmax(job->most_working, grounds_working_cpus(placement, cluster));
    bool any = false;
    for (size_t i = 0, at = 0; i < placement->rank_count; i++) {
        const struct node *node = &cluster->nodes[placement->ranks[i].node];
        const struct rank *rank = placement_rank(cluster, placement->ranks[i]);
        if (isnan(rank->run) || !node_has_figures(node))
            continue;
        add_rank(summary, rank_summary_of(job, rank->number, &at), node, rank, now);
        any = true;
    }
    return any;
}

static void add_memory(struct summary *summary, struct job_memory memory, struct stretch *now)
{
    now->memory = fmax(now->memory, memory.used);
    summary->most_used = fmax(summary->most_used, memory.used);
    if (memory.used > 0 && memory.used >= 0.9 * summary->most_used) {
        summary->last_growth = memory.growth;
        summary->last_full = now->end;
    }
}

static void add_node_figures(struct summary *summary, const struct members *members,
                             struct stretch *now)
{
    const struct node *node = members->node;
    device_set devices = 0;
    bool has_rank = false;
    for (size_t i = 0; i < members->count; i++) {
        const struct rank *rank = members_rank_of(members, members->items[i]);
        devices |= rank ? rank->uses : 0;
        has_rank = has_rank || rank;
    }
    for (size_t gpu = 0; gpu < node->machine.devices.gpu_count; gpu++) {
        if (devices >> gpu & 1 && !isnan(node->machine.devices.items[gpu].busy)) {
            now->gpu_busy += node->machine.devices.items[gpu].busy;
            now->gpus++;
        }
    }
    if (has_rank)
        add_figures(summary, OF_NODE, (struct figure_target){ .node = node });
}

static bool has_old_rank(const struct members *members)
{
    enum { CONNECT_MS = 3000 };
    const int64_t young =
        (2 * (int64_t)members->cluster->interval_ms + CONNECT_MS) * TICKS_PER_SECOND / 1000;
    for (size_t i = 0; i < members->count; i++)
        if (members_rank_of(members, members->items[i]) &&
            members->node->sample.uptime - members->items[i]->start > young)
            return true;
    return false;
}

/* A node that is out of sight is still allocated. */
static void add_node(struct summary *summary, const struct analysis *analysis, size_t index,
                     struct stretch *now)
{
    const struct node *node = &analysis->cluster->nodes[index];
    if (node->same_as)
        return;
    if (node_has_figures(node)) {
        AUTO_CLEAR(members_clear)
        struct members members = members_on(analysis->cluster, &analysis->placements, index);
        now->used += core_use_add(&summary->cores, &members);
        now->measured += summary->cores.nodes[index].allocated;
        add_memory(summary, memory_peak_add(&summary->memory, &members), now);
        add_node_figures(summary, &members, now);
        if (!summary->whole.intervals && has_old_rank(&members))
            summary->missed_start = true;
    }
    now->allocated += summary->cores.nodes ? summary->cores.nodes[index].allocated : 0;
}

void stretch_add(struct stretch *sum, const struct stretch *more)
{
    sum->end = more->end;
    sum->intervals += more->intervals;
    sum->used += more->used;
    sum->gpu_busy += more->gpu_busy;
    sum->gpus += more->gpus;
    sum->allocated += more->allocated;
    sum->measured += more->measured;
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

/* The engine tells of a kill whoever's job it has hit. */
static void add_episodes(struct summary *summary, const struct episodes *episodes)
{
    for (; summary->episodes_seen < episodes->count; summary->episodes_seen++) {
        const struct episode *episode = episodes->items[summary->episodes_seen];
        if (!episode->job_key || map_get(&summary->job_by_key, episode->job_key))
            *ARRAY_PUSH(summary->episodes, summary->episode_count) = episode;
    }
}

void summary_add(struct summary *summary, const struct analysis *analysis)
{
    const struct cluster *cluster = analysis->cluster;
    struct stretch now = { .end = cluster->now, .intervals = 1 };
    bool any = false;
    summary->still_ms = 0;
    for (size_t j = 0; j < analysis->placements.job_count; j++)
        if (!analysis->placements.jobs[j].is_other && add_job(summary, analysis, j, &now))
            any = true;
    for (size_t i = 0; i < cluster->count; i++)
        add_node(summary, analysis, i, &now);
    if (any && !summary->whole.intervals)
        summary->began =
            cluster->now > cluster->interval_ms ? cluster->now - cluster->interval_ms : 0;
    if (any)
        stretch_add(&summary->whole, &now);
    summary->end = now.end;
    add_to_timeline(summary, &now);
    phases_add(&summary->phases, analysis);
    coverage_add(&summary->coverage, cluster, &analysis->placements);
    add_episodes(summary, &analysis->episodes);
}

void summary_finish(struct summary *summary, const struct analysis *analysis)
{
    const struct command_end *end = &analysis->cluster->command_end;
    phases_finish(&summary->phases, end->is_known ? end->ms : summary->whole.end,
                  analysis->cluster->interval_ms);
    coverage_finish(&summary->coverage, analysis->cluster);
    memory_peak_finish(&summary->memory, analysis->cluster,
                       *summary->coverage.gaps[GAP_START].text);
}

static void free_job(void *value)
{
    struct job_summary *job = value;
    forget_description(job);
    free(job->id);
    free(job->ranks);
    free(job);
}

void summary_clear(struct summary *summary)
{
    map_clear(&summary->job_by_key, free_job);
    free(summary->jobs);
    free(summary->episodes);
    free(summary->findings);
    finding_release(summary->rest.worst);
    verdict_clear(&summary->verdict);
    coverage_clear(&summary->coverage);
    core_use_clear(&summary->cores);
    memory_peak_clear(&summary->memory);
}

double summary_run_seconds(const struct summary *summary, const struct cluster *cluster)
{
    if (cluster->command_end.is_known)
        return (double)cluster->command_end.ms / 1000;
    return (double)(cluster->info->command.node ? summary->end
                                                : summary->whole.end - summary->began) /
           1000;
}

double summary_cores_allocated(const struct summary *summary, const struct cluster *cluster)
{
    if (!*summary->coverage.gaps[GAP_NODES].text || !summary->cores.nodes)
        return summary->whole.allocated / summary->whole.intervals;
    double sum = 0;
    for (size_t i = 0; i < cluster->count; i++)
        if (!cluster->nodes[i].same_as)
            sum += summary->cores.nodes[i].allocated ? summary->cores.nodes[i].allocated : NAN;
    return sum;
}

double summary_cores_used(const struct summary *summary)
{
    const struct stretch *whole = &summary->whole;
    if (*summary->coverage.gaps[GAP_NODES].text)
        return NAN;
    return whole->used / whole->measured * whole->allocated / whole->intervals;
}

double summary_figure(const struct summary *summary, const struct figure *figure)
{
    const double sum = summary->figures[figure - figures].sum,
                 count = summary->figures[figure - figures].count;
    if (figure->unit != UNIT_BYTES_PER_SECOND)
        return sum / count;
    return count > 0 && !*summary->coverage.gaps[GAP_NODES].text ? sum : NAN;
}

enum figure_unit summary_unit(const struct figure *figure)
{
    return figure->unit == UNIT_BYTES_PER_SECOND ? UNIT_BYTES : figure->unit;
}

bool summary_saw_whole_run(const struct summary *summary, const struct cluster *cluster)
{
    if (cluster->info->command.node)
        return !summary->missed_end &&
               (cluster->command_end.is_known || !cluster->info->command.wrapper);
    return summary->whole.intervals && !summary->missed_start &&
           (summary->whole.end < summary->end || cluster->batch_job_ended);
}

/* The first seconds of any program are growth. */
bool summary_ended_growing(const struct summary *summary)
{
    enum { MIN_MS = 15000 };
    const double ms = (double)(summary->whole.end - summary->began);
    return ms >= MIN_MS && summary->last_growth * ms / 1000 >= summary->most_used / 2 &&
           summary->last_growth > 0 && (double)(summary->whole.end - summary->last_full) <= ms / 5;
}

bool summary_shows(const struct summary *summary, const struct job_summary *job)
{
    return !job->is_tasks || job->has_worked || summary->job_count == 1;
}

struct job_shares summary_job_shares(const struct job_summary *job, long *busiest)
{
    struct job_shares shares = { .lacks_some = job->is_tasks };
    *busiest = 0;
    for (size_t i = 0; i < job->rank_count; i++) {
        const float highest = shares.highest;
        if (job->ranks[i].samples.ms > 0)
            job_shares_add(&shares, &job->ranks[i].samples);
        *busiest = shares.highest > highest ? job->ranks[i].number : *busiest;
    }
    shares.lacks_some = shares.lacks_some || (size_t)shares.rank_count < job->max_ranks;
    return shares;
}

const struct job_summary *summary_main_job(const struct summary *summary)
{
    const struct job_summary *busiest = NULL;
    double most = -1;
    for (size_t j = 0; j < summary->job_count; j++) {
        double cpu = 0;
        for (size_t i = 0; i < summary->jobs[j]->rank_count; i++)
            cpu += summary->jobs[j]->ranks[i].cpu;
        busiest = cpu > most ? summary->jobs[j] : busiest;
        most = fmax(most, cpu);
    }
    return busiest;
}
