/* The node view: one node's tree, with a cursor on a core. */
#include <stdlib.h>

#include "model/other_load.h"
#include "ui/chrome.h"
#include "ui/messages.h"
#include "ui/tree/tree.h"
#include "ui/widgets.h"
#include "util/alloc.h"

/* The title above; the detail line, one note and the key bar below. */
enum { TITLE_ROWS = 1, FOOT_ROWS = 3 };

static struct size room_of(const struct ui *ui)
{
    return (struct size){ ui->size.rows - TITLE_ROWS - FOOT_ROWS, ui->size.cols };
}

static struct layout layout_of(struct ui *ui, const struct core_map *map)
{
    const struct topo *topo = map->node->topo;
    struct node_view *view = &ui->node_view;
    const struct layout layout =
        view->zoom == ZOOM_AUTO ? layout_best(topo, room_of(ui), tree_digits(map))
                                : layout_create(topo, view->zoom, room_of(ui), tree_digits(map));
    view->shown_zoom = layout.zoom;
    ui->core = int_min(ui->core, topo->core_count - 1);
    return layout;
}

static void paint_title(const struct ui *ui, struct canvas *canvas, const struct node *node)
{
    const struct label age = text_duration((double)(ui->cluster->now - node->sampled) / 1000);
    int col = canvas_print(canvas, 0, 1, ROLE_MUTED, "cluster > ");
    col = canvas_print(canvas, 0, col, ROLE_TAB | STYLE_BOLD, " %s ", node->name);
    if (node->state == NODE_STALE)
        col = canvas_print(canvas, 0, col + 1, ROLE_ALERT, " STALE ");
    const int end = chrome_status(ui, canvas, col + (canvas->cols < 70 ? 0 : 34),
                                  node_has_data(node) ? text_label("%s old", age.text).text : "");
    if (node_has_data(node) && col + 2 + canvas_width(topo_shape(node->topo).text) <= end + 1)
        canvas_print(canvas, 0, col + 2, ROLE_TEXT, "%s", topo_shape(node->topo).text);
}

/* The rank that the cursor was sent to, if it is on this core; else the core's first. */
static const struct rank *rank_under_cursor(struct ui *ui, const struct core_map *map)
{
    const struct rank *rank = node_rank_of(map->node, ui->pid);
    if (!rank || !core_map_has(map, ui->core, (size_t)(rank - map->node->ranks)))
        rank = map->cores[ui->core].rank;
    ui->pid = rank ? rank->process->pid : 0;
    return rank;
}

static int paint_core_detail(struct ui *ui, struct canvas *canvas, int row,
                             const struct core_map *map)
{
    const struct node *node = map->node;
    const struct topo *topo = node->topo;
    const struct rank *rank = rank_under_cursor(ui, map);
    int col = canvas_print(canvas, row, 1, ROLE_TEXT | STYLE_BOLD, "> Core %d ", ui->core);
    for (int i = topo->core_start[ui->core]; i < topo->core_start[ui->core + 1]; i++)
        col = canvas_print(canvas, row, col + 1, ROLE_TEXT, "%s%s %s ",
                           topo->smt == 1 || ui->node_view.logical ? text_label("L#%d = ", i).text
                                                                   : "",
                           text_label("P#%d", topo->pu_order[i]).text,
                           percent_text(node_pu_busy(node, topo->pu_order[i])).text);
    col++;
    for (size_t i = 0; i < node->rank_count && col < canvas->cols; i++)
        if (core_map_has(map, ui->core, i))
            col = canvas_print(canvas, row, col, core_map_badge_style(map, &node->ranks[i]),
                               map->cores[ui->core].count > 1 ? " %ld " : " rank %ld ",
                               node->ranks[i].number);
    if (!rank)
        return canvas_print(canvas, row, col, ROLE_MUTED, "no rank");
    char *relations = ui->marked.pid ? rank_relations_text(ui, node, rank) : NULL;
    if (relations)
        col = canvas_print(canvas, row, col + 1, ROLE_ACCENT, "%s ", relations);
    free(relations);
    return canvas_print(canvas, row, col + 1, ROLE_TEXT, "pid %d %s  %s P#%s", rank->process->pid,
                        rank->process->command,
                        hwloc_bitmap_isequal(rank->cpus, topo->pus) ? "unbound:" : "bound to",
                        cpus_label(rank->cpus, 24).text);
}

static struct label node_figures(const struct node *node)
{
    const struct label memory =
        node->memory < 0 || node->available < 0 || node->available > node->memory
            ? text_label("?")
            : text_label("%s of %s", text_bytes((uint64_t)(node->memory - node->available)).text,
                         text_bytes((uint64_t)node->memory).text);
    return text_label(
        "memory %s   load %s%s", memory.text,
        isnan(node->load_average[0]) ? "?" : text_label("%.1f", node->load_average[0]).text,
        isnan(node->probe_cost)
            ? ""
            : text_label("   %s probe: %.2f%% of a PU", node->probe, node->probe_cost).text);
}

/* Further lines on the cursor's core and the node, most telling first, while rows last. */
static int paint_extras(const struct ui *ui, struct canvas *canvas, int row, int end,
                        const struct core_map *map)
{
    const struct node *node = map->node;
    const struct rank *rank = node_rank_of(node, ui->pid);
    const struct process *other = map->cores[ui->core].other;
    char *relations = rank && !ui->marked.pid ? rank_relations_text(ui, node, rank) : NULL;
    char *who = other ? other_work_describe_fully(ui->cluster, other) : NULL;
    char *binding = rank ? rank_binding_text(node, rank) : NULL;
    const struct label trail = rank ? rank_trail_text(rank) : text_label("%s", "");
    char *lines[] = {
        who ? alloc_printf("* %s", who) : NULL,
        *trail.text ? alloc_string(trail.text) : NULL,
        hwloc_bitmap_iszero(node->topo->offline)
            ? NULL
            : alloc_printf("x offline: P#%s", cpus_label(node->topo->offline, 60).text),
        alloc_string(node_figures(node).text),
        binding ? alloc_printf("%s   %s", binding, relations ? relations : "") : NULL,
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        if (lines[i] && row < end)
            canvas_print(canvas, row++, 3, ROLE_MUTED, "%s", lines[i]);
        free(lines[i]);
    }
    free(who);
    free(binding);
    free(relations);
    return row;
}

/* Keep the cursor in sight, and say which cores are. */
static void scroll(struct ui *ui, struct canvas *canvas, const struct layout *layout, int cores)
{
    struct node_view *view = &ui->node_view;
    const struct rect at = layout->cores[ui->core], body = ui->body;
    view->top = int_clamp(int_clamp(view->top, at.row + at.rows + 2 - body.rows, at.row - 3), 0,
                          layout->size.rows - body.rows);
    view->top = int_min(view->top, at.row);
    view->left = int_clamp(int_clamp(view->left, at.col + at.cols - body.cols, at.col), 0,
                           layout->size.cols - body.cols);
    if (layout->size.rows <= body.rows && layout->size.cols <= body.cols)
        return;
    hwloc_bitmap_t seen = cpus_create();
    const struct rect window = { view->top, view->left, body.rows, body.cols };
    for (int core = 0; core < cores; core++) {
        const struct rect rect = layout->cores[core];
        if (rect_has(window, rect.row, rect.col) &&
            rect_has(window, rect.row + rect.rows - 1, rect.col + rect.cols - 1))
            hwloc_bitmap_set(seen, (unsigned)core);
    }
    chrome_rule(canvas, body.row + body.rows, "",
                text_label(" cores %s of %d ",
                           hwloc_bitmap_iszero(seen) ? "none" : cpus_label(seen, 40).text, cores)
                    .text);
    hwloc_bitmap_free(seen);
}

static void draw(struct ui *ui, struct canvas *canvas)
{
    const struct node *node = &ui->cluster->nodes[ui->node];
    const struct size room = room_of(ui);
    char *status_text = node_status_text(ui->cluster, node);
    paint_title(ui, canvas, node);
    ui->body = (struct rect){ TITLE_ROWS, 0, room.rows, room.cols };
    if (!node_has_data(node)) {
        chrome_empty(canvas, ui->body, status_text);
        chrome_notes(ui, canvas, canvas->rows - 2);
        free(status_text);
        return;
    }
    struct core_map map = core_map_of(ui->analysis, ui->node);
    struct layout layout = layout_of(ui, &map);
    const bool scrolls = layout.size.rows > room.rows || layout.size.cols > room.cols;
    ui->body.rows = int_min(layout.size.rows, room.rows - scrolls);
    ui->body.col = int_max((room.cols - layout.size.cols) / 2, 0);
    scroll(ui, canvas, &layout, node->topo->core_count);
    const struct tree tree = { &map,     &layout,
                               ui->core, ui->node_view.logical,
                               false,    ui->cluster->intervals };
    struct canvas picture = tree_paint(&tree, canvas->ascii);
    canvas_copy(canvas, ui->body, &picture, ui->node_view.top, ui->node_view.left);

    int row = TITLE_ROWS + ui->body.rows + scrolls;
    const int col = paint_core_detail(ui, canvas, row, &map);
    chrome_sparkline(ui, canvas, row++, col, node->history ? node->history->cores + ui->core : NULL,
                     (size_t)node->topo->core_count);
    const int last = canvas->rows - 1;
    row = paint_extras(ui, canvas, row, last - (last - row > 3 ? 2 : 1), &map);
    chrome_notes(ui, canvas, status_text ? chrome_note(canvas, row, last, '!', status_text) : row);
    canvas_destroy(&picture);
    layout_clear(&layout);
    core_map_clear(&map);
    free(status_text);
}

/* Move the cursor by a key, or to a cell of the body if the action is ACT_NONE. */
static void move_cursor(struct ui *ui, enum action action, int row, int col)
{
    const struct node *node = &ui->cluster->nodes[ui->node];
    if (!node_has_data(node))
        return;
    struct core_map map = core_map_of(ui->analysis, ui->node);
    struct layout layout = layout_of(ui, &map);
    const int cores = node->topo->core_count;
    const int down = (action == ACT_DOWN || action == ACT_PAGE_DOWN) -
                     (action == ACT_UP || action == ACT_PAGE_UP);
    const int steps =
        action == ACT_PAGE_UP || action == ACT_PAGE_DOWN ? ui->body.rows / layout.cores[0].rows : 1;
    for (int core = 0; action == ACT_NONE && core < cores; core++)
        if (rect_has(layout.cores[core], row + ui->node_view.top, col + ui->node_view.left))
            ui->core = core;
    for (int step = 0; action != ACT_NONE && step < int_max(steps, 1); step++)
        ui->core = layout_neighbour(&layout, cores, ui->core, down,
                                    (action == ACT_RIGHT) - (action == ACT_LEFT));
    if (action == ACT_HOME || action == ACT_END)
        ui->core = action == ACT_HOME ? 0 : cores - 1;
    rank_under_cursor(ui, &map);
    layout_clear(&layout);
    core_map_clear(&map);
}

static void act(struct ui *ui, enum action action)
{
    struct node_view *view = &ui->node_view;
    if (action >= ACT_UP && action <= ACT_END)
        move_cursor(ui, action, 0, 0);
    else if (action == ACT_NUMBERING)
        view->logical = !view->logical;
    else if (action == ACT_OPEN)
        view->zoom = view->zoom == ZOOM_BOXES ? ZOOM_AUTO : ZOOM_BOXES;
    else if (action == ACT_ZOOM_IN || action == ACT_ZOOM_OUT)
        view->zoom = view->shown_zoom =
            int_clamp(view->shown_zoom + (action == ACT_ZOOM_IN ? -1 : 1), 0, ZOOM_STRIP);
}

static void click(struct ui *ui, int row, int col)
{
    move_cursor(ui, ACT_NONE, row, col);
}

const struct view node_view = { "Node", NULL, draw, act, click };
