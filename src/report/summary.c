/* What `run` says of a job when it is over. */
#include "report/summary.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

/* A process this much older than the command is not of it. */
enum { EARLIER_MS = 1000, MAX_RANKS = 1 << 22, MAX_JOBS_SHOWN = 8 };

struct mean {
    double sum;
    unsigned count;
};

struct job_summary {
    char *id, *line;
    size_t most_ranks;
    struct mean *ranks; /* CPU, by number */
    size_t rank_count;
};

struct episode {
    const char *id;
    enum severity severity;
    size_t node;
    char *message, *fix;
    int64_t first, last;
};

struct summary {
    int64_t lead_ms, last_time;
    struct job_summary *jobs;
    size_t job_count;
    struct episode *episodes;
    size_t episode_count;
    double used, allocated; /* cores, summed over the intervals in which ranks ran */
    unsigned intervals;
};

/* What our ranks have of one node in an interval. */
struct node_use {
    const struct rank *rank; /* any of them; NULL if there is none */
    double used;             /* cores' worth of time */
    hwloc_bitmap_t bound;    /* the masks that are narrower than the machine */
};

struct summary *summary_create(int64_t lead_ms)
{
    struct summary *summary = alloc_zeroed(1, sizeof *summary);
    summary->lead_ms = lead_ms;
    return summary;
}

static bool is_ours(const struct summary *summary, const struct cluster *cluster,
                    const struct placement *placement)
{
    const struct node *node = &cluster->nodes[placement->ranks[0].node];
    const struct process *process = node_rank_of(node, placement->ranks[0].pid)->process;
    const int64_t age_ms = (node->uptime - process->start) * (1000 / TICKS_PER_SECOND);
    return !placement->is_other && age_ms <= node->sampled + summary->lead_ms + EARLIER_MS;
}

static struct job_summary *job_named(struct summary *summary, const char *id)
{
    for (size_t j = summary->job_count; j-- > 0;)
        if (strcmp(summary->jobs[j].id, id) == 0)
            return &summary->jobs[j];
    struct job_summary *job = ARRAY_PUSH(summary->jobs, summary->job_count);
    job->id = alloc_string(id);
    return job;
}

static void add_job(struct summary *summary, const struct analysis *analysis,
                    const struct placement *placement, struct node_use *shares)
{
    struct job_summary *job = job_named(summary, placement->job->id);
    if (placement->rank_count >= job->most_ranks) {
        job->most_ranks = placement->rank_count;
        free(job->line);
        job->line = analysis_job_line(analysis, placement);
    }
    for (const struct rank_ref *ref = placement->ranks;
         ref < placement->ranks + placement->rank_count; ref++) {
        const struct node *node = &analysis->cluster->nodes[ref->node];
        const struct rank *rank = node_rank_of(node, ref->pid);
        const float run = rank->run;
        if (isnan(run) || node->state != NODE_UP || ref->number >= MAX_RANKS)
            continue;
        while (job->rank_count <= (size_t)ref->number)
            (void)ARRAY_PUSH(job->ranks, job->rank_count);
        job->ranks[ref->number].sum += run;
        job->ranks[ref->number].count++;
        struct node_use *share = &shares[ref->node];
        share->bound = share->rank ? share->bound : cpus_create();
        share->rank = rank;
        share->used += run / 100;
        if (!hwloc_bitmap_isequal(rank->cpus, node->topo->pus))
            hwloc_bitmap_or(share->bound, share->bound, rank->cpus);
    }
}

static int count_cores(const struct topo *topo, hwloc_const_bitmap_t cpus)
{
    hwloc_bitmap_t cores = cpus_create();
    topo_cores_of(topo, cpus, cores);
    const int count = hwloc_bitmap_weight(cores);
    hwloc_bitmap_free(cores);
    return count;
}

/* Its cpuset; else what the scheduler counts; else the whole node. Slurm's slots are PUs, and
 * others' may be ranks with many cores each. */
static double cores_allocated(const struct analysis *analysis, const struct node *node,
                              const struct node_use *share)
{
    const struct topo *topo = node->topo;
    const struct rank *rank = share->rank;
    if (rank && rank->cpuset && !hwloc_bitmap_isincluded(topo->pus, rank->cpuset))
        return count_cores(topo, rank->cpuset);
    if (!analysis->cluster->info->scheduler)
        return topo->core_count;
    const double slots = ceil((double)node->slots / (analysis->comparing.slurm ? topo->smt : 1));
    const double taken = rank ? fmax(count_cores(topo, share->bound), round(share->used)) : 0;
    return fmin(fmax(slots, taken), topo->core_count);
}

/* A finding goes on if it is back on its node, or has moved without a break. */
static void add_finding(struct summary *summary, const struct finding *finding, int64_t now,
                        int64_t held_ms)
{
    const size_t node = finding->node_count ? finding->nodes[0] : 0;
    struct episode *episode = NULL;
    for (size_t i = 0; i < summary->episode_count; i++) {
        struct episode *earlier = &summary->episodes[i];
        if (strcmp(earlier->id, finding->id) == 0 &&
            (earlier->node == node || (!episode && earlier->last == summary->last_time)))
            episode = earlier;
    }
    if (!episode) {
        episode = ARRAY_PUSH(summary->episodes, summary->episode_count);
        *episode = (struct episode){ finding->id,
                                     finding->severity,
                                     node,
                                     alloc_string(finding->message),
                                     alloc_string(finding->fix),
                                     now - held_ms,
                                     -1 };
    }

    episode->last = now;
}

void summary_add(struct summary *summary, const struct analysis *analysis)
{
    const struct cluster *cluster = analysis->cluster;
    struct node_use *shares = alloc_zeroed(cluster->count, sizeof *shares);
    bool any = false;
    for (size_t j = 0; j < analysis->job_count; j++)
        if (is_ours(summary, cluster, &analysis->placements[j]))
            add_job(summary, analysis, &analysis->placements[j], shares);
    for (size_t i = 0; i < cluster->count; i++)
        any |= shares[i].rank != NULL;
    for (size_t i = 0; any && i < cluster->count; i++) {
        const struct node *node = &cluster->nodes[i];
        const double cores = node->state == NODE_UP && !node->same_as
                                 ? cores_allocated(analysis, node, &shares[i])
                                 : 0;
        summary->allocated += cores;
        summary->used += fmin(shares[i].used, cores);
        hwloc_bitmap_free(shares[i].bound);
    }
    summary->intervals += any;
    for (size_t f = 0; f < analysis->findings.count; f++)
        add_finding(summary, &analysis->findings.items[f], cluster->now,
                    (int64_t)analysis->hold * cluster->info->interval_ms);
    summary->last_time = cluster->now;
    free(shares);
}

static void print_balance(const struct job_summary *job, FILE *out)
{
    size_t low = 0, high = 0, known = 0;
    double least = 0, most = 0, sum = 0;
    for (size_t i = 0; i < job->rank_count; i++) {
        if (!job->ranks[i].count)
            continue;
        const double mean = job->ranks[i].sum / job->ranks[i].count;
        if (!known || mean < least)
            low = i, least = mean;
        if (!known || mean > most)
            high = i, most = mean;
        sum += mean;
        known++;
    }
    if (known > 1 && most > 0)
        fprintf(out,
                "  imbalance %.0f%%: CPU per rank from %.0f%% (rank %zu) to %.0f%% (rank %zu)\n",
                100 * (1 - sum / (double)known / most), least, low, most, high);
}

static void print_episode(const struct episode *episode, FILE *out)
{
    fprintf(out, "  %s [%s] from %s to %s: %s\n    fix: %s\n", severity_names[episode->severity],
            episode->id, text_duration((double)episode->first / 1000).text,
            text_duration((double)episode->last / 1000).text, episode->message, episode->fix);
}

void summary_finish(struct summary *summary, const struct cluster *cluster, FILE *out)
{
    if (cluster->intervals)
        fprintf(out, "ranktop: watched %s for %s\n", text_count(cluster->count, "node").text,
                text_duration((double)cluster->now / 1000).text);
    for (size_t j = 0; j < summary->job_count; j++) {
        struct job_summary *job = &summary->jobs[j];
        if (j < MAX_JOBS_SHOWN) {
            fprintf(out, "  %s\n", job->line);
            print_balance(job, out);
        } else if (j == MAX_JOBS_SHOWN) {
            fprintf(out, "  and %s more\n", text_count(summary->job_count - j, "job").text);
        }
        free(job->id);
        free(job->line);
        free(job->ranks);
    }
    if (summary->allocated > 0)
        fprintf(out, "  used %.0f%% of the allocated cores (%.1f of %.0f) while ranks ran\n",
                100 * summary->used / summary->allocated, summary->used / summary->intervals,
                summary->allocated / summary->intervals);
    else if (cluster->intervals)
        fputs("  no rank ran for a whole interval; name a program without ranks with --process\n",
              out);
    for (size_t i = 0; i < summary->episode_count; i++) {
        print_episode(&summary->episodes[i], out);
        free(summary->episodes[i].message);
        free(summary->episodes[i].fix);
    }
    free(summary->jobs);
    free(summary->episodes);
    free(summary);
}
