/* The history of all ranks together. */
#include "figures/job_history.h"

#include <assert.h>

#include "util/alloc.h"

enum { MAX_JOB_FIGURES = 8 };

/* A ring for each node's figure that is IN_HISTORY. */
struct job_history {
    uint32_t rings[MAX_JOB_FIGURES][HISTORY_SLOTS]; /* see union float_bits */
};

static size_t ring_of(const struct figure *wanted)
{
    size_t ring = 0;
    EACH_FIGURE (figure, OF_NODE, IN_HISTORY) {
        if (figure == wanted)
            break;
        ring++;
    }
    assert(ring < MAX_JOB_FIGURES);
    return ring;
}

static bool counts(const struct node *node)
{
    return node->link.state == NODE_UP && node->ranks.count && !node->same_as;
}

static float combine(const struct figure *figure, const struct node *nodes, size_t count,
                     uint64_t interval)
{
    float sum = 0, highest = NAN, known = 0;
    EACH_ITEM (struct node, node, nodes, count) {
        const float value =
            counts(node) ? series_value(history_of_node(node, figure), interval + 1, 0) : NAN;
        if (isnan(value))
            continue;
        sum += value;
        highest = fmaxf(highest, value);
        known++;
    }
    if (isnan(highest) || figure->of_job == JOB_HIGHEST)
        return highest;
    return figure->unit == UNIT_PERCENT ? sum / known : sum;
}

static struct rank_load total_load(const struct node *nodes, size_t count)
{
    struct rank_load total = { 0 };
    EACH_ITEM (struct node, node, nodes, count) {
        if (!counts(node))
            continue;
        total.run += node->history.rank_load.run;
        total.waiting += node->history.rank_load.waiting;
        total.threads += node->history.rank_load.threads;
        total.is_sampled = total.is_sampled || node->history.rank_load.is_sampled;
    }
    return total;
}

void job_history_add(struct cluster *cluster)
{
    const struct node *nodes = cluster->nodes;
    const size_t count = cluster->count;
    const uint64_t interval = cluster->intervals;
    if (!cluster->job_history)
        cluster->job_history = alloc_zeroed(1, sizeof *cluster->job_history);
    const struct rank_load load = total_load(nodes, count);
    EACH_FIGURE (figure, OF_NODE, IN_HISTORY) {
        union float_bits stored;
        if (figure->of_job == JOB_RUNNING)
            stored.value = load.threads > 0 ? load.run / load.threads : NAN;
        else if (figure->of_job == JOB_WAITING)
            stored.value = load.is_sampled ? load.waiting / load.threads : NAN;
        else
            stored.value = combine(figure, nodes, count, interval);
        cluster->job_history->rings[ring_of(figure)][interval % HISTORY_SLOTS] = ~stored.bits;
    }
}

struct series job_history_series(const struct cluster *cluster, const struct figure *figure)
{
    if (!cluster->job_history)
        return (struct series){ 0 };
    return (struct series){ (const uint8_t *)cluster->job_history->rings[ring_of(figure)],
                            sizeof(uint32_t), HISTORY_SLOTS, UINT64_MAX, false };
}
