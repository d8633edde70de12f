/* The node view: one node's tree, with a cursor on a core. */
#include <stdlib.h>

#include "draw/tree/device_rows.h"
#include "draw/tree/tree.h"
#include "draw/widgets.h"
#include "model/other_load.h"
#include "placement/threading.h"
#include "ui/chrome.h"
#include "ui/messages.h"
#include "util/alloc.h"

/* The tabs above; the detail line, one note and the key bar below. */
enum { TITLE_ROWS = 1, FOOT_ROWS = 3 };

struct node_view_state {
    int zoom;             /* an enum zoom, or ZOOM_AUTO */
    struct layout layout; /* the last one; zeroed if the node has no data */
    int device_rows;
    int name_rows; /* 1, unless the tree needs the row */
    bool scrolls;  /* the tree is larger than the room */
    int top, left; /* scrolled off */
};

static void clear(void *state)
{
    struct node_view_state *view = state;
    layout_clear(&view->layout);
}

/* The rank that the cursor was sent to, if it is on this core; else the core's first. */
static void choose_rank(struct ui *ui, const struct core_map *map)
{
    const struct rank *rank = node_rank_of(map->node, ui->pid);
    if (!rank || !core_map_has(map, ui->core, (size_t)(rank - map->node->ranks.items)))
        rank = map->cores[ui->core].rank;
    ui->pid = rank ? rank->process->pid : 0;
}

static void scroll_to_cursor(struct node_view_state *view, const struct ui *ui)
{
    const struct size size = view->layout.size;
    const struct rect at = view->layout.cores[ui->core], body = ui->body;
    view->top = int_clamp(view->top, at.row + at.rows + 2 - body.rows, at.row - 3);
    view->top = int_min(int_clamp(view->top, 0, size.rows - body.rows), at.row);
    view->left = int_clamp(view->left, at.col + at.cols - body.cols, at.col);
    view->left = int_clamp(view->left, 0, size.cols - body.cols);
}

static struct layout layout_in(const struct node_view_state *view, const struct core_map *map,
                               struct size room)
{
    return view->zoom == ZOOM_AUTO
               ? layout_best(map->node->machine.topo, room, tree_digits(map))
               : layout_create(map->node->machine.topo, view->zoom, room, tree_digits(map));
}

static void layout(void *state, struct ui *ui)
{
    struct node_view_state *view = state;
    const struct node *node = &ui->cluster->nodes[ui->node];
    struct size room = { ui->size.rows - TITLE_ROWS - FOOT_ROWS, ui->size.cols };
    ui->body = (struct rect){ TITLE_ROWS, 0, room.rows, room.cols };
    layout_clear(&view->layout);
    view->layout = (struct layout){ 0 };
    if (!node_has_data(node))
        return;
    AUTO_CLEAR(core_map_clear)
    struct core_map map = core_map_of(ui->analysis, ui->node, ui->colouring);
    view->device_rows =
        int_min(device_rows_paint(region_to_measure(room.cols, false), &map), room.rows / 2);
    room.rows -= view->device_rows;
    view->layout = layout_in(view, &map, room);
    struct layout lower = layout_in(view, &map, (struct size){ room.rows - 1, room.cols });
    view->name_rows = lower.zoom == view->layout.zoom && lower.size.rows < room.rows;
    layout_clear(view->name_rows ? &view->layout : &lower);
    if (view->name_rows)
        view->layout = lower;
    room.rows -= view->name_rows;
    ui->body.row += view->name_rows;
    const struct size size = view->layout.size;
    view->scrolls = size.rows > room.rows || size.cols > room.cols;
    ui->body.rows = int_min(size.rows, view->scrolls ? room.rows - 1 : room.rows);
    ui->body.col = int_max((room.cols - size.cols) / 2, 0);
    ui->core = int_min(ui->core, node->machine.topo->core_count - 1);
    choose_rank(ui, &map);
    scroll_to_cursor(view, ui);
}

static void paint_name(const struct ui *ui, struct region line, const struct node *node)
{
    const int col = region_print(line, 0, 1, ROLE_TAB | STYLE_BOLD, " %s ", node->name);
    if (!node_has_data(node))
        return;
    const struct label age = node_age_text(ui->cluster, node);
    region_print(line, 0, col + 2, ROLE_TEXT, "%s", topo_shape(node->machine.topo).text);
    if (node->link.state == NODE_STALE)
        region_right(line, 0, line.cols - 1, ROLE_ALERT,
                     text_label(" STALE, %s old ", age.text).text);
}

static int paint_pus(const struct ui *ui, struct region line, int col, const struct node *node)
{
    const struct topo *topo = node->machine.topo;
    for (int i = topo->core_start[ui->core]; i < topo->core_start[ui->core + 1]; i++) {
        col++;
        if (ui->logical_numbers)
            col = region_print(line, 0, col, ROLE_TEXT, "L#%d = ", i);
        col = region_print(line, 0, col, ROLE_TEXT, "P#%d %s ", topo->pu_order[i],
                           percent_text(sample_pu_busy(&node->sample, topo->pu_order[i])).text);
    }
    return col;
}

/* Returns the column after its text. */
static int paint_core_detail(const struct ui *ui, struct region line, const struct core_map *map)
{
    const struct node *node = map->node;
    const struct rank *rank = node_rank_of(node, ui->pid);
    int col = region_print(line, 0, 1, ROLE_TEXT | STYLE_BOLD, "> Core %d ", ui->core);
    col = paint_pus(ui, line, col, node) + 1;
    for (size_t i = 0; i < node->ranks.count && col < line.cols; i++)
        if (core_map_has(map, ui->core, i))
            col = region_print(
                line, 0, col, core_map_badge_style(map, &node->ranks.items[i]), " %s%s%ld ",
                map->cores[ui->core].count > 1 ? "" : job_noun(node->ranks.items[i].job),
                map->cores[ui->core].count > 1 ? "" : " ", node->ranks.items[i].number);
    if (!rank)
        return region_print(line, 0, col, ROLE_MUTED, "no rank");
    if (ui->marked.pid) {
        AUTO_FREE char *relations = rank_relations_text(ui, node, rank);
        col = region_print(line, 0, col + 1, ROLE_ACCENT, "%s ", relations);
    }
    return region_print(line, 0, col + 1, ROLE_TEXT, "pid %d %s  %s %s", rank->process->pid,
                        rank->process->program->command,
                        hwloc_bitmap_isequal(rank->cpus, node->machine.topo->pus) ? "unbound:"
                                                                                  : "bound to",
                        cpus_named(rank->cpus).text);
}

static struct label node_figures(const struct node *node)
{
    const struct label memory =
        node->sample.memory < 0 || node->sample.available < 0 ||
                node->sample.available > node->sample.memory
            ? text_label("?")
            : text_label("%s of %s",
                         text_bytes((uint64_t)(node->sample.memory - node->sample.available)).text,
                         text_bytes((uint64_t)node->sample.memory).text);
    return text_label("memory %s", memory.text);
}

/* The busy threads on the cursor's core, if their ranks have several; else NULL. */
static char *threads_text(const struct ui *ui, const struct core_map *map)
{
    struct buffer text = { 0 };
    for (size_t i = 0; i < map->demands.count && text.len < (size_t)ui->size.cols; i++) {
        const struct demand *demand = &map->demands.items[i];
        if (demand->rank->busy_threads < 2 || core_map_core_of(map, demand) != ui->core)
            continue;
        buffer_append(&text, "   ", "%s %ld %s %d: %s, mask %s", job_noun(demand->rank->job),
                      demand->rank->number,
                      demand->process == demand->rank->process ? "thread" : "process",
                      demand->thread->tid, percent_text(demand->thread->run).text,
                      cpus_label(demand->cpus, 16).text);
    }
    return text.data;
}

/* Further lines on the cursor's core and the node, the most useful first, while rows last. Returns
 * the rows that they took. */
static int paint_extras(const struct ui *ui, struct region region, const struct core_map *map)
{
    const struct node *node = map->node;
    const struct rank *rank = node_rank_of(node, ui->pid);
    const struct process *other = map->cores[ui->core].other;
    AUTO_FREE char *relations =
        rank && !ui->marked.pid ? rank_relations_text(ui, node, rank) : alloc_string("");
    AUTO_FREE char *who = other ? other_work_describe_fully(ui->cluster, node, other) : NULL;
    AUTO_FREE char *binding = rank ? rank_binding_text(node, rank) : NULL;
    const struct label trail = rank ? rank_trail_text(rank) : text_label("%s", "");
    char *lines[] = {
        threads_text(ui, map),
        rank ? threading_settings_text(rank) : NULL,
        who ? alloc_printf("* %s", who) : NULL,
        *trail.text ? alloc_string(trail.text) : NULL,
        hwloc_bitmap_iszero(node->machine.topo->offline)
            ? NULL
            : alloc_printf("x offline: %s", cpus_named(node->machine.topo->offline).text),
        alloc_string(node_figures(node).text),
        binding ? alloc_printf("%s   %s", binding, relations) : NULL,
    };
    int row = 0;
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        if (lines[i] && *lines[i] && row < region.rows)
            region_print(region, row++, 3, ROLE_MUTED, "%s", lines[i]);
        free(lines[i]);
    }
    return row;
}

static void paint_cores_in_sight(const struct node_view_state *view, const struct ui *ui,
                                 struct region line, int cores)
{
    LOCAL_BITMAP(seen);
    const struct rect window = { view->top, view->left, ui->body.rows, ui->body.cols };
    for (int core = 0; core < cores; core++) {
        const struct rect rect = view->layout.cores[core];
        if (rect_has(window, rect.row, rect.col) &&
            rect_has(window, rect.row + rect.rows - 1, rect.col + rect.cols - 1))
            hwloc_bitmap_set(seen, (unsigned)core);
    }
    chrome_rule(line, "",
                text_label(" cores %s of %d ",
                           hwloc_bitmap_iszero(seen) ? "none" : cpus_label(seen, 40).text, cores)
                    .text);
}

/* What is below the tree. `status_text` may be NULL. */
static void paint_foot(const struct ui *ui, struct region foot, const struct core_map *map,
                       const char *status_text)
{
    chrome_sparkline(ui, foot, paint_core_detail(ui, foot, map),
                     (struct load_series){ .busy = history_of_core(map->node, ui->core) });
    const struct region rest = region_below(foot, 1);
    const int note_rows = rest.rows > 3 ? 2 : 1;
    int row = paint_extras(ui, region_rows(rest, 0, rest.rows - note_rows), map);
    if (status_text)
        row += draw_note(region_below(rest, row), '!', status_text);
    chrome_notes(ui, region_below(rest, row));
}

static void draw(const void *state, const struct ui *ui, struct region region)
{
    const struct node_view_state *view = state;
    const struct node *node = &ui->cluster->nodes[ui->node];
    const struct region body = region_part(region, ui->body);
    AUTO_FREE char *status_text = node_status_text(ui->cluster, node);
    chrome_title(ui, region, "");
    if (view->name_rows || !node_has_data(node))
        paint_name(ui, region_rows(region, TITLE_ROWS, 1), node);
    if (node_has_data(node)) {
        AUTO_CLEAR(core_map_clear)
        struct core_map map = core_map_of(ui->analysis, ui->node, ui->colouring);
        const struct tree tree = { .map = &map,
                                   .layout = &view->layout,
                                   .cursor = ui->core,
                                   .logical = ui->logical_numbers,
                                   .intervals = ui->cluster->intervals,
                                   .has_colour = ui->has_colour,
                                   .names_node = !view->name_rows };
        tree_paint(body, &tree, view->top, view->left);
        int row = ui->body.row + body.rows;
        if (view->scrolls)
            paint_cores_in_sight(view, ui, region_rows(region, row++, 1),
                                 node->machine.topo->core_count);
        device_rows_paint(region_rows(region, row, view->device_rows), &map);
        paint_foot(ui, region_below(region, row + view->device_rows), &map, status_text);
    } else {
        chrome_empty(region_below(body, 1), status_text);
        chrome_notes(ui, region_below(region, region.rows - 1));
    }
}

static void move_to(struct ui *ui, int core)
{
    AUTO_CLEAR(core_map_clear)
    struct core_map map = core_map_of(ui->analysis, ui->node, ui->colouring);
    ui->core = core;
    choose_rank(ui, &map);
}

/* The core that a key leads to, or -1 if it is no such key. */
static int core_after(const struct layout *shown, const struct ui *ui, enum action action,
                      int cores)
{
    const int page = int_max(ui->body.rows / shown->cores[0].rows, 1);
    const struct {
        enum action action;
        int down, right, steps;
    } moves[] = {
        { ACT_UP, -1, 0, 1 },   { ACT_DOWN, 1, 0, 1 },        { ACT_LEFT, 0, -1, 1 },
        { ACT_RIGHT, 0, 1, 1 }, { ACT_PAGE_UP, -1, 0, page }, { ACT_PAGE_DOWN, 1, 0, page },
    };
    if (action == ACT_HOME || action == ACT_END)
        return action == ACT_HOME ? 0 : cores - 1;
    for (size_t i = 0; i < COUNT_OF(moves); i++) {
        if (moves[i].action != action)
            continue;
        int core = ui->core;
        for (int step = 0; step < moves[i].steps; step++)
            core = layout_neighbour(shown, cores, core, moves[i].down, moves[i].right);
        return core;
    }
    return -1;
}

static void act(void *state, struct ui *ui, enum action action)
{
    struct node_view_state *view = state;
    const struct node *node = &ui->cluster->nodes[ui->node];
    if (!node_has_data(node))
        return;
    const int core = core_after(&view->layout, ui, action, node->machine.topo->core_count);
    if (core >= 0)
        move_to(ui, core);
    else if (action == ACT_NUMBERING)
        ui->logical_numbers = !ui->logical_numbers;
    else if (action == ACT_OPEN)
        view->zoom = view->zoom == ZOOM_BOXES ? ZOOM_AUTO : ZOOM_BOXES;
    else if (action == ACT_ZOOM_IN || action == ACT_ZOOM_OUT)
        view->zoom =
            int_clamp((int)view->layout.zoom + (action == ACT_ZOOM_IN ? -1 : 1), 0, ZOOM_STRIP);
}

static void click(void *state, struct ui *ui, int row, int col)
{
    const struct node_view_state *view = state;
    const struct node *node = &ui->cluster->nodes[ui->node];
    for (int core = 0; node_has_data(node) && core < node->machine.topo->core_count; core++)
        if (rect_has(view->layout.cores[core], row + view->top, col + view->left))
            move_to(ui, core);
}

const struct view node_view = { .name = "Node",
                                .points_at_rank = true,
                                .state_size = sizeof(struct node_view_state),
                                .first_state = &(const struct node_view_state){ .zoom = ZOOM_AUTO },
                                .clear = clear,
                                .layout = layout,
                                .draw = draw,
                                .act = act,
                                .click = click };
