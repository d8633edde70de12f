/* The cluster view: a line for each node and, where there is room, its tree. */

#include "draw/tree/tree.h"
#include "sections/sentences.h"
#include "ui/chrome.h"
#include "ui/views/cluster_line.h"
#include "ui/views/strip.h"
#include "util/alloc.h"

enum { HEAD_ROWS = 3, MIN_PREVIEW_ROWS = 8 };
/* The zooms. The second takes a row per socket. */
enum { SHOW_LINE, SHOW_SOCKETS, SHOW_GRID, SHOW_BOXES };

struct cluster_state {
    struct cluster_rows rows;
    int zoom; /* as chosen, or ZOOM_AUTO */
    /* As of the last layout: */
    int shown_zoom;
    struct cluster_line line;
    size_t end;    /* of the rows in sight */
    int used_rows; /* what the rows in sight take; more than the body has if the last is cut */
};

static void clear(void *state)
{
    struct cluster_state *view = state;
    cluster_rows_clear(&view->rows);
}

static void refresh(void *state, struct ui *ui)
{
    cluster_rows_refresh(&((struct cluster_state *)state)->rows, ui);
}

static size_t first_node(const struct cluster_state *view, size_t position)
{
    return view->rows.nodes[view->rows.items[position].first];
}

/* Whether the row is one node whose cores can be drawn. */
static bool has_cores(const struct cluster_state *view, const struct ui *ui, size_t position)
{
    return view->rows.items[position].count == 1 &&
           node_has_data(&ui->cluster->nodes[first_node(view, position)]);
}

static struct layout tree_layout(const struct ui *ui, const struct core_map *map, int zoom)
{
    const struct size room = { zoom == SHOW_BOXES ? 0 : 1, ui->size.cols };
    return layout_create(map->node->machine.topo, zoom == SHOW_BOXES ? ZOOM_BOXES : ZOOM_GRID, room,
                         tree_digits(map));
}

/* A grid loses its heading here. */
static int rows_left_out(const struct layout *layout)
{
    return layout->zoom == ZOOM_BOXES ? 0 : 1;
}

static int height_of(const struct cluster_state *view, const struct ui *ui, size_t position,
                     int zoom)
{
    if (zoom == SHOW_LINE || !has_cores(view, ui, position))
        return 1;
    const size_t node = first_node(view, position);
    if (zoom == SHOW_SOCKETS)
        return strip_parts(ui->cluster->nodes[node].machine.topo);
    AUTO_CLEAR(core_map_clear) struct core_map map = core_map_of(ui->analysis, node, ui->colouring);
    AUTO_CLEAR(layout_clear) struct layout layout = tree_layout(ui, &map, zoom);
    return 1 + layout.size.rows - rows_left_out(&layout);
}

/* Trees if all fit. A row per socket is no gain unless it shows more. */
static int best_zoom(const struct cluster_state *view, const struct ui *ui)
{
    const size_t count = view->rows.list.count;
    for (int zoom = SHOW_BOXES; zoom > SHOW_SOCKETS && (int)count * 4 <= ui->body.rows; zoom--) {
        int rows = 0;
        for (size_t position = 0; position < count && rows <= ui->body.rows; position++)
            rows += height_of(view, ui, position, zoom);
        if (rows <= ui->body.rows)
            return zoom;
    }
    return SHOW_LINE;
}

/* Rows differ in height, so scroll by measuring back from the cursor. */
static void scroll(struct cluster_state *view, const struct ui *ui)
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

static void layout(void *state, struct ui *ui)
{
    struct cluster_state *view = state;
    struct cluster_rows *rows = &view->rows;
    ui->body = (struct rect){ HEAD_ROWS, 0, ui->size.rows - chrome_note_rows(ui) - 3 - HEAD_ROWS,
                              ui->size.cols };
    view->shown_zoom = view->zoom == ZOOM_AUTO ? best_zoom(view, ui) : view->zoom;
    view->line = cluster_line_fit(rows, ui->size.cols, view->shown_zoom == SHOW_SOCKETS);
    if (rows->list.count)
        scroll(view, ui);
    view->used_rows = 0;
    for (view->end = rows->list.top;
         view->end < rows->list.count && view->used_rows < ui->body.rows; view->end++) {
        struct cluster_row *row = &rows->items[view->end];
        if (row->count > 1 && !row->names)
            row->names = cluster_fold(ui->cluster, rows->nodes + row->first, row->count);
        view->used_rows += height_of(view, ui, view->end, view->shown_zoom);
    }
}

static void paint_tree(const struct ui *ui, struct region region, const struct core_map *map,
                       const struct layout *shown)
{
    const struct tree tree = { map, shown, .cursor = -1, .logical = ui->logical_numbers,
                               .intervals = ui->cluster->intervals };
    tree_paint(region, &tree, rows_left_out(shown),
               -int_max(region.cols - shown->size.cols, 0) / 2);
}

/* Rows that the list leaves free show the tree of the node under the cursor. */
static void paint_preview(const struct ui *ui, struct region region)
{
    const struct node *node = &ui->cluster->nodes[ui->node];
    if (region.rows < MIN_PREVIEW_ROWS || !node_has_data(node))
        return;
    AUTO_CLEAR(core_map_clear)
    struct core_map map = core_map_of(ui->analysis, ui->node, ui->colouring);
    const struct region room = region_below(region, 2);
    AUTO_CLEAR(layout_clear)
    struct layout best =
        layout_best(node->machine.topo, (struct size){ room.rows, room.cols }, tree_digits(&map));
    if (best.size.rows <= room.rows && best.size.cols <= room.cols) {
        region_print(region, 1, 1, ROLE_TEXT | STYLE_BOLD, "%s", node->name);
        paint_tree(ui, room, &map, &best);
    }
}

static void paint_row(const struct cluster_state *view, const struct ui *ui, struct region region,
                      size_t position)
{
    const struct cluster_row *row = &view->rows.items[position];
    const size_t node = first_node(view, position);
    const bool chosen = position == view->rows.list.cursor;
    const int style = chosen                            ? STYLE_REVERSE | STYLE_BOLD
                      : cluster_line_warnings(ui, node) ? ROLE_WARNING | STYLE_BOLD
                                                        : ROLE_TEXT;
    region_put(region, 0, 0, ROLE_ACCENT | STYLE_BOLD, chosen ? '>' : ' ');
    if (row->count > 1) {
        const int col = region_print(region, 0, 1, style, "+ %s",
                                     text_shorten(row->names, (size_t)region.cols / 2).text);
        region_print(region, 0, col + 2, ROLE_MUTED, "%zu nodes, all idle", row->count);
        return;
    }
    column_print(region, &view->line.columns[LINE_NAME], style, ui->cluster->nodes[node].name);
    if (!has_cores(view, ui, position)) {
        cluster_line_paint(&view->line, ui, region, node, NULL);
        return;
    }
    AUTO_CLEAR(core_map_clear) struct core_map map = core_map_of(ui->analysis, node, ui->colouring);
    cluster_line_paint(&view->line, ui, region, node, &map);
    if (view->shown_zoom >= SHOW_GRID) {
        AUTO_CLEAR(layout_clear) struct layout shown = tree_layout(ui, &map, view->shown_zoom);
        paint_tree(ui, region_below(region, 1), &map, &shown);
    }
}

static void paint_counts(const struct ui *ui, struct region line)
{
    static const struct {
        enum node_state state;
        const char *word;
        int style;
    } kinds[] = {
        { NODE_UP, "live", ROLE_GOOD },
        { NODE_STALE, "stale", ROLE_WARNING },
        { NODE_DOWN, "down", ROLE_WARNING },
        { NODE_CONNECTING, "connecting", ROLE_ACCENT },
    };
    const struct placements *placements = &ui->analysis->placements;
    const struct findings *findings = &ui->analysis->engine.findings;
    int col = region_print(line, 0, 1, ROLE_TEXT | STYLE_BOLD,
                           "%s:", text_count(ui->cluster->count, "node").text);
    const char *separator = "";
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!ui->node_counts[kinds[i].state])
            continue;
        col = region_print(line, 0, col, kinds[i].style, "%s %zu %s", separator,
                           ui->node_counts[kinds[i].state], kinds[i].word);
        separator = ",";
    }
    if (line.cols >= 70)
        col = region_print(
            line, 0, col + 3, ROLE_TEXT, "%s   %s", text_count(placements->job_count, "job").text,
            text_count(placements->rank_count,
                       placements->job_count == 1 ? job_noun(placements->jobs->job) : "rank")
                .text);
    region_print(line, 0, col + 3,
                 findings_warnings(findings) ? ROLE_WARNING | STYLE_BOLD : ROLE_TEXT, "%s",
                 text_count(findings->count, "finding").text);
}

static void paint_detail(const struct ui *ui, struct region region)
{
    const struct node *node = &ui->cluster->nodes[ui->node];
    AUTO_FREE char *status_text = node_status_text(ui->cluster, node);
    int col = region_print(region, 0, 1, ROLE_TEXT | STYLE_BOLD, "> %s  ", node->name), rows = 1;
    if (status_text) {
        const struct rect rest = { 0, col, region.rows, region.cols - col - 1 };
        rows = int_max(region_wrap(region_part(region, rest), ROLE_TEXT, status_text), 1);
    } else {
        const struct cpuinfo *cpu = node->machine.topo->cpu;
        col = region_print(region, 0, col, ROLE_TEXT, "%s, %s",
                           cpu->short_model ? cpu->short_model : cpu->machine,
                           topo_shape(node->machine.topo).text);
        if (node->same_as)
            col = region_print(region, 0, col, ROLE_TEXT, "   the same node as %s",
                               node->same_as->name);
        if (node->ranks.count)
            col = region_print(region, 0, col, ROLE_TEXT, "   %s",
                               node->ranks.items[0].process->program->command);
        chrome_sparkline(ui, region, col, history_of_node(node, figure_named(OF_NODE, "busy")));
    }
    chrome_notes(ui, region_below(region, rows));
}

static void draw(const void *state, const struct ui *ui, struct region region)
{
    const struct cluster_state *view = state;
    const struct list *list = &view->rows.list;
    const struct region body = region_part(region, ui->body),
                        foot = region_below(region, ui->body.row + ui->body.rows);
    chrome_title(ui, region,
                 *ui->filter ? text_label("filter: %s", ui->filter).text
                 : view->rows.order.column == BY_LIST
                     ? ""
                     : text_label("sort: %s", cluster_order_names[view->rows.order.column]).text);
    paint_counts(ui, region_rows(region, 1, 1));
    cluster_line_headings(&view->line, region_rows(region, HEAD_ROWS - 1, 1));
    int row = 0;
    for (size_t position = list->top; position < view->end; position++) {
        const int height = height_of(view, ui, position, view->shown_zoom);
        paint_row(view, ui, region_rows(body, row, height), position);
        row += height;
    }
    if (!list->count)
        chrome_empty(body, "No node matches the filter. Esc clears it.");
    else if (view->shown_zoom < SHOW_GRID)
        paint_preview(ui, region_below(body, row));
    chrome_rule_with_colours(
        ui, foot,
        region.ascii ? " 1-9 works  : waits  xN: N cores in a bar "
                     : " ▁▄▇ works  ░ waits  xN: N cores in a bar ",
        view->used_rows > body.rows
            ? text_label(" row %zu of %zu goes on: Enter shows it all ", view->end, list->count)
                  .text
            : list_position(list, view->end).text);
    paint_detail(ui, region_below(foot, 1));
}

static void act(void *state, struct ui *ui, enum action action)
{
    struct cluster_state *view = state;
    struct cluster_rows *rows = &view->rows;
    const bool on_run = rows->list.count && rows->items[rows->list.cursor].count > 1;
    if (list_move(&rows->list, action, view->shown_zoom == SHOW_LINE ? ui->body.rows : 2)) {
        state_go_to(ui, first_node(view, rows->list.cursor), NULL);
    } else if (action == ACT_SORT || action == ACT_INVERT) {
        state_reorder(ui, &rows->order, action, CLUSTER_ORDERS);
    } else if (on_run && (action == ACT_OPEN || action == ACT_ZOOM_IN)) {
        rows->unfolded = ui->outdated = true;
    } else if (action == ACT_OPEN || action == ACT_RIGHT) {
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
    struct cluster_state *view = state;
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

const struct view cluster_view = { .name = "Cluster",
                                   .state_size = sizeof(struct cluster_state),
                                   .first_state =
                                       &(const struct cluster_state){ .zoom = ZOOM_AUTO },
                                   .clear = clear,
                                   .refresh = refresh,
                                   .layout = layout,
                                   .draw = draw,
                                   .act = act,
                                   .click = click };
