/* The history of all ranks together. */
#include "figures/job_history.h"

/* A row has a float for each figure of a node that is IN_HISTORY. */
static size_t column_of(const struct figure *wanted)
{
    size_t column = 0;
    EACH_FIGURE (figure, OF_NODE, IN_HISTORY) {
        if (figure == wanted)
            break;
        column += sizeof(float);
    }
    return column;
}

static bool counts(const struct node *node)
{
    return node->link.state == NODE_UP && node->ranks.count && !node->same_as;
}

/* Of one figure over the nodes. */
struct figure_total {
    const struct figure *figure;
    float sum, highest, known;
};

static void add_node(struct figure_total *total, const struct node *node, uint64_t interval)
{
    const float value = series_value(history_of_node(node, total->figure), interval + 1, 0);
    if (isnan(value))
        return;
    total->sum += value;
    total->highest = total->highest > value ? total->highest : value;
    total->known++;
}

static void add_load(struct rank_load *total, const struct rank_load *more)
{
    total->run += more->run;
    total->waiting += more->waiting;
    total->threads += more->threads;
    total->is_sampled = total->is_sampled || more->is_sampled;
}

static float value_of(const struct figure_total *total, const struct rank_load *load)
{
    const struct figure *figure = total->figure;
    if (figure->of_job == JOB_RUNNING)
        return load->threads > 0 ? load->run / load->threads : NAN;
    if (figure->of_job == JOB_WAITING)
        return load->is_sampled ? load->waiting / load->threads : NAN;
    if (isnan(total->highest) || figure->of_job == JOB_HIGHEST)
        return total->highest;
    return figure->unit == UNIT_PERCENT ? total->sum / total->known : total->sum;
}

void job_history_add(struct cluster *cluster)
{
    struct figure_total totals[MAX_FIGURES];
    struct rank_load load = { 0 };
    size_t count = 0;
    EACH_FIGURE (figure, OF_NODE, IN_HISTORY)
        totals[count++] = (struct figure_total){ figure, .highest = NAN };
    EACH_NODE (node, cluster) {
        if (!counts(node))
            continue;
        add_load(&load, &node->history.rank_load);
        for (size_t i = 0; i < count; i++)
            add_node(&totals[i], node, cluster->intervals);
    }
    uint8_t *row =
        history_ring_new_row(&cluster->job_history, cluster->intervals, count * sizeof(float));
    for (size_t i = 0; i < count; i++)
        history_store_float(row + i * sizeof(float), value_of(&totals[i], &load));
}

struct series job_history_series(const struct cluster *cluster, const struct figure *figure)
{
    return (struct series){ cluster->job_history, column_of(figure), false };
}
