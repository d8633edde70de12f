/* What `run` says of a job when it is over. */
#include "report/summary.h"

#include <stdlib.h>
#include <string.h>

#include "model/activity.h"
#include "model/batch.h"
#include "util/alloc.h"

/* A process this much older than the command is not of it. */
enum { EARLIER_MS = 1000, MAX_RANKS = 1 << 22, MAX_JOBS_SHOWN = 8, MAX_ALIKE_SHOWN = 3 };
enum { MIN_NAMED_IMBALANCE = 10 };

struct job_summary {
    char *line;
    size_t max_ranks;
    const char *not_sampled;
    struct sample_counts *ranks; /* by number */
    size_t rank_count;
};

/* A finding over the run, in the words that it first had. */
struct episode {
    const struct check *check;
    enum severity severity;
    char *message, *fix;
    int64_t first, last;
};

struct summary {
    FILE *out;
    int64_t lead_ms;
    struct job_summary **jobs;
    size_t job_count;
    struct episode **episodes;
    size_t episode_count;
    struct map job_by_id, episode_by_key;
    double used, allocated; /* cores, summed over the intervals in which ranks ran */
    unsigned intervals;
};

/* What our ranks have of one node in an interval. */
struct node_use {
    const struct rank *rank; /* any of them; NULL if there is none */
    double used;             /* cores' worth of time */
    hwloc_bitmap_t bound;    /* the masks that are narrower than the machine */
};

struct summary *summary_create(FILE *out, int64_t lead_ms)
{
    struct summary *summary = alloc_zeroed(1, sizeof *summary);
    summary->out = out;
    summary->lead_ms = lead_ms;
    return summary;
}

static bool is_ours(const struct summary *summary, const struct cluster *cluster,
                    const struct placement *placement)
{
    const struct node *node = &cluster->nodes[placement->ranks[0].node];
    const struct process *process = placement_rank(cluster, placement->ranks[0])->process;
    const int64_t age_ms = (node->uptime - process->start) * (1000 / TICKS_PER_SECOND);
    return !placement->is_other && age_ms <= node->sampled + summary->lead_ms + EARLIER_MS;
}

static struct job_summary *job_named(struct summary *summary, const char *id)
{
    struct job_summary *job = map_get(&summary->job_by_id, id);
    if (!job) {
        job = *ARRAY_PUSH(summary->jobs, summary->job_count) = alloc_zeroed(1, sizeof *job);
        map_set(&summary->job_by_id, id, job);
    }
    return job;
}

static void add_job(struct summary *summary, const struct analysis *analysis,
                    const struct placement *placement, struct node_use *shares)
{
    struct job_summary *job = job_named(summary, placement->job->id);
    if (placement->rank_count >= job->max_ranks) {
        job->max_ranks = placement->rank_count;
        free(job->line);
        job->line = placement_line(placement);
        job->not_sampled = placement_not_sampled(placement, analysis->cluster);
    }
    for (const struct rank_ref *ref = placement->ranks;
         ref < placement->ranks + placement->rank_count; ref++) {
        const struct node *node = &analysis->cluster->nodes[ref->node];
        const struct rank *rank = placement_rank(analysis->cluster, *ref);
        const float run = rank->run;
        if (isnan(run) || node->state != NODE_UP || ref->number >= MAX_RANKS)
            continue;
        while (job->rank_count <= (size_t)ref->number)
            (void)ARRAY_PUSH(job->ranks, job->rank_count);
        if (activity_recent(rank)->ms > 0)
            sample_counts_add(&job->ranks[ref->number], 1, &rank->process->sampled->rank_last);
        struct node_use *share = &shares[ref->node];
        if (!share->rank)
            share->bound = cpus_create();
        share->rank = rank;
        share->used += run / 100;
        if (!hwloc_bitmap_isequal(rank->cpus, node->topo->pus))
            hwloc_bitmap_or(share->bound, share->bound, rank->cpus);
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
                              const struct node_use *share)
{
    const struct topo *topo = node->topo;
    const struct rank *rank = share->rank;
    if (rank && rank->cpuset && !hwloc_bitmap_isincluded(topo->pus, rank->cpuset))
        return count_cores(topo, rank->cpuset);
    if (!analysis->cluster->info->scheduler)
        return topo->core_count;
    const double slots =
        batch_cores(analysis->cluster->info, (size_t)(node - analysis->cluster->nodes), topo);
    const double taken = rank ? fmax(count_cores(topo, share->bound), round(share->used)) : 0;
    return fmin(fmax(slots, taken), topo->core_count);
}

/* A finding that comes back goes on. */
static void add_finding(struct summary *summary, const struct finding *finding, int64_t now,
                        int64_t held_ms)
{
    struct episode *episode = map_get(&summary->episode_by_key, finding->key);
    if (!episode) {
        episode = *ARRAY_PUSH(summary->episodes, summary->episode_count) =
            alloc_zeroed(1, sizeof *episode);
        *episode =
            (struct episode){ finding->check, finding->severity, alloc_string(finding->message),
                              alloc_string(finding->fix), .first = now - held_ms };
        map_set(&summary->episode_by_key, finding->key, episode);
        if (finding->check->is_urgent)
            fprintf(summary->out, "ranktop: %s [%s]: %s\n", severity_names[finding->severity],
                    finding->id, finding->message);
    }
    episode->last = now;
}

void summary_add(struct summary *summary, const struct analysis *analysis)
{
    const struct cluster *cluster = analysis->cluster;
    struct node_use *shares = alloc_zeroed(cluster->count, sizeof *shares);
    bool any = false;
    for (size_t j = 0; j < analysis->placements.job_count; j++)
        if (is_ours(summary, cluster, &analysis->placements.jobs[j]))
            add_job(summary, analysis, &analysis->placements.jobs[j], shares);
    for (size_t i = 0; i < cluster->count; i++)
        if (shares[i].rank != NULL)
            any = true;
    for (size_t i = 0; any && i < cluster->count; i++) {
        const struct node *node = &cluster->nodes[i];
        const double cores = node->state == NODE_UP && !node->same_as
                                 ? cores_allocated(analysis, node, &shares[i])
                                 : 0;
        summary->allocated += cores;
        summary->used += fmin(shares[i].used, cores);
        hwloc_bitmap_free(shares[i].bound);
    }
    if (any)
        summary->intervals++;
    for (size_t f = 0; f < analysis->engine.findings.count; f++)
        add_finding(summary, analysis->engine.findings.items[f], cluster->now,
                    (int64_t)analysis->settings.hold * cluster->info->interval_ms);
    free(shares);
}

static void print_shares(const struct job_summary *job, bool says_why_not, FILE *out)
{
    struct job_shares shares = { 0 };
    size_t busiest = 0;
    for (size_t i = 0; i < job->rank_count; i++) {
        const float highest = shares.highest;
        if (job->ranks[i].ms > 0)
            job_shares_add(&shares, &job->ranks[i]);
        busiest = shares.highest > highest ? i : busiest;
    }
    shares.lacks_some = shares.lacks_some || (size_t)shares.rank_count < job->max_ranks;
    const struct label text = job_shares_text(&shares);
    if (*text.text)
        fprintf(out, "  CPU time: %s%s\n", text.text,
                job_shares_imbalance(&shares) >= MIN_NAMED_IMBALANCE
                    ? text_label(", rank %zu works most", busiest).text
                    : "");
    else if (job->not_sampled && says_why_not)
        fprintf(out, "  time in MPI is unknown: %s\n", job->not_sampled);
}

static void print_episode(const struct episode *episode, FILE *out)
{
    fprintf(out, "  %s [%s] from %s to %s: %s\n    fix: %s\n", severity_names[episode->severity],
            episode->check->id, text_duration((double)episode->first / 1000).text,
            text_duration((double)episode->last / 1000).text, episode->message, episode->fix);
}

static bool is_first_of_its_check(const struct summary *summary, size_t index)
{
    for (size_t i = index; i-- > 0;)
        if (summary->episodes[i]->check == summary->episodes[index]->check)
            return false;
    return true;
}

/* A script may make the same mistake in each of a hundred launches. */
static void print_episodes(const struct summary *summary, size_t first, FILE *out)
{
    const struct check *check = summary->episodes[first]->check;
    size_t count = 0;
    for (size_t i = first; i < summary->episode_count; i++)
        if (summary->episodes[i]->check == check && ++count <= MAX_ALIKE_SHOWN)
            print_episode(summary->episodes[i], out);
    if (count > MAX_ALIKE_SHOWN)
        fprintf(out, "  and [%s] for %s more\n", check->id,
                text_count(count - MAX_ALIKE_SHOWN, "job").text);
}

static void free_job(void *value)
{
    struct job_summary *job = value;
    free(job->line);
    free(job->ranks);
    free(job);
}

static void free_episode(void *value)
{
    struct episode *episode = value;
    free(episode->message);
    free(episode->fix);
    free(episode);
}

void summary_finish(struct summary *summary, const struct cluster *cluster)
{
    FILE *out = summary->out;
    if (cluster->intervals)
        fprintf(out, "ranktop: watched %s for %s\n", text_count(cluster->count, "node").text,
                text_duration((double)cluster->now / 1000).text);
    for (size_t j = 0; j < summary->job_count; j++) {
        struct job_summary *job = summary->jobs[j];
        if (j < MAX_JOBS_SHOWN) {
            fprintf(out, "  %s\n", job->line);
            print_shares(job, j == 0, out);
        } else if (j == MAX_JOBS_SHOWN) {
            fprintf(out, "  and %s more\n", text_count(summary->job_count - j, "job").text);
        }
    }
    if (summary->allocated > 0)
        fprintf(out, "  used %.0f%% of the allocated cores (%.1f of %.0f) while ranks ran\n",
                100 * summary->used / summary->allocated, summary->used / summary->intervals,
                summary->allocated / summary->intervals);
    else if (cluster->intervals)
        fputs("  no rank ran for a whole interval; name a program without ranks with --process\n",
              out);
    for (size_t i = 0; i < summary->episode_count; i++)
        if (is_first_of_its_check(summary, i))
            print_episodes(summary, i, out);
    map_clear(&summary->job_by_id, free_job);
    map_clear(&summary->episode_by_key, free_episode);
    free(summary->jobs);
    free(summary->episodes);
    free(summary);
}
