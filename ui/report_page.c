/* The page that `report` prints. */
#include "ui/report_page.h"

#include <stdlib.h>

#include "draw/tree/device_rows.h"
#include "draw/tree/tree.h"
#include "ui/chrome.h"
#include "ui/messages.h"
#include "ui/print.h"
#include "util/alloc.h"

enum { MAX_BOX_ROWS = 36 };

static struct layout layout_of(const struct report_page *page, const struct core_map *map)
{
    const struct topo *topo = map->node->machine.topo;
    struct layout layout =
        layout_create(topo, ZOOM_BOXES, (struct size){ 0, page->cols }, tree_digits(map));
    if (layout.size.rows <= MAX_BOX_ROWS && layout.size.cols <= page->cols)
        return layout;
    layout_clear(&layout);
    return layout_create(topo, ZOOM_GRID, (struct size){ 0, page->cols }, tree_digits(map));
}

/* What follows a node's name. The caller frees it. */
static char *heading_text(const struct node *node, const char *status_text)
{
    struct buffer text = { 0 };
    if (node_has_data(node))
        buffer_printf(&text, "%s", topo_shape(node->machine.topo).text);
    if (node_has_data(node) && !hwloc_bitmap_iszero(node->machine.topo->offline))
        buffer_printf(&text, ", %s offline", cpus_named(node->machine.topo->offline).text);
    if (node->machine.devices.gpu_count)
        buffer_printf(&text, ", %s", devices_text(&node->machine.devices, DEVICE_GPU).text);
    if (!isnan(sample_clock(&node->sample)))
        buffer_printf(&text, ", busy at %.0f MHz", sample_clock(&node->sample));
    if (node->same_as)
        buffer_printf(&text, ", the same node as %s", node->same_as->name);
    if (status_text) {
        buffer_separate(&text, ", ");
        buffer_printf(&text, "%s", status_text);
    }
    return buffer_take(&text);
}

static struct canvas paint_node(const struct report_page *page, size_t index, bool has_colour)
{
    const struct cluster *cluster = page->analysis->cluster;
    const struct node *node = &cluster->nodes[index];
    char *status_text = node_status_text(cluster, node), *heading = heading_text(node, status_text);
    struct core_map map = { 0 };
    struct layout layout = { 0 };
    if (node_has_data(node)) {
        map = core_map_of(page->analysis, index, (struct colouring){ COLOUR_BY_RANK, 0 });
        layout = layout_of(page, &map);
    }
    /* The heading stays one line, however long, so that it can be searched for. */
    const int device_rows =
        map.node ? device_rows_paint(region_to_measure(page->cols, false), &map) : 0;
    const int cols = int_max(device_rows ? page->cols : layout.size.cols,
                             text_cols(node->name) + 2 + text_cols(heading));
    struct canvas canvas = canvas_create(
        (struct size){ layout.size.rows + device_rows + 2, int_max(cols, layout.size.cols) },
        page->ascii);
    const struct region region = region_of(&canvas);
    const int col = region_text(region, ROLE_TEXT | STYLE_BOLD, node->name);
    region_text(region_line(region, 0, col + 2, cols), status_text ? ROLE_WARNING : ROLE_TEXT,
                heading);
    const struct tree tree = { &map, &layout, .cursor = -1, .is_plan = page->is_plan,
                               .has_colour = has_colour };
    if (node_has_data(node))
        tree_paint(region_below(region, 1), &tree, 0, 0);
    if (device_rows)
        device_rows_paint(
            region_part(region, (struct rect){ 1 + layout.size.rows, 0, device_rows, page->cols }),
            &map);
    layout_clear(&layout);
    core_map_clear(&map);
    free(heading);
    free(status_text);
    return canvas;
}

void report_page_print_text(FILE *out, const struct report_page *page, enum depth depth)
{
    for (size_t i = 0; i < page->analysis->cluster->count; i++) {
        struct canvas canvas = paint_node(page, i, depth >= DEPTH_8);
        print_text(out, &canvas, depth);
        canvas_destroy(&canvas);
    }
}

static struct canvas paint_note(const struct report_page *page, char sign, const char *text)
{
    const int rows = chrome_note(region_to_measure(page->cols, false), sign, text);
    struct canvas note = canvas_create((struct size){ rows, page->cols }, false);
    chrome_note(region_of(&note), sign, text);
    return note;
}

void report_page_print_svg(FILE *out, const struct report_page *page)
{
    const struct analysis *analysis = page->analysis;
    struct canvas *parts = NULL;
    size_t count = 0;
    for (size_t i = 0; i < analysis->cluster->count; i++)
        *ARRAY_PUSH(parts, count) = paint_node(page, i, true);
    char *heading = session_info_heading(analysis->cluster->info, analysis->cluster->now);
    if (!page->is_plan)
        *ARRAY_PUSH(parts, count) = paint_note(page, ' ', heading);
    free(heading);
    for (size_t j = 0; j < analysis->placements.job_count; j++) {
        char *line = placement_line(&analysis->placements.jobs[j]);
        *ARRAY_PUSH(parts, count) = paint_note(page, 'i', line);
        free(line);
    }
    for (size_t f = 0; f < analysis->engine.findings.count; f++) {
        const struct finding *finding = analysis->engine.findings.items[f];
        *ARRAY_PUSH(parts, count) = paint_note(page, chrome_sign(finding), finding->message);
        *ARRAY_PUSH(parts, count) = paint_note(page, '>', finding->fix);
    }
    print_svg(out, parts, count);
    for (size_t i = 0; i < count; i++)
        canvas_destroy(&parts[i]);
    free(parts);
}
