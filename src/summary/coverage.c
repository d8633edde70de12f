/* What of a run was not seen. */
#include "summary/coverage.h"

#include "model/hidden.h"
#include "util/alloc.h"

/* A launch needs a moment to start its ranks, and a probe to connect. */
enum { LASTING_INTERVALS = 2, START_MS = 5000 };

/* A probe that reconnects at once loses a sample or two. */
static int64_t usual_gap_ms(const struct cluster *cluster)
{
    return 2 * (int64_t)cluster->interval_ms + 500;
}

static void add_node(struct node_coverage *own, const struct cluster *cluster,
                     const struct node *node)
{
    if (!node_has_figures(node) || node->sample.time == own->last)
        return;
    const int64_t begin = node->sample.time - node->sample.interval_ms;
    if (!own->last)
        own->first = begin;
    else if (begin - own->last > usual_gap_ms(cluster))
        own->missed_ms += begin - own->last;
    own->last = node->sample.time;
}

struct lasting_gap {
    struct label text;
    unsigned intervals;
};

/* Returns whether there is any launch. One whose ranks start late leaves no gap. */
static bool add_launches(struct coverage *coverage, const struct placements *placements)
{
    bool any = false;
    EACH_PLACEMENT (job, placements) {
        const bool is_short =
            !job->is_other && !job->job->was_whole && job->size > (long)job->rank_count;
        any = any || (!job->is_other && !job->job->is_tasks);
        if (!is_short && !job->may_be_other && !coverage->doubts.count)
            continue;
        AUTO_FREE char *key = job_key(job->job);
        struct lasting_gap *gap = map_get(&coverage->doubts, key);
        if (is_short || job->may_be_other) {
            if (!gap)
                map_set(&coverage->doubts, key, gap = alloc_zeroed(1, sizeof *gap));
            gap->intervals++;
            gap->text = is_short ? text_label("only %zu of the %ld ranks of job %.30s were seen",
                                              job->rank_count, job->size, job->job->name)
                                 : text_label("job %.30s may be another's", job->job->name);
        } else if (gap) {
            map_remove(&coverage->doubts, key);
            free(gap);
        }
    }
    return any;
}

static void take_lasting_gap(void *context, const char *key, void *value)
{
    struct coverage *coverage = context;
    const struct lasting_gap *gap = value;
    (void)key;
    if (gap->intervals >= LASTING_INTERVALS)
        coverage->gaps[GAP_RANKS] = gap->text;
    coverage->missed_launch = true;
}

/* A launcher may run for long before and after its ranks. */
static void end_launching(struct coverage *coverage)
{
    if (coverage->launching_intervals && !coverage->saw_launch)
        coverage->missed_launch = true;
    if (coverage->launching_intervals >= LASTING_INTERVALS && !coverage->saw_launch &&
        !*coverage->gaps[GAP_PROCESSES].text)
        coverage->gaps[GAP_PROCESSES] =
            text_label("the command ran a launcher whose work was not seen");
    coverage->launching_intervals = 0;
    coverage->saw_launch = false;
}

static void add_launching(struct coverage *coverage, const struct cluster *cluster, bool has_launch)
{
    bool has_launcher = has_launch;
    for (size_t i = 0; !has_launcher && i < cluster->count; i++)
        has_launcher = cluster->nodes[i].link.state == NODE_UP &&
                       cluster->nodes[i].ranks.batch.command_launchers;
    if (!has_launcher)
        end_launching(coverage);
    coverage->launching_intervals += has_launcher;
    coverage->saw_launch = coverage->saw_launch || has_launch;
}

static void add_hidden(struct coverage *coverage, const struct cluster *cluster)
{
    EACH_NODE (node, cluster) {
        const struct hidden hidden = node->link.state == NODE_UP && !node->same_as
                                         ? hidden_on(cluster, node)
                                         : (struct hidden){ 0 };
        if (!hidden_is_own(hidden.cause))
            continue;
        if (++coverage->blind_intervals >= LASTING_INTERVALS)
            coverage->gaps[GAP_PROCESSES] =
                text_label("%.20s on %.30s is probably the job's, but was not counted",
                           hidden.process->program->command, node->name);
        return;
    }
    coverage->blind_intervals = 0;
}

void coverage_add(struct coverage *coverage, const struct cluster *cluster,
                  const struct placements *placements)
{
    if (!coverage->nodes)
        coverage->nodes = alloc_zeroed(cluster->count, sizeof *coverage->nodes);
    for (size_t i = 0; i < cluster->count; i++)
        add_node(&coverage->nodes[i], cluster, &cluster->nodes[i]);
    add_launching(coverage, cluster, add_launches(coverage, placements));
    add_hidden(coverage, cluster);
}

/* 0 for a delay that is too brief to matter. */
static int64_t if_late(int64_t ms, const struct cluster *cluster)
{
    return ms > START_MS && ms > cluster->now / 20 ? ms : 0;
}

/* `began` is when the first node came into sight. */
static int64_t missed_ms(const struct node_coverage *own, const struct cluster *cluster,
                         const struct node *node, int64_t began)
{
    const int64_t early = node->link.cause == CAUSE_JOB_ENDED ? 0 : cluster->now - own->last;
    if (!own->last)
        return cluster->now;
    return if_late(own->first - began, cluster) + own->missed_ms +
           (early > usual_gap_ms(cluster) + cluster->interval_ms ? early : 0);
}

void coverage_finish(struct coverage *coverage, const struct cluster *cluster)
{
    const struct session_info *info = cluster->info;
    struct index_list missed = { 0 };
    int64_t most = 0, began = INT64_MAX;
    end_launching(coverage);
    map_each(&coverage->doubts, take_lasting_gap, coverage);
    for (size_t i = 0; coverage->nodes && i < cluster->count; i++)
        if (coverage->nodes[i].last && coverage->nodes[i].first < began)
            began = coverage->nodes[i].first;
    for (size_t i = 0; coverage->nodes && i < cluster->count; i++) {
        const int64_t ms = missed_ms(&coverage->nodes[i], cluster, &cluster->nodes[i], began);
        if (!ms || cluster->nodes[i].same_as)
            continue;
        index_list_add(&missed, i);
        most = ms > most ? ms : most;
    }
    if (missed.count)
        coverage->gaps[GAP_NODES] = text_label(
            "%s %s out of sight for %s%s",
            text_shorten(cluster_names(cluster, missed.items, missed.count).text, 50).text,
            missed.count > 1 ? "were" : "was", missed.count > 1 ? "up to " : "",
            text_duration((double)most / 1000).text);
    index_list_clear(&missed);
    /* Times count from the start of the watching, which a slow scheduler may have held up. */
    const int64_t late =
        began == INT64_MAX
            ? 0
            : if_late(began + (info->command.wrapper ? info->start - info->command.start : 0),
                      cluster);
    if (late)
        coverage->gaps[GAP_START] =
            text_label("the watching began only after %s", text_duration((double)late / 1000).text);
}

struct label coverage_first_gap(const struct coverage *coverage)
{
    size_t kind = 0;
    while (kind + 1 < GAP_START && !*coverage->gaps[kind].text)
        kind++;
    return coverage->gaps[kind];
}

void coverage_clear(struct coverage *coverage)
{
    free(coverage->nodes);
    map_clear(&coverage->doubts, free);
}
