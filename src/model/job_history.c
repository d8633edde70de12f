/* The history of all ranks together. */
#include "model/job_history.h"

#include <assert.h>
#include <string.h>

#include "model/activity.h"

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

struct rank_sums {
    float run, waiting, threads;
    bool is_sampled;
};

/* Where some ranks are known to be the watched job's, the others are a neighbour's. */
static void add_ranks(struct rank_sums *sums, const struct node *node)
{
    const struct rank *end = node->ranks + node->rank_count;
    bool knows_job = false;
    for (const struct rank *rank = node->ranks; rank < end && !knows_job; rank++)
        knows_job = rank->process->is_of_job;
    for (const struct rank *rank = node->ranks; rank < end; rank++) {
        if (isnan(rank->run) || (knows_job && !rank->process->is_of_job))
            continue;
        sums->run += rank->run;
        sums->waiting += rank->run * activity_waiting(rank);
        sums->threads += fmaxf(fmaxf((float)rank->busy_threads, rank->run / 100), 1);
        sums->is_sampled = sums->is_sampled || activity_is_sampled(rank);
    }
}

void job_history_add(struct job_history *history, const struct node *nodes, size_t count,
                     uint64_t interval)
{
    struct rank_sums sums = { 0 };
    for (size_t i = 0; i < count; i++)
        if (counts(&nodes[i]))
            add_ranks(&sums, &nodes[i]);
    EACH_FIGURE (figure, OF_NODE, IN_HISTORY) {
        float *value = &history->rings[ring_of(figure)][interval % HISTORY_LENGTH];
        if (strcmp(figure->id, "busy") == 0)
            *value = sums.threads > 0 ? sums.run / sums.threads : NAN;
        else if (strcmp(figure->id, "waiting") == 0)
            *value = sums.is_sampled ? sums.waiting / sums.threads : NAN;
        else
            *value = combine(figure, nodes, count, interval);
    }
}

struct series job_history_series(const struct job_history *history, const struct figure *figure)
{
    return (struct series){ .values = history->rings[ring_of(figure)] };
}
