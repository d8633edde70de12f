/* Section: graphs of the intervals that were watched. */
#include <math.h>

#include "figures/job_history.h"
#include "sections/section.h"

static float value_at(const struct cluster *cluster, const char *id, int age)
{
    return series_value(job_history_series(cluster, figure_named(OF_NODE, id)), cluster->intervals,
                        age);
}

/* The hollow part of a figure, such as the waiting of busy ranks, is taken off. */
static void show_graph(struct page *page, const struct cluster *cluster,
                       const struct figure *figure)
{
    const int ages = cluster->intervals < HISTORY_LENGTH ? (int)cluster->intervals : HISTORY_LENGTH;
    struct graph graph = { figure->graph.job_title ? figure->graph.job_title : figure->title,
                           .style = ROLE_BAR + figure->graph.colour,
                           .seconds = ages * (cluster->interval_ms / 1000.0) };
    const bool is_split =
        figure->graph.hollow && !isnan(value_at(cluster, figure->graph.hollow, 0));
    float highest = 0;
    graph.title = is_split ? "Work of the ranks, without spinning" : graph.title;
    for (int col = 0; col < GRAPH_COLS; col++) {
        const int age = (GRAPH_COLS - 1 - col) * ages / GRAPH_COLS;
        const float hollow =
            figure->graph.hollow ? value_at(cluster, figure->graph.hollow, age) : NAN;
        graph.percents[col] = value_at(cluster, figure->id, age) - (is_split ? hollow : 0);
        highest = fmaxf(highest, graph.percents[col]);
    }
    const float top = figure->unit == UNIT_PERCENT ? 100 : exp2f(ceilf(log2f(fmaxf(highest, 1))));
    for (int col = 0; highest > 0 && col < GRAPH_COLS; col++)
        graph.percents[col] *= 100 / top;
    graph.top = figure_text(figure->unit, top);
    if (highest > 0 || figure->graph.hollow)
        page_graph(page, &graph);
}

static void show(struct page *page, const struct subject *subject)
{
    const struct analysis *analysis = subject->analysis;
    page_heading(page, "History");
    EACH_FIGURE (figure, OF_NODE, IN_HISTORY)
        if (figure->graph.place && analysis->cluster->intervals > 1 &&
            analysis->placements.rank_count)
            show_graph(page, analysis->cluster, figure);
}

const struct section history_section = { .show = show };
