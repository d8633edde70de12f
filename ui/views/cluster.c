/* The cluster view: a line for each node and, where there is room, its tree. */
#include <stdlib.h>

#include "ui/chrome.h"
#include "ui/messages.h"
#include "ui/tree/tree.h"
#include "ui/views/cluster_line.h"
#include "ui/views/cluster_rows.h"
#include "ui/views/strip.h"

enum { HEAD_ROWS = 3, MIN_PREVIEW_ROWS = 8 };

static const struct node *node_of_row(const struct ui *ui, size_t row, size_t *index)
{
    const struct cluster_view *view = &ui->cluster_view;
    *index = view->nodes[view->rows[row].first];
    const struct node *node = &ui->cluster->nodes[*index];
    return view->rows[row].count == 1 && node_has_data(node) ? node : NULL;
}

static struct layout tree_layout(const struct ui *ui, const struct core_map *map, int zoom)
{
    const struct size room = { zoom == SHOW_BOXES ? 0 : 1, ui->size.cols };
    return layout_create(map->node->topo, zoom == SHOW_BOXES ? ZOOM_BOXES : ZOOM_GRID, room,
                         tree_digits(map));
}

static int height_of(const struct ui *ui, size_t row, int zoom)
{
    size_t index;
    const struct node *node = node_of_row(ui, row, &index);
    if (!node || zoom <= SHOW_SOCKETS)
        return node && zoom == SHOW_SOCKETS ? strip_parts(node->topo) : 1;
    struct core_map map = core_map_of(ui->analysis, index);
    struct layout layout = tree_layout(ui, &map, zoom);
    const int rows = layout.size.rows + (zoom == SHOW_BOXES); /* a grid loses its heading */
    layout_clear(&layout);
    core_map_clear(&map);
    return rows;
}

/* Trees if all fit. A row per socket is no gain unless it shows more. */
static int best_zoom(const struct ui *ui)
{
    const struct cluster_view *view = &ui->cluster_view;
    for (int zoom = SHOW_BOXES;
         zoom > SHOW_SOCKETS && view->list.count * 4 <= (size_t)ui->body.rows; zoom--) {
        int rows = 0;
        for (size_t row = 0; row < view->list.count && rows <= ui->body.rows; row++)
            rows += height_of(ui, row, zoom);
        if (rows <= ui->body.rows)
            return zoom;
    }
    return SHOW_LINE;
}

/* A grid loses its heading. The layout is used up. */
static void paint_tree(const struct ui *ui, struct canvas *canvas, int row,
                       const struct core_map *map, struct layout layout)
{
    const struct tree tree = { map,   &layout,
                               -1,    ui->node_view.logical,
                               false, ui->cluster->intervals };
    struct canvas picture = tree_paint(&tree, canvas->ascii);
    canvas_copy(canvas,
                (struct rect){ row, int_max(canvas->cols - picture.cols, 0) / 2, picture.rows,
                               picture.cols },
                &picture, layout.zoom != ZOOM_BOXES, 0);
    canvas_destroy(&picture);
    layout_clear(&layout);
}

/* Rows that the list leaves free show the tree of the node under the cursor. */
static void paint_preview(const struct ui *ui, struct canvas *canvas, int row, int end)
{
    const struct node *node = &ui->cluster->nodes[ui->node];
    if (end - row < MIN_PREVIEW_ROWS || !node_has_data(node))
        return;
    struct core_map map = core_map_of(ui->analysis, ui->node);
    const struct size room = { end - row - 2, canvas->cols };
    struct layout layout = layout_best(node->topo, room, tree_digits(&map));
    if (layout.size.rows <= room.rows && layout.size.cols <= room.cols) {
        canvas_print(canvas, row + 1, 1, ROLE_TEXT | STYLE_BOLD, "%s", node->name);
        paint_tree(ui, canvas, row + 2, &map, layout);
    } else {
        layout_clear(&layout);
    }
    core_map_clear(&map);
}

static void paint_row(struct ui *ui, struct canvas *canvas, int row, size_t position)
{
    struct cluster_view *view = &ui->cluster_view;
    struct cluster_row *item = &view->rows[position];
    const int style = position == view->list.cursor ? STYLE_REVERSE | STYLE_BOLD : ROLE_TEXT;
    size_t index;
    const struct node *node = node_of_row(ui, position, &index);
    canvas_put(canvas, row, 0, ROLE_ACCENT | STYLE_BOLD, position == view->list.cursor ? '>' : ' ');
    if (item->count > 1) {
        if (!item->names)
            item->names = cluster_fold(ui->cluster, view->nodes + item->first, item->count);
        const int col = canvas_print(canvas, row, 1, style, "+ %s",
                                     text_shorten(item->names, (size_t)canvas->cols / 2).text);
        canvas_print(canvas, row, col + 2, ROLE_MUTED, "%zu nodes, all idle", item->count);
        return;
    }
    if (!node) {
        cluster_line_paint(ui, canvas, row, index, NULL, style);
        return;
    }
    struct core_map map = core_map_of(ui->analysis, index);
    cluster_line_paint(ui, canvas, row, index, &map, style);
    if (view->shown_zoom >= SHOW_GRID)
        paint_tree(ui, canvas, row + 1, &map, tree_layout(ui, &map, view->shown_zoom));
    core_map_clear(&map);
}

static void paint_head(const struct ui *ui, struct canvas *canvas)
{
    static const char *const words[] = { "connecting", "live", "stale", "down" };
    static const int styles[] = { ROLE_ACCENT, ROLE_GOOD, ROLE_WARNING, ROLE_WARNING };
    const struct cluster_view *view = &ui->cluster_view;
    const size_t findings = ui->analysis->findings.count;
    chrome_title(ui, canvas,
                 *ui->filter
                     ? text_label("filter: %s", ui->filter).text
                     : text_label("sort: %s", cluster_order_names[view->order.column]).text);
    int col = canvas_print(canvas, 1, 1, ROLE_TEXT | STYLE_BOLD,
                           "%s:", text_count(ui->cluster->count, "node").text);
    for (int i = 1, shown = 0; i <= NODE_DOWN + 1; i++) {
        const int state = i % (NODE_DOWN + 1);
        if (view->states[state])
            col = canvas_print(canvas, 1, col, styles[state], "%s %zu %s", shown++ ? "," : "",
                               view->states[state], words[state]);
    }
    if (canvas->cols >= 70)
        col = canvas_print(canvas, 1, col + 3, ROLE_TEXT, "%s   %s",
                           text_count(ui->analysis->job_count, "job").text,
                           text_count(ui->analysis->rank_count, "rank").text);
    canvas_print(canvas, 1, col + 3,
                 findings_warnings(&ui->analysis->findings) ? ROLE_WARNING | STYLE_BOLD : ROLE_TEXT,
                 "%s", text_count(findings, "finding").text);
}

static void paint_detail(const struct ui *ui, struct canvas *canvas, int row)
{
    const struct node *node = &ui->cluster->nodes[ui->node];
    char *status_text = node_status_text(ui->cluster, node);
    int col = canvas_print(canvas, row, 1, ROLE_TEXT | STYLE_BOLD, "> %s  ", node->name);
    if (status_text) {
        const struct rect rest = { row, col, canvas->rows - 1 - row, canvas->cols - col - 1 };
        row += int_max(canvas_wrap(canvas, rest, ROLE_TEXT, status_text), 1) - 1;
    } else {
        const struct cpuinfo *cpu = node->topo->cpu;
        col = canvas_print(canvas, row, col, ROLE_TEXT, "%s, %s%s%s%s%s",
                           cpu->short_model ? cpu->short_model : cpu->machine,
                           topo_shape(node->topo).text, node->same_as ? "   the same node as " : "",
                           node->same_as ? node->same_as->name : "", node->rank_count ? "   " : "",
                           node->rank_count ? node->ranks[0].process->command : "");
        chrome_sparkline(ui, canvas, row, col, node->history ? node->history->busy : NULL, 1);
    }
    free(status_text);
    chrome_notes(ui, canvas, row + 1);
}

/* Rows differ in height, so scroll by measuring back from the cursor. */
static void scroll(struct ui *ui)
{
    struct list *list = &ui->cluster_view.list;
    const int zoom = ui->cluster_view.shown_zoom;
    if (zoom == SHOW_LINE) {
        list_fit(list, ui->body.rows);
        return;
    }
    size_t top = list->cursor;
    for (int rows = height_of(ui, top, zoom);
         top > list->top && (rows += height_of(ui, top - 1, zoom)) <= ui->body.rows;)
        top--;
    list->top = top;
}

static void draw(struct ui *ui, struct canvas *canvas)
{
    struct cluster_view *view = &ui->cluster_view;
    const int rule = canvas->rows - chrome_note_rows(ui) - 3;
    ui->body = (struct rect){ HEAD_ROWS, 0, rule - HEAD_ROWS, canvas->cols };
    view->shown_zoom = view->zoom == ZOOM_AUTO ? best_zoom(ui) : view->zoom;
    paint_head(ui, canvas);
    cluster_line_headings(ui, canvas, HEAD_ROWS - 1);
    if (view->list.count)
        scroll(ui);
    else
        chrome_empty(canvas, ui->body, "No node matches the filter. Esc clears it.");
    size_t end = view->list.top;
    int row = HEAD_ROWS;
    for (; end < view->list.count && row < rule; end++) {
        paint_row(ui, canvas, row, end);
        row += height_of(ui, end, view->shown_zoom);
    }
    if (view->list.count && view->shown_zoom < SHOW_GRID)
        paint_preview(ui, canvas, row, rule);
    canvas_fill(canvas, (struct rect){ rule, 0, canvas->rows - rule, canvas->cols }, ROLE_TEXT,
                ' ');
    chrome_rule(
        canvas, rule,
        canvas->ascii ? " . idle  1-9 busy  C/ch cores per character "
                      : " · idle  ▁▂▃▄▅▆▇ busy  C/ch cores per character ",
        row > rule && view->list.count
            ? text_label(" row %zu of %zu goes on: Enter shows it all ", end, view->list.count).text
            : list_position(&view->list, end).text);
    paint_detail(ui, canvas, rule + 1);
}

static void follow_cursor(struct ui *ui)
{
    size_t index;
    node_of_row(ui, ui->cluster_view.list.cursor, &index);
    state_go_to(ui, index, NULL);
}

static void act(struct ui *ui, enum action action)
{
    struct cluster_view *view = &ui->cluster_view;
    const bool on_run = view->list.count && view->rows[view->list.cursor].count > 1;
    if (list_move(&view->list, action, view->shown_zoom == SHOW_LINE ? ui->body.rows : 2)) {
        follow_cursor(ui);
    } else if (action == ACT_SORT || action == ACT_INVERT) {
        state_reorder(ui, &view->order, action, CLUSTER_ORDERS);
    } else if (on_run && (action == ACT_OPEN || action == ACT_ZOOM_IN)) {
        view->unfolded = ui->outdated = true;
    } else if (action == ACT_OPEN || action == ACT_RIGHT) {
        state_show(ui, VIEW_NODE);
    } else if (action == ACT_ZOOM_OUT && view->shown_zoom == SHOW_LINE) {
        view->unfolded = false;
        ui->outdated = true;
    } else if (action == ACT_ZOOM_IN || action == ACT_ZOOM_OUT) {
        view->zoom = view->shown_zoom =
            int_min(view->shown_zoom + (action == ACT_ZOOM_IN ? 1 : -1), SHOW_BOXES);
    }
}

static void click(struct ui *ui, int row, int col)
{
    (void)col;
    struct list *list = &ui->cluster_view.list;
    size_t position = list->top;
    while (position < list->count &&
           (row -= height_of(ui, position, ui->cluster_view.shown_zoom)) >= 0)
        position++;
    if (position == list->cursor) {
        act(ui, ACT_OPEN);
    } else if (position < list->count) {
        list->cursor = position;
        follow_cursor(ui);
    }
}

const struct view cluster_view = { "Cluster", cluster_rows_refresh, draw, act, click };
