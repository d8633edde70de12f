/* The history view: graphs, and below them a row over time for each node, core or rank. */

#include "draw/widgets.h"
#include "ui/chrome.h"
#include "ui/views/history_graphs.h"
#include "ui/views/time_axis.h"
#include "util/alloc.h"

enum { NAME_COLS = 16, NOW_COLS = 12, MIN_LIST_ROWS = 4, MIN_FULL_SCALE = 1 << 20 };

enum row_kind { ROWS_NODES, ROWS_CORES, ROWS_RANKS, ROW_KINDS };

struct history_state {
    enum row_kind rows;
    const struct figure *figure; /* what the rows of nodes or ranks show */
    struct list list;
    int age;               /* of the cursor, in intervals */
    struct time_axis axis; /* of the rows */
    int graph_rows;
};

struct history_row {
    struct label name;
    struct series series;
    size_t node;
    const struct rank *rank;
    struct series waiting; /* the part of the CPU's load that is drawn hollow */
};

static const struct figure *first_figure(enum figure_scope scope)
{
    return figure_next(NULL, scope, IN_HISTORY);
}

static struct history_row rank_row(const struct ui *ui, const struct figure *figure,
                                   size_t position)
{
    const struct placement *placement = ui->analysis->placements.jobs;
    for (; position >= placement->rank_count; placement++)
        position -= placement->rank_count;
    const struct rank_ref ref = placement->ranks[position];
    const struct node *node = &ui->cluster->nodes[ref.node];
    struct history_row row = { .name = text_label("%5u %s", ref.number, node->name),
                               .node = ref.node,
                               .rank = node_rank_of(node, ref.pid) };
    if (row.rank)
        row.series = history_of_rank(node, row.rank, figure);
    if (row.rank && figure == first_figure(OF_RANK))
        row.waiting = history_of_rank(node, row.rank, figure_named(OF_RANK, "waiting"));
    return row;
}

static struct history_row core_row(const struct ui *ui, int core)
{
    const struct node *node = &ui->cluster->nodes[ui->node];
    const struct topo *topo = node->machine.topo;
    const int pu = topo && core < topo->core_count ? topo->pu_order[topo->core_start[core]] : 0;
    return (struct history_row){ text_label("core %-3d P#%d", core, pu),
                                 history_of_core(node, core), .node = ui->node };
}

static struct history_row row_at(const struct history_state *view, const struct ui *ui,
                                 size_t position)
{
    if (view->rows == ROWS_RANKS)
        return rank_row(ui, view->figure, position);
    if (view->rows == ROWS_CORES)
        return core_row(ui, (int)position);
    const struct node *node = &ui->cluster->nodes[position];
    struct history_row row = { text_label("%s", node->name), history_of_node(node, view->figure),
                               .node = position };
    if (view->figure == first_figure(OF_NODE))
        row.waiting = history_of_node(node, figure_named(OF_NODE, "waiting"));
    return row;
}

static void follow_cursor(const struct history_state *view, struct ui *ui)
{
    const struct history_row row = row_at(view, ui, view->list.cursor);
    state_go_to(ui, row.node, row.rank);
    if (view->rows == ROWS_CORES)
        ui->core = (int)view->list.cursor;
}

static void find_cursor_rank(struct list *list, const struct ui *ui)
{
    size_t position = 0;
    EACH_PLACEMENT (placement, &ui->analysis->placements) {
        for (size_t i = 0; i < placement->rank_count; i++, position++) {
            if (placement->ranks[i].node == ui->node &&
                (!ui->pid || placement->ranks[i].pid == ui->pid)) {
                list->cursor = position;
                return;
            }
        }
    }
}

static void refresh(void *state, struct ui *ui)
{
    struct history_state *view = state;
    const struct topo *topo = ui->cluster->nodes[ui->node].machine.topo;
    if (!view->figure)
        view->figure = first_figure(OF_NODE);
    if (view->rows == ROWS_NODES) {
        view->list.count = ui->cluster->count;
        view->list.cursor = ui->node;
    } else if (view->rows == ROWS_CORES) {
        view->list.count = topo ? (size_t)topo->core_count : 0;
        view->list.cursor = (size_t)ui->core;
    } else {
        view->list.count = ui->analysis->placements.rank_count;
        find_cursor_rank(&view->list, ui);
    }
}

/* The rows get a third of the room, or less if they are few. */
static void layout(void *state, struct ui *ui)
{
    struct history_state *view = state;
    const int room = ui->size.rows - chrome_note_rows(ui) - 5;
    const int rows = int_min(int_max(room / 3, MIN_LIST_ROWS), int_max((int)view->list.count, 1));
    view->graph_rows = room - rows >= MIN_GRAPH_ROWS ? room - rows : 0;
    view->axis = time_axis_fit(ui->cluster, ui->size.cols - NAME_COLS - NOW_COLS - 1);
    view->age = int_clamp(view->age, 0, view->axis.ages - 1);
    ui->body = (struct rect){ 2 + view->graph_rows, 0, room - view->graph_rows, ui->size.cols };
    list_fit(&view->list, ui->body.rows);
}

/* The value that is drawn as full: the highest in sight, unless it is a percentage. */
static float full_scale(const struct history_state *view, const struct ui *ui)
{
    if (view->figure->unit == UNIT_PERCENT)
        return 100;
    float highest = MIN_FULL_SCALE;
    for (size_t i = view->list.top; i < list_end(&view->list, ui->body.rows); i++) {
        const struct series series = row_at(view, ui, i).series;
        for (int age = 0; age < view->axis.ages; age++)
            highest = fmaxf(highest, series_value(series, ui->cluster->intervals, age));
    }
    return highest;
}

static void paint_row(const struct history_state *view, const struct ui *ui, struct region line,
                      size_t position, float full)
{
    const struct time_axis *axis = &view->axis;
    const struct history_row row = row_at(view, ui, position);
    const bool chosen = position == view->list.cursor;
    region_put(line, 0, 0, ROLE_ACCENT | STYLE_BOLD, chosen ? '>' : ' ');
    region_text(region_line(line, 0, 1, NAME_COLS - 1),
                chosen ? STYLE_REVERSE | STYLE_BOLD : ROLE_TEXT, row.name.text);
    for (int col = 0; col < axis->cols; col++) {
        const int age = time_axis_age(axis, col);
        const float percent = series_value(row.series, ui->cluster->intervals, age) * (100 / full);
        const float waiting = fmaxf(series_value(row.waiting, ui->cluster->intervals, age), 0);
        if (age < axis->ages)
            draw_work(region_line(line, 0, NAME_COLS + 1 + col, 1), heat_style(percent),
                      (struct core_load){ percent, waiting });
    }
    region_right(
        line, 0, line.cols - 1, ROLE_TEXT,
        figure_text(view->figure->unit, series_value(row.series, ui->cluster->intervals, view->age))
            .text);
}

static void paint_axis(const struct history_state *view, const struct ui *ui, struct region line)
{
    const char *title =
        view->rows == ROWS_CORES ? ui->cluster->nodes[ui->node].name : view->figure->title;
    const int style = ROLE_MUTED | STYLE_BOLD;
    region_text(region_line(line, 0, 1, NAME_COLS - 1), style, title);
    time_axis_paint(&view->axis, ui->cluster, region_line(line, 0, NAME_COLS + 1, view->axis.cols),
                    view->age, 'v');
    region_right(line, 0, line.cols - 1, style, time_axis_label(ui->cluster, view->age).text);
}

static struct label rate_text(const struct node *node, enum traffic kind)
{
    return figure_text(UNIT_BYTES_PER_SECOND, node->sample.traffic[kind]);
}

static void paint_detail(const struct ui *ui, struct region region)
{
    const struct node *node = &ui->cluster->nodes[ui->node];
    const int col = region_print(region, 0, 1, ROLE_TEXT | STYLE_BOLD, "> %s  ", node->name);
    region_print(region, 0, col, ROLE_TEXT, "%sFabric in %s, out %s   Ethernet in %s, out %s",
                 isnan(sample_clock(&node->sample))
                     ? ""
                     : text_label("%.0f MHz   ", sample_clock(&node->sample)).text,
                 rate_text(node, FABRIC_IN).text, rate_text(node, FABRIC_OUT).text,
                 rate_text(node, ETHERNET_IN).text, rate_text(node, ETHERNET_OUT).text);
    chrome_notes(ui, region_below(region, 1));
}

static void draw(const void *state, const struct ui *ui, struct region region)
{
    static const char *const kinds[ROW_KINDS] = { "nodes", "cores", "ranks" };
    const struct history_state *view = state;
    const struct region body = region_part(region, ui->body),
                        foot = region_below(region, ui->body.row + ui->body.rows);
    const size_t end = list_end(&view->list, body.rows);
    const float full = full_scale(view, ui);
    chrome_title(ui, region, kinds[view->rows]);
    if (view->axis.ages) {
        if (view->graph_rows)
            history_graphs_paint(ui, region_rows(region, 1, view->graph_rows), view->figure,
                                 view->age);
        paint_axis(view, ui, region_rows(region, 1 + view->graph_rows, 1));
        for (size_t i = view->list.top; i < end; i++)
            paint_row(view, ui, region_rows(body, (int)(i - view->list.top), 1), i, full);
        if (!view->list.count)
            chrome_empty(body, "There is nothing of this kind: g shows other rows.");
    } else {
        chrome_empty(body, "Waiting for the first interval.");
    }
    const struct label legend =
        text_label(" %s up to %s%s ", region.ascii ? ". idle  1-9" : "· idle  ▁▂▃▄▅▆▇",
                   figure_text(view->figure->unit, full).text,
                   view->figure->unit == UNIT_BYTES_PER_SECOND ? ", in plus out" : "");
    chrome_rule(foot, legend.text, view->axis.ages ? list_position(&view->list, end).text : "");
    paint_detail(ui, region_below(foot, 1));
}

static void act(void *state, struct ui *ui, enum action action)
{
    struct history_state *view = state;
    if (list_move(&view->list, action, ui->body.rows)) {
        follow_cursor(view, ui);
    } else if (action == ACT_LEFT || action == ACT_RIGHT) {
        view->age += action == ACT_LEFT ? 1 : -1;
    } else if (action == ACT_OPEN) {
        state_show(ui, VIEW_NODE);
    } else if (action == ACT_ROWS) {
        view->rows = (view->rows + 1) % ROW_KINDS;
        view->figure = first_figure(view->rows == ROWS_RANKS ? OF_RANK : OF_NODE);
        ui->outdated = true;
    } else if (action == ACT_FIGURE) {
        const struct figure *next = figure_next(view->figure, view->figure->scope, IN_HISTORY);
        if (next && next->flags & OF_GPUS && !cluster_most_gpus(ui->cluster))
            next = figure_next(next, next->scope, IN_HISTORY);
        view->rows = view->rows == ROWS_CORES ? ROWS_NODES : view->rows;
        view->figure = next ? next : first_figure(view->figure->scope);
        ui->outdated = true;
    }
}

static void click(void *state, struct ui *ui, int row, int col)
{
    struct history_state *view = state;
    if (list_pick(&view->list, row))
        follow_cursor(view, ui);
    if (col > NAME_COLS)
        view->age = time_axis_age(&view->axis, col - NAME_COLS - 1);
}

const struct view history_view = { .name = "History",
                                   .state_size = sizeof(struct history_state),
                                   .refresh = refresh,
                                   .layout = layout,
                                   .draw = draw,
                                   .act = act,
                                   .click = click };
