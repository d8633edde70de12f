/* The overview: the answer, a line for each node or group of alike ones, and the selected node's
 * tree. */
#include "draw/tree/device_rows.h"
#include "draw/tree/tree.h"
#include "ui/chrome.h"
#include "ui/views/answer.h"
#include "ui/views/node_line.h"
#include "ui/views/strip.h"
#include "util/alloc.h"

enum { MIN_TREE_ROWS = 6, FEW_ROWS = 4, ROOMY_ROWS = 30 };
/* The zooms. The second takes a row per socket. */
enum { SHOW_LINE, SHOW_SOCKETS, SHOW_GRID, SHOW_BOXES };

struct overview_state {
    struct node_rows rows;
    int zoom; /* as chosen, or ZOOM_AUTO */
    /* As of the last layout: */
    int job_row; /* where the lines on the job start, or -1 if there is no room */
    int tree_row;
    int shown_zoom;
    struct node_line line;
    size_t end;    /* of the rows in sight */
    int used_rows; /* what those take */
};

static void clear(void *state)
{
    struct overview_state *view = state;
    node_rows_clear(&view->rows);
}

static void refresh(void *state, struct ui *ui)
{
    node_rows_refresh(&((struct overview_state *)state)->rows, ui);
}

static size_t first_node(const struct overview_state *view, size_t position)
{
    return view->rows.groups.nodes[view->rows.groups.items[position].first];
}

static bool has_cores(const struct overview_state *view, const struct ui *ui, size_t position)
{
    return node_has_data(&ui->cluster->nodes[first_node(view, position)]);
}

static struct layout tree_layout(const struct ui *ui, const struct core_map *map, int zoom)
{
    const struct size room = { zoom == SHOW_BOXES ? 0 : 1, ui->size.cols };
    return layout_create(map->node->machine.topo, zoom == SHOW_BOXES ? ZOOM_BOXES : ZOOM_GRID, room,
                         tree_digits(map));
}

static int height_of(const struct overview_state *view, const struct ui *ui, size_t position,
                     int zoom)
{
    if (zoom == SHOW_LINE || !has_cores(view, ui, position))
        return 1;
    const size_t node = first_node(view, position);
    if (zoom == SHOW_SOCKETS)
        return strip_parts(ui->cluster->nodes[node].machine.topo);
    AUTO_CLEAR(core_map_clear) struct core_map map = core_map_of(ui->analysis, node, ui->colouring);
    AUTO_CLEAR(layout_clear) struct layout layout = tree_layout(ui, &map, zoom);
    return 1 + layout.size.rows;
}

/* Trees if those of all nodes fit. A row per socket is no gain unless it shows more. */
static int best_zoom(const struct overview_state *view, const struct ui *ui)
{
    const size_t count = view->rows.list.count;
    for (int zoom = SHOW_BOXES;
         zoom > SHOW_SOCKETS && count == ui->cluster->count && (int)count * 4 <= ui->body.rows;
         zoom--) {
        int rows = 0;
        for (size_t position = 0; position < count && rows <= ui->body.rows; position++)
            rows += height_of(view, ui, position, zoom);
        if (rows <= ui->body.rows)
            return zoom;
    }
    return SHOW_LINE;
}

/* Rows differ in height, so scroll by measuring back from the cursor. */
static void scroll(struct overview_state *view, const struct ui *ui)
{
    struct list *list = &view->rows.list;
    if (view->shown_zoom == SHOW_LINE) {
        list_fit(list, ui->body.rows);
        return;
    }
    size_t top = list->cursor;
    for (int rows = height_of(view, ui, top, view->shown_zoom); top > list->top; top--) {
        rows += height_of(view, ui, top - 1, view->shown_zoom);
        if (rows > ui->body.rows)
            break;
    }
    list->top = top;
}

/* A grid does without its heading where that lets it show more. Sets how many rows are left out. */
static struct layout best_tree(const struct core_map *map, struct size room, int *left_out)
{
    const struct topo *topo = map->node->machine.topo;
    struct layout whole = layout_best(topo, room, tree_digits(map)),
                  cut = layout_best(topo, (struct size){ room.rows + 1, room.cols },
                                    tree_digits(map));
    *left_out = whole.zoom == ZOOM_STRIP && (cut.zoom != ZOOM_STRIP || whole.size.rows > room.rows);
    layout_clear(*left_out ? &whole : &cut);
    return *left_out ? cut : whole;
}

/* 2 if the selected node's tree shows ranks in so many rows, 1 if only loads, and 0 if it does not
 * fit. */
static int tree_worth(const struct ui *ui, int rows)
{
    int left_out;
    AUTO_CLEAR(core_map_clear)
    struct core_map map = core_map_of(ui->analysis, ui->node, ui->colouring);
    AUTO_CLEAR(layout_clear)
    struct layout best =
        best_tree(&map, (struct size){ int_max(rows, 0), ui->size.cols }, &left_out);
    return best.zoom != ZOOM_STRIP ? 2 : best.size.rows - left_out <= rows;
}

/* Until the user moves in a short list, the ranks of the worst node matter more. */
static bool gives_way_to_tree(const struct overview_state *view, const struct ui *ui)
{
    const int count = (int)view->rows.list.count;
    return !ui->has_chosen && count && count <= FEW_ROWS && view->zoom == ZOOM_AUTO &&
           ui->node_counts[NODE_UP] == ui->cluster->count &&
           tree_worth(ui, ui->body.rows - count) < tree_worth(ui, ui->body.rows + 1);
}

/* The answer has its rows first, and the job's lines next. A single node needs no list. */
static void layout(void *state, struct ui *ui)
{
    struct overview_state *view = state;
    struct node_rows *rows = &view->rows;
    const struct region measure = region_to_measure(ui->size.cols, false);
    const int gap = ui->size.rows >= ROOMY_ROWS, end = ui->size.rows - 1,
              job_rows = answer_paint_job(ui, measure);
    const bool has_list = ui->cluster->count > 1 || !rows->list.count;
    int row = 1 + gap + answer_paint(ui, measure);
    view->job_row = job_rows && row + gap + job_rows <= end ? row + gap : -1;
    row += (view->job_row < 0 ? 0 : gap + job_rows) + gap + has_list;
    ui->body = (struct rect){ row, 0, has_list ? int_max(end - row, 0) : 0, ui->size.cols };
    view->shown_zoom = view->zoom == ZOOM_AUTO ? best_zoom(view, ui) : view->zoom;
    if (has_list && view->shown_zoom == SHOW_LINE && gives_way_to_tree(view, ui))
        ui->body = (struct rect){ --row, 0, 0, ui->size.cols };
    view->line = node_line_fit(rows, ui->size.cols, view->shown_zoom == SHOW_SOCKETS);
    if (rows->list.count && ui->body.rows)
        scroll(view, ui);
    view->used_rows = 0;
    for (view->end = rows->list.top;
         view->end < rows->list.count && view->used_rows < ui->body.rows; view->end++)
        view->used_rows += height_of(view, ui, view->end, view->shown_zoom);
    view->tree_row = row + int_min(view->used_rows, ui->body.rows);
}

static void paint_tree(const struct ui *ui, struct region region, const struct core_map *map,
                       const struct layout *shown, bool names_node, int left_out)
{
    const struct tree tree = { map,
                               shown,
                               .cursor = -1,
                               .logical = ui->logical_numbers,
                               .intervals = ui->cluster->intervals,
                               .has_colour = ui->has_colour,
                               .names_node = names_node };
    tree_paint(region, &tree, left_out, -int_max(region.cols - shown->size.cols, 0) / 2);
}

static void paint_selected(const struct ui *ui, struct region region)
{
    const struct node *node = &ui->cluster->nodes[ui->node];
    if (!node_has_data(node))
        return;
    AUTO_CLEAR(core_map_clear)
    struct core_map map = core_map_of(ui->analysis, ui->node, ui->colouring);
    const int device_rows = int_min(device_rows_paint(region_to_measure(region.cols, false), &map),
                                    int_max(region.rows - MIN_TREE_ROWS, 0) / 2);
    const struct size room = { region.rows - device_rows, region.cols };
    int left_out;
    AUTO_CLEAR(layout_clear) struct layout best = best_tree(&map, room, &left_out);
    if (best.size.rows - left_out > room.rows && ui->body.rows)
        return;
    paint_tree(ui, region_rows(region, 0, room.rows), &map, &best, true, left_out);
    device_rows_paint(region_rows(region, best.size.rows - left_out, device_rows), &map);
}

static void paint_row(const struct overview_state *view, const struct ui *ui, struct region region,
                      size_t position)
{
    const size_t alike = view->rows.groups.items[position].count;
    const size_t node = first_node(view, position);
    const bool chosen = position == view->rows.list.cursor;
    const int style = chosen                         ? STYLE_REVERSE | STYLE_BOLD
                      : node_line_warnings(ui, node) ? ROLE_WARNING | STYLE_BOLD
                                                     : ROLE_TEXT;
    region_put(region, 0, 0, ROLE_ACCENT | STYLE_BOLD, chosen ? '>' : ' ');
    const struct column *name = &view->line.columns[LINE_NAME];
    column_print(region, name, style, node_rows_name(&view->rows, ui, position, name->cols).text);
    if (!has_cores(view, ui, position)) {
        node_line_paint(&view->line, ui, region, node, alike, NULL);
        return;
    }
    AUTO_CLEAR(core_map_clear) struct core_map map = core_map_of(ui->analysis, node, ui->colouring);
    node_line_paint(&view->line, ui, region, node, alike, &map);
    if (view->shown_zoom >= SHOW_GRID) {
        AUTO_CLEAR(layout_clear) struct layout shown = tree_layout(ui, &map, view->shown_zoom);
        paint_tree(ui, region_below(region, 1), &map, &shown, false, 0);
    }
}

static struct label status_of(const struct overview_state *view, const struct ui *ui)
{
    const size_t *counts = ui->node_counts;
    if (view->rows.order.column != BY_TROUBLE)
        return text_label("sort: %s", node_order_names[view->rows.order.column]);
    if (ui->cluster->count == 1)
        return text_label("%s", "");
    return text_label("%zu live%s%s", counts[NODE_UP],
                      counts[NODE_STALE] ? text_label(", %zu stale", counts[NODE_STALE]).text : "",
                      counts[NODE_DOWN] ? text_label(", %zu down", counts[NODE_DOWN]).text : "");
}

static void paint_list(const struct overview_state *view, const struct ui *ui, struct region region)
{
    const struct list *list = &view->rows.list;
    const struct region body = region_part(region, ui->body),
                        heading = region_rows(region, ui->body.row - 1, 1);
    node_line_headings(&view->line, heading);
    if (list->top || view->end < list->count)
        region_right(heading, 0, heading.cols, ROLE_ACCENT,
                     text_label("+%zu", list->count - view->end + list->top).text);
    int row = 0;
    for (size_t position = list->top; position < view->end; position++) {
        const int height = height_of(view, ui, position, view->shown_zoom);
        paint_row(view, ui, region_rows(body, row, height), position);
        row += height;
    }
    if (!list->count)
        chrome_empty(body, "No node matches the filter. Esc clears it.");
}

static void draw(const void *state, const struct ui *ui, struct region region)
{
    const struct overview_state *view = state;
    const int gap = ui->size.rows >= ROOMY_ROWS;
    chrome_title(ui, region, status_of(view, ui).text);
    answer_paint(ui, region_below(region, 1 + gap));
    if (view->job_row >= 0)
        answer_paint_job(ui, region_below(region, view->job_row));
    if (ui->body.rows)
        paint_list(view, ui, region);
    if (view->rows.list.count && (view->shown_zoom < SHOW_GRID || !ui->body.rows))
        paint_selected(ui, region_below(region, view->tree_row + (ui->body.rows &&
                                                                  region.rows >= ROOMY_ROWS + 10)));
}

static void act(void *state, struct ui *ui, enum action action)
{
    struct overview_state *view = state;
    struct node_rows *rows = &view->rows;
    const bool on_group = rows->list.count && rows->groups.items[rows->list.cursor].count > 1;
    if (list_move(&rows->list, action, view->shown_zoom == SHOW_LINE ? ui->body.rows : 2)) {
        state_go_to(ui, first_node(view, rows->list.cursor), NULL);
    } else if (action == ACT_SORT || action == ACT_INVERT) {
        state_reorder(ui, &rows->order, action, NODE_ORDERS);
    } else if (on_group && (action == ACT_OPEN || action == ACT_ZOOM_IN)) {
        rows->unfolded = ui->outdated = true;
    } else if (action == ACT_OPEN || action == ACT_RIGHT) {
        state_go_to_trouble(ui, ui->node);
        state_show(ui, VIEW_NODE);
    } else if (action == ACT_ZOOM_OUT && view->shown_zoom == SHOW_LINE) {
        rows->unfolded = false;
        ui->outdated = true;
    } else if (action == ACT_ZOOM_IN || action == ACT_ZOOM_OUT) {
        view->zoom = int_min(view->shown_zoom + (action == ACT_ZOOM_IN ? 1 : -1), SHOW_BOXES);
    }
}

static void click(void *state, struct ui *ui, int row, int col)
{
    (void)col;
    struct overview_state *view = state;
    struct list *list = &view->rows.list;
    size_t position = list->top;
    for (; position < list->count; position++) {
        row -= height_of(view, ui, position, view->shown_zoom);
        if (row < 0)
            break;
    }
    if (position == list->cursor) {
        act(state, ui, ACT_OPEN);
    } else if (position < list->count) {
        list->cursor = position;
        state_go_to(ui, first_node(view, position), NULL);
    }
}

const struct view overview_view = { .name = "Overview",
                                    .state_size = sizeof(struct overview_state),
                                    .first_state =
                                        &(const struct overview_state){ .zoom = ZOOM_AUTO },
                                    .clear = clear,
                                    .refresh = refresh,
                                    .layout = layout,
                                    .draw = draw,
                                    .act = act,
                                    .click = click };
