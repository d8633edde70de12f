/* The history of all ranks together. */
#include "model/job_history.h"

#include <assert.h>
#include <string.h>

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
    return node->state == NODE_UP && node->rank_count && !node->same_as;
}

static float combine(const struct figure *figure, const struct node *nodes, size_t count,
                     uint64_t interval)
{
    float sum = 0, highest = NAN, known = 0;
    for (const struct node *node = nodes; node < nodes + count; node++) {
        const float value =
            counts(node) ? series_value(history_of_node(node, figure), interval + 1, 0) : NAN;
        if (isnan(value))
            continue;
        sum += value;
        highest = fmaxf(highest, value);
        known++;
    }
    if (isnan(highest) || strcmp(figure->id, "memory_used") == 0)
        return highest;
    return figure->unit == UNIT_PERCENT ? sum / known : sum;
}

static struct rank_load total_load(const struct node *nodes, size_t count)
{
    struct rank_load total = { 0 };
    for (const struct node *node = nodes; node < nodes + count; node++) {
        if (!counts(node))
            continue;
        total.run += node->rank_load.run;
        total.waiting += node->rank_load.waiting;
        total.threads += node->rank_load.threads;
        total.is_sampled = total.is_sampled || node->rank_load.is_sampled;
    }
    return total;
}

void job_history_add(struct job_history *history, const struct node *nodes, size_t count,
                     uint64_t interval)
{
    const struct rank_load load = total_load(nodes, count);
    EACH_FIGURE (figure, OF_NODE, IN_HISTORY) {
        union float_bits stored;
        if (strcmp(figure->id, "busy") == 0)
            stored.value = load.threads > 0 ? load.run / load.threads : NAN;
        else if (strcmp(figure->id, "waiting") == 0)
            stored.value = load.is_sampled ? load.waiting / load.threads : NAN;
        else
            stored.value = combine(figure, nodes, count, interval);
        history->rings[ring_of(figure)][interval % HISTORY_SLOTS] = ~stored.bits;
    }
}

struct series job_history_series(const struct job_history *history, const struct figure *figure)
{
    return (struct series){ (const uint8_t *)history->rings[ring_of(figure)], sizeof(uint32_t),
                            HISTORY_SLOTS, false };
}
