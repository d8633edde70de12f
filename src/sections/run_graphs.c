/* Section: a run's graphs over time, with its findings marked below them. */
#include <math.h>

#include "sections/section.h"

enum { MAX_MARKS = 12, TICK_COLS = 16 };

static double cores_part(const struct summary *summary, const struct stretch *stretch)
{
    return stretch->used / stretch->intervals /
           (summary->whole.allocated / summary->whole.intervals);
}

/* A column may have few samples, but the eye takes the mean of its neighbours. */
static double waiting_part(const struct summary *summary, const struct stretch *stretch)
{
    (void)summary;
    return shares_have_any(&stretch->samples) ? 1 - share_roughly(&stretch->samples, CODE_OWN)
                                              : NAN;
}

static double gpu_part(const struct summary *summary, const struct stretch *stretch)
{
    (void)summary;
    return stretch->gpu_busy / stretch->gpus / 100;
}

/* A limit that is far away would leave nothing to see. */
static double memory_top(const struct summary *summary)
{
    return summary->memory.fullest.peak * 4 >= summary->memory.fullest.limit
               ? summary->memory.fullest.limit
               : summary->memory.fullest.peak;
}

static double memory_part(const struct summary *summary, const struct stretch *stretch)
{
    return stretch->memory / memory_top(summary);
}

static int col_of(const struct summary *summary, int64_t time)
{
    return GRAPH_SCALE_COLS +
           int_clamp((int)(time * GRAPH_COLS / (summary->end + 1)), 0, GRAPH_COLS - 1);
}

/* Of the stretches that a column covers. */
static struct stretch stretch_at(const struct summary *summary, int col)
{
    const struct stretch *at = summary->timeline, *last = at + summary->stretch_count - 1;
    while (at < last && at->end * GRAPH_COLS <= col * summary->end)
        at++;
    struct stretch sum = *at;
    while (++at <= last && at->end * GRAPH_COLS <= (col + 1) * summary->end)
        stretch_add(&sum, at);
    return sum;
}

static struct canvas paint_times(const struct summary *summary)
{
    const int marks = int_min((int)summary->finding_count, MAX_MARKS);
    struct canvas canvas = canvas_create((struct size){ marks + 2, GRAPH_PAGE_COLS }, false);
    const struct region region = region_of(&canvas);
    for (int col = 0; col <= GRAPH_COLS; col += TICK_COLS) {
        const struct label time = text_duration((double)summary->end / 1000 * col / GRAPH_COLS);
        region_print(region, 0, GRAPH_SCALE_COLS + col - text_cols(time.text) / 2, ROLE_MUTED, "%s",
                     time.text);
    }
    for (int i = 0; i < marks; i++) {
        const struct episode *episode = summary->findings[i].episode;
        const int style =
            summary->findings[i].finding.severity == SEVERITY_WARNING ? ROLE_WARNING : ROLE_ACCENT;
        const int first = col_of(summary, episode->first), last = col_of(summary, episode->last);
        const struct label name = text_label(" (%d) %s ", i + 1, episode->worst->check->id);
        region_fill(region_line(region, i + 1, first, last - first + 1), style, L'─');
        region_put(region, i + 1, first, style, L'├');
        region_put(region, i + 1, last, style, first == last ? L'│' : L'┤');
        if (first >= text_cols(name.text))
            region_right(region, i + 1, first, style, name.text);
        else
            region_print(region, i + 1,
                         last - first > text_cols(name.text) + 1 ? first + 1 : last + 1, style,
                         "%s", name.text);
    }
    return canvas;
}

/* `part` is of the graph's full height, or NAN. */
static void show_graph(struct page *page, const struct summary *summary, struct graph graph,
                       double (*part)(const struct summary *summary, const struct stretch *stretch))
{
    if (!isfinite(part(summary, &summary->whole)))
        return;
    for (int col = 0; col < GRAPH_COLS; col++) {
        const struct stretch stretch = stretch_at(summary, col);
        graph.percents[col] = (float)(100 * part(summary, &stretch));
    }
    graph.seconds = (double)summary->end / 1000;
    page_graph(page, &graph);
}

static void show(struct page *page, const struct subject *subject)
{
    const struct summary *summary = subject->runs->summary;
    const struct stretch *whole = &summary->whole;
    const double top = memory_top(summary);
    if (!whole->intervals || !page_has_graphs(page))
        return;
    page_heading(page, "History");
    show_graph(page, summary,
               (struct graph){ "Cores in use",
                               text_label("%.0f", whole->allocated / whole->intervals),
                               .style = ROLE_ACCENT },
               cores_part);
    show_graph(page, summary,
               (struct graph){ "Load of the GPUs in use", { "100%" }, .style = ROLE_ACCENT },
               gpu_part);
    show_graph(page, summary,
               (struct graph){
                   "CPU time in MPI and the OpenMP runtime", { "100%" }, .style = ROLE_BAR + 1 },
               waiting_part);
    show_graph(page, summary,
               (struct graph){ top != summary->memory.fullest.limit
                                   ? "Memory on the fullest node"
                                   : "Memory on the fullest node, up to its limit",
                               figure_text(UNIT_BYTES, top), .style = ROLE_GOOD },
               memory_part);
    if (page->format == FORMAT_SVG)
        page_picture(page, paint_times(summary));
}

static void show_trees(struct page *page, const struct subject *subject)
{
    kept_trees_show(page, subject->runs->trees);
}

const struct section run_graphs_section = { .show = show };
const struct section run_trees_section = { .show = show_trees };
