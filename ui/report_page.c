/* The picture that `report` prints. */
#include "ui/report_page.h"

#include <stdlib.h>

#include "ui/chrome.h"
#include "ui/messages.h"
#include "ui/print.h"
#include "ui/tree/tree.h"
#include "util/alloc.h"

enum { MAX_BOX_ROWS = 36 };

static struct layout layout_of(const struct report_page *page, const struct core_map *map)
{
    const struct topo *topo = map->node->topo;
    struct layout layout =
        layout_create(topo, ZOOM_BOXES, (struct size){ 0, page->cols }, tree_digits(map));
    if (layout.size.rows <= MAX_BOX_ROWS && layout.size.cols <= page->cols)
        return layout;
    layout_clear(&layout);
    return layout_create(topo, ZOOM_GRID, (struct size){ 0, page->cols }, tree_digits(map));
}

static struct canvas paint_node(const struct report_page *page, size_t index)
{
    const struct cluster *cluster = page->analysis->cluster;
    const struct node *node = &cluster->nodes[index];
    char *status_text = node_status_text(cluster, node);
    struct canvas picture = { 0 };
    if (node_has_data(node)) {
        struct core_map map = core_map_of(page->analysis, index);
        struct layout layout = layout_of(page, &map);
        picture =
            tree_paint(&(struct tree){ &map, &layout, -1, false, page->unloaded, 0 }, page->ascii);
        layout_clear(&layout);
        core_map_clear(&map);
    }
    struct buffer about = { 0 };
    if (picture.rows)
        buffer_printf(&about, "%s", topo_shape(node->topo).text);
    if (picture.rows && !hwloc_bitmap_iszero(node->topo->offline))
        buffer_printf(&about, ", P#%s offline", cpus_label(node->topo->offline, 40).text);
    if (node->same_as)
        buffer_printf(&about, ", the same node as %s", node->same_as->name);
    if (status_text) {
        buffer_separate(&about, ", ");
        buffer_printf(&about, "%s", status_text);
    }
    /* The heading stays one line, however long, so that it can be searched for. */
    const int cols =
        int_max(picture.cols, canvas_width(node->name) + 2 + canvas_width(buffer_text(&about)));
    struct canvas canvas = canvas_create((struct size){ picture.rows + 2, cols }, page->ascii);
    const int col = canvas_print(&canvas, 0, 0, ROLE_TEXT | STYLE_BOLD, "%s", node->name);
    canvas_fit(&canvas, 0, col + 2, cols, status_text ? ROLE_WARNING : ROLE_TEXT,
               buffer_text(&about));
    canvas_copy(&canvas, (struct rect){ 1, 0, picture.rows, picture.cols }, &picture, 0, 0);
    canvas_destroy(&picture);
    buffer_clear(&about);
    free(status_text);
    return canvas;
}

void report_page_print_text(FILE *out, const struct report_page *page, enum depth depth)
{
    for (size_t i = 0; i < page->analysis->cluster->count; i++) {
        struct canvas canvas = paint_node(page, i);
        print_text(out, &canvas, depth);
        canvas_destroy(&canvas);
    }
}

static struct canvas paint_note(const struct report_page *page, char sign, const char *text)
{
    struct canvas note =
        canvas_create((struct size){ canvas_width(text) / 10 + 1, page->cols }, false);
    note.rows = chrome_note(&note, 0, note.rows, sign, text);
    return note;
}

void report_page_print_svg(FILE *out, const struct report_page *page)
{
    const struct analysis *analysis = page->analysis;
    struct canvas *parts = NULL;
    size_t count = 0;
    for (size_t i = 0; i < analysis->cluster->count; i++)
        *ARRAY_PUSH(parts, count) = paint_node(page, i);
    for (size_t j = 0; j < analysis->job_count; j++) {
        char *line = analysis_job_line(analysis, &analysis->placements[j]);
        *ARRAY_PUSH(parts, count) = paint_note(page, 'i', line);
        free(line);
    }
    for (size_t f = 0; f < analysis->findings.count; f++) {
        const struct finding *finding = &analysis->findings.items[f];
        *ARRAY_PUSH(parts, count) =
            paint_note(page, finding->severity == SEVERITY_WARNING ? '!' : 'i', finding->message);
        *ARRAY_PUSH(parts, count) = paint_note(page, '>', finding->fix);
    }
    print_svg(out, parts, count);
    for (size_t i = 0; i < count; i++)
        canvas_destroy(&parts[i]);
    free(parts);
}
