/* The history view: a heat map with time across, and nodes, cores or ranks down. */
#include "ui/chrome.h"
#include "ui/widgets.h"

enum { NAME_COLS = 16, NOW_COLS = 12, MAX_INTERVAL_COLS = 4 };

/* One row's ring: of percentages, or of rates. */
struct series {
    struct label name;
    const uint8_t *loads;
    size_t stride;
    const float *rates;
    size_t node;
    const struct rank *rank;
};

static struct rank_ref rank_at(const struct analysis *analysis, size_t position)
{
    const struct placement *placement = analysis->placements;
    for (; position >= placement->rank_count; placement++)
        position -= placement->rank_count;
    return placement->ranks[position];
}

static struct series series_at(const struct ui *ui, size_t position)
{
    const struct history_view *view = &ui->history_view;
    struct series series = { .stride = 1, .node = view->rows == ROWS_NODES ? position : ui->node };
    if (view->rows == ROWS_RANKS) {
        const struct rank_ref ref = rank_at(ui->analysis, position);
        series.node = ref.node;
        series.rank = node_rank_of(&ui->cluster->nodes[ref.node], ref.pid);
        series.name = text_label("%5ld %s", ref.number, ui->cluster->nodes[ref.node].name);
        series.loads = series.rank ? series.rank->process->history : NULL;
        return series;
    }
    const struct node *node = &ui->cluster->nodes[series.node];
    const struct node_history *history = node->history;
    if (view->rows == ROWS_CORES) {
        const struct topo *topo = node->topo;
        const bool exists = topo && position < (size_t)topo->core_count;
        series.name = text_label("core %-3zu P#%d", position,
                                 exists ? topo->pu_order[topo->core_start[position]] : 0);
        series.loads = history && exists ? history->cores + position : NULL;
        series.stride = exists ? (size_t)topo->core_count : 1;
    } else {
        series.name = text_label("%s", node->name);
        if (history && view->metric == METRIC_BUSY)
            series.loads = history->busy;
        else if (history)
            series.rates =
                view->metric == METRIC_INFINIBAND ? history->infiniband : history->ethernet;
    }
    return series;
}

static float value_at(const struct ui *ui, const struct series *series, int age)
{
    if ((uint64_t)age >= ui->cluster->intervals || (!series->loads && !series->rates))
        return NAN;
    const size_t slot = (ui->cluster->intervals - 1 - (uint64_t)age) % HISTORY_LENGTH;
    return series->rates ? series->rates[slot]
                         : history_unpack(series->loads[slot * series->stride]);
}

static void follow_cursor(struct ui *ui)
{
    const size_t cursor = ui->history_view.list.cursor;
    const struct series series = series_at(ui, cursor);
    state_go_to(ui, series.node, series.rank);
    if (ui->history_view.rows == ROWS_CORES)
        ui->core = (int)cursor;
}

static void refresh(struct ui *ui)
{
    struct history_view *view = &ui->history_view;
    const struct topo *topo = ui->cluster->nodes[ui->node].topo;
    if (view->rows == ROWS_NODES) {
        view->list.count = ui->cluster->count;
        view->list.cursor = ui->node;
    } else if (view->rows == ROWS_CORES) {
        view->list.count = topo ? (size_t)topo->core_count : 0;
        view->list.cursor = (size_t)ui->core;
    } else {
        view->list.count = 0;
        bool found = false;
        for (size_t j = 0; j < ui->analysis->job_count; j++) {
            const struct placement *placement = &ui->analysis->placements[j];
            for (size_t i = 0; i < placement->rank_count; i++, view->list.count++) {
                const bool chosen = !found && placement->ranks[i].node == ui->node &&
                                    (!ui->pid || placement->ranks[i].pid == ui->pid);
                view->list.cursor = chosen ? view->list.count : view->list.cursor;
                found |= chosen;
            }
        }
    }
}

/* The map has `ages` intervals of `width` columns each, and ends before column `end`. */
struct time_axis {
    int end, ages, width;
    float top; /* the rate that is drawn as full */
};

static struct time_axis time_axis_of(const struct ui *ui)
{
    const int room = int_max(ui->size.cols - NAME_COLS - NOW_COLS - 1, 1);
    const int known =
        ui->cluster->intervals < HISTORY_LENGTH ? (int)ui->cluster->intervals : HISTORY_LENGTH;
    const int width = int_clamp(room / int_max(known, 1), 1, MAX_INTERVAL_COLS);
    return (struct time_axis){ NAME_COLS + 1 + room, int_min(room / width, known), width, 1 << 20 };
}

static struct label value_text(const struct ui *ui, float value)
{
    const struct history_view *view = &ui->history_view;
    return view->rows == ROWS_NODES && view->metric != METRIC_BUSY ? rate_text(value)
                                                                   : percent_text(value);
}

static void paint_row(const struct ui *ui, struct canvas *canvas, int row, size_t position,
                      const struct time_axis *axis)
{
    const struct history_view *view = &ui->history_view;
    const struct series series = series_at(ui, position);
    const bool chosen = position == view->list.cursor;
    canvas_put(canvas, row, 0, ROLE_ACCENT | STYLE_BOLD, chosen ? '>' : ' ');
    canvas_fit(canvas, row, 1, NAME_COLS - 1, chosen ? STYLE_REVERSE | STYLE_BOLD : ROLE_TEXT,
               series.name.text);
    for (int age = 0; age < axis->ages; age++) {
        const float percent = value_at(ui, &series, age) * (series.rates ? 100 / axis->top : 1);
        for (int i = 1; i <= axis->width; i++)
            draw_load(canvas, row, axis->end - age * axis->width - i, heat_style(percent), percent,
                      false);
    }
    canvas_right(canvas, row, canvas->cols - 1, ROLE_TEXT,
                 value_text(ui, value_at(ui, &series, view->age)).text);
}

static struct label ago(const struct cluster *cluster, int age)
{
    const int64_t then =
        cluster->interval_ends[(cluster->intervals - 1 - (uint64_t)age) % HISTORY_LENGTH];
    const int64_t last = cluster->interval_ends[(cluster->intervals - 1) % HISTORY_LENGTH];
    return age ? text_label("-%s", text_duration((double)(last - then) / 1000).text)
               : text_label("now");
}

static void paint_axis(const struct ui *ui, struct canvas *canvas, const struct time_axis *axis)
{
    static const char *const metrics[] = { "CPU", "InfiniBand", "Ethernet" };
    const struct history_view *view = &ui->history_view;
    const int style = ROLE_MUTED | STYLE_BOLD;
    canvas_fit(canvas, 1, 1, NAME_COLS - 1, style,
               view->rows == ROWS_NODES   ? metrics[view->metric]
               : view->rows == ROWS_RANKS ? " RANK NODE"
                                          : ui->cluster->nodes[ui->node].name);
    for (int age = 0; age<axis->ages; age += axis->width> 1 ? 10 : 20)
        if (axis->end - age * axis->width > NAME_COLS + 7)
            canvas_right(canvas, 1, axis->end - age * axis->width, ROLE_MUTED,
                         ago(ui->cluster, age).text);
    if (view->age)
        canvas_put(canvas, 1, axis->end - view->age * axis->width - 1, ROLE_TAB, 'v');
    canvas_right(canvas, 1, canvas->cols - 1, style, ago(ui->cluster, view->age).text);
}

static void paint_detail(const struct ui *ui, struct canvas *canvas, int row)
{
    const struct node *node = &ui->cluster->nodes[ui->node];
    const int col = canvas_print(canvas, row, 1, ROLE_TEXT | STYLE_BOLD, "> %s  ", node->name);
    canvas_print(canvas, row, col, ROLE_TEXT, "InfiniBand in %s, out %s   Ethernet in %s, out %s",
                 rate_text(node->traffic[IB_IN]).text, rate_text(node->traffic[IB_OUT]).text,
                 rate_text(node->traffic[ETHERNET_IN]).text,
                 rate_text(node->traffic[ETHERNET_OUT]).text);
    chrome_notes(ui, canvas, row + 1);
}

static void draw(struct ui *ui, struct canvas *canvas)
{
    static const char *const kinds[] = { "nodes", "cores", "ranks" };
    struct history_view *view = &ui->history_view;
    const int rule = canvas->rows - chrome_note_rows(ui) - 3;
    struct time_axis axis = time_axis_of(ui);
    chrome_title(ui, canvas, kinds[view->rows]);
    ui->body = (struct rect){ 2, 0, rule - 2, canvas->cols };
    view->age = int_clamp(view->age, 0, axis.ages - 1);
    const size_t end = axis.ages ? list_fit(&view->list, ui->body.rows) : view->list.top;
    for (size_t i = view->list.top; i < end; i++) {
        const struct series series = series_at(ui, i);
        for (int age = 0; series.rates && age < axis.ages; age++)
            axis.top = fmaxf(axis.top, value_at(ui, &series, age));
    }
    for (size_t i = view->list.top; i < end; i++)
        paint_row(ui, canvas, ui->body.row + (int)(i - view->list.top), i, &axis);
    if (axis.ages)
        paint_axis(ui, canvas, &axis);
    if (!axis.ages || !view->list.count)
        chrome_empty(canvas, ui->body,
                     !axis.ages ? "Waiting for the first interval."
                                : "There is nothing of this kind: g shows other rows.");
    const bool rates = view->rows == ROWS_NODES && view->metric != METRIC_BUSY;
    chrome_rule(canvas, rule,
                text_label(" %s up to %s%s ", canvas->ascii ? ". idle  1-9" : "· idle  ▁▂▃▄▅▆▇",
                           value_text(ui, rates ? axis.top : 100).text,
                           rates ? ", in plus out" : "")
                    .text,
                axis.ages ? list_position(&view->list, end).text : "");
    paint_detail(ui, canvas, rule + 1);
}

static void act(struct ui *ui, enum action action)
{
    struct history_view *view = &ui->history_view;
    if (list_move(&view->list, action, ui->body.rows)) {
        follow_cursor(ui);
    } else if (action == ACT_LEFT || action == ACT_RIGHT) {
        view->age += action == ACT_LEFT ? 1 : -1;
    } else if (action == ACT_OPEN) {
        state_show(ui, VIEW_NODE);
    } else if (action == ACT_ROWS || action == ACT_METRIC) {
        view->metric = action == ACT_METRIC ? (view->metric + 1) % METRIC_KINDS : METRIC_BUSY;
        view->rows = action == ACT_ROWS ? (view->rows + 1) % ROW_KINDS : ROWS_NODES;
        ui->outdated = true;
    }
}

static void click(struct ui *ui, int row, int col)
{
    const struct time_axis axis = time_axis_of(ui);
    if (list_pick(&ui->history_view.list, row))
        follow_cursor(ui);
    if (col > NAME_COLS)
        ui->history_view.age = (axis.end - 1 - col) / axis.width;
}

const struct view history_view = { "History", refresh, draw, act, click };
