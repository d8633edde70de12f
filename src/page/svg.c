/* A page as one picture in SVG. */
#include <stdlib.h>

#include "draw/print.h"
#include "draw/widgets.h"
#include "page/page.h"
#include "util/alloc.h"

enum { PLOT_ROWS = 6 };

static void add_picture(struct page *page, struct canvas canvas)
{
    *ARRAY_PUSH(page->canvases, page->canvas_count) = canvas;
}

/* Returns the lines that the text has taken, until the next block is added. */
static struct region add_wrapped(struct page *page, int col, int style, const char *text)
{
    const int cols = page->cols - col - 1;
    const int rows = region_wrap(region_to_measure(cols, false), style, text);
    add_picture(page, canvas_create((struct size){ int_max(rows, 1), page->cols }, false));
    const struct region region = region_of(&page->canvases[page->canvas_count - 1]);
    region_wrap(region_part(region, (struct rect){ 0, col, rows, cols }), style, text);
    return region;
}

static void add_line(struct page *page, int indent, int style, const char *text)
{
    add_wrapped(page, 1 + indent, style, text);
}

static void add_notice(struct page *page, const struct notice *notice)
{
    const struct finding *finding = notice->finding;
    const bool warns = finding->severity == SEVERITY_WARNING;
    const int col = 1 + notice->indent;
    AUTO_FREE char *text = alloc_printf(
        "%s[%s]%s: %s%s", notice->number ? text_label("(%zu) ", notice->number).text : "",
        finding->id, notice->when, finding->message, finding_cost_text(finding).text);
    region_put(add_wrapped(page, col + 2, warns ? ROLE_WARNING : ROLE_TEXT, text), 0, col,
               (warns ? ROLE_WARNING : ROLE_ACCENT) | STYLE_BOLD,
               severity_signs[finding->severity]);
    if (!notice->shares_fix)
        region_put(add_wrapped(page, col + 2, ROLE_TEXT, finding->fix), 0, col,
                   ROLE_ACCENT | STYLE_BOLD, '>');
}

static void add_graph(struct page *page, const struct graph *graph)
{
    struct canvas canvas = canvas_create((struct size){ PLOT_ROWS + 2, GRAPH_PAGE_COLS }, false);
    const struct region region = region_of(&canvas);
    region_print(region, 1, GRAPH_SCALE_COLS, ROLE_TEXT | STYLE_BOLD, "%s", graph->title);
    draw_scale(region_part(region, (struct rect){ 2, 0, PLOT_ROWS, GRAPH_SCALE_COLS }),
               graph->top.text);
    for (int col = 0; col < GRAPH_COLS; col++)
        draw_column(region_part(region, (struct rect){ 2, GRAPH_SCALE_COLS + col, PLOT_ROWS, 1 }),
                    graph->style, graph->percents[col]);
    add_picture(page, canvas);
}

static void finish(struct page *page)
{
    print_svg(page->out, page->canvases, page->canvas_count);
    for (size_t i = 0; i < page->canvas_count; i++)
        canvas_destroy(&page->canvases[i]);
    free(page->canvases);
}

const struct renderer svg_renderer = { add_line,
                                       add_notice,
                                       page_titles_as_line,
                                       page_row_as_line,
                                       .picture = add_picture,
                                       .graph = add_graph,
                                       .finish = finish };
