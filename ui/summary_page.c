/* A run's summary as one picture: graphs over time, the findings marked below them, and its words.
 */
#include "ui/summary_page.h"

#include <stdlib.h>

#include "draw/widgets.h"
#include "summary/summary_text.h"
#include "ui/print.h"
#include "util/alloc.h"

enum {
    PAGE_COLS = 110,
    AXIS_COLS = 10,
    PLOT_COLS = 96,
    PLOT_ROWS = 6,
    MAX_MARKS = 12,
    TICK_COLS = 16
};

struct graph {
    const char *title;
    struct label top; /* what its full height stands for */
    int style;
    double (*part)(const struct summary *summary,
                   const struct stretch *stretch); /* of that, or NAN */
};

static double cores_part(const struct summary *summary, const struct stretch *stretch)
{
    return stretch->used / stretch->intervals /
           (summary->whole.allocated / summary->whole.intervals);
}

/* A column may have few samples, but the eye takes the mean of its neighbours. */
static double waiting_part(const struct summary *summary, const struct stretch *stretch)
{
    (void)summary;
    const float own = shares_of_few(&stretch->samples).percent[CODE_OWN];
    return 1 - own / 100;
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
    return AXIS_COLS + int_clamp((int)(time * PLOT_COLS / (summary->end + 1)), 0, PLOT_COLS - 1);
}

/* Of the stretches that a column covers. */
static struct stretch stretch_at(const struct summary *summary, int col)
{
    const struct stretch *at = summary->timeline, *last = at + summary->stretch_count - 1;
    while (at < last && at->end * PLOT_COLS <= col * summary->end)
        at++;
    struct stretch sum = *at;
    while (++at <= last && at->end * PLOT_COLS <= (col + 1) * summary->end)
        stretch_add(&sum, at);
    return sum;
}

static struct canvas paint_graph(const struct summary *summary, const struct graph *graph)
{
    struct canvas canvas = canvas_create((struct size){ PLOT_ROWS + 2, PAGE_COLS }, false);
    const struct region region = region_of(&canvas);
    region_print(region, 1, AXIS_COLS, ROLE_TEXT | STYLE_BOLD, "%s", graph->title);
    region_right(region, 2, AXIS_COLS - 1, ROLE_MUTED, graph->top.text);
    region_right(region, PLOT_ROWS + 1, AXIS_COLS - 1, ROLE_MUTED, "0");
    region_fill(region_part(region, (struct rect){ 2, AXIS_COLS - 1, PLOT_ROWS, 1 }), ROLE_FRAME,
                L'│');
    for (int col = 0; col < PLOT_COLS; col++) {
        const struct stretch stretch = stretch_at(summary, col);
        draw_column(region_part(region, (struct rect){ 2, AXIS_COLS + col, PLOT_ROWS, 1 }),
                    graph->style, (float)(100 * graph->part(summary, &stretch)));
    }
    return canvas;
}

static struct canvas paint_times(const struct summary *summary)
{
    const int marks = int_min((int)summary->episode_count, MAX_MARKS);
    struct canvas canvas = canvas_create((struct size){ marks + 2, PAGE_COLS }, false);
    const struct region region = region_of(&canvas);
    for (int col = 0; col <= PLOT_COLS; col += TICK_COLS) {
        const struct label time = text_duration((double)summary->end / 1000 * col / PLOT_COLS);
        region_print(region, 0, AXIS_COLS + col - text_cols(time.text) / 2, ROLE_MUTED, "%s",
                     time.text);
    }
    for (int i = 0; i < marks; i++) {
        const struct episode *episode = summary->episodes[i];
        const int style = episode->severity == SEVERITY_WARNING ? ROLE_WARNING : ROLE_ACCENT;
        const int first = col_of(summary, episode->first), last = col_of(summary, episode->last);
        const struct label name = text_label(" (%d) %s ", i + 1, episode->check->id);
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

static struct canvas paint_line(const char *line, int style)
{
    const int indent = 1 + (int)strspn(line, " "), cols = PAGE_COLS - indent - 1;
    const int rows = region_wrap(region_to_measure(cols, false), style, line + indent - 1);
    struct canvas canvas = canvas_create((struct size){ rows, PAGE_COLS }, false);
    region_wrap(region_part(region_of(&canvas), (struct rect){ 0, indent, rows, cols }), style,
                line + indent - 1);
    return canvas;
}

/* The graphs come after the two lines that say what was watched. */
void summary_page_print_svg(FILE *out, const struct summary *summary, const struct cluster *cluster)
{
    const struct graph graphs[] = {
        { "Cores in use", text_label("%.0f", summary->whole.allocated / summary->whole.intervals),
          ROLE_ACCENT, cores_part },
        { "Load of the GPUs in use", text_label("100%%"), ROLE_ACCENT, gpu_part },
        { "CPU time in MPI and the OpenMP runtime", text_label("100%%"), ROLE_BAR + 1,
          waiting_part },
        { memory_top(summary) != summary->memory.fullest.limit
              ? "Memory on the fullest node"
              : "Memory on the fullest node, up to its limit",
          figure_text(UNIT_BYTES, memory_top(summary)), ROLE_GOOD, memory_part },
    };
    struct canvas *parts = NULL;
    size_t count = 0;
    char *text = summary_text(summary, cluster, true), *rest = text;
    for (const char *line; (line = strsep(&rest, "\n")) && *line;) {
        const struct canvas painted =
            paint_line(line, count < 2 ? ROLE_TEXT | STYLE_BOLD : ROLE_TEXT);
        *ARRAY_PUSH(parts, count) = painted;
        if (count != 2 || !summary->whole.intervals)
            continue;
        for (size_t i = 0; i < COUNT_OF(graphs); i++)
            if (isfinite(graphs[i].part(summary, &summary->whole)))
                *ARRAY_PUSH(parts, count) = paint_graph(summary, &graphs[i]);
        *ARRAY_PUSH(parts, count) = paint_times(summary);
    }
    print_svg(out, parts, count);
    for (size_t i = 0; i < count; i++)
        canvas_destroy(&parts[i]);
    free(parts);
    free(text);
}
