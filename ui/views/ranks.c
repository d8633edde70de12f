/* The ranks view: a table of all ranks, which unfold to their threads. */
#include <stdlib.h>

#include "model/other_load.h"
#include "ui/chrome.h"
#include "ui/messages.h"
#include "ui/widgets.h"
#include "util/alloc.h"

enum { BY_RANK, BY_CPU, BY_WAIT, BY_MEMORY, BY_THREADS, BY_MOVES, BY_NODE, ORDERS };
enum { RANK, NODE, PID, COMMAND, MASK, LAST, MOVES, CPU, WAIT, MEMORY, THREADS, JOB, BAR, COLUMNS };

static const char *const order_names[ORDERS] = { "rank",    "cpu",   "wait", "memory",
                                                 "threads", "moves", "node" };

static const struct {
    const char *title;
    int cols, share; /* its least width, and its share of spare columns */
    bool left;
    int needs; /* a terminal so wide */
} columns[COLUMNS] = {
    [RANK] = { "RANK", 6, 0, false, 0 },     [NODE] = { "NODE", 8, 2, true, 0 },
    [PID] = { "PID", 7, 0, false, 62 },      [COMMAND] = { "COMMAND", 9, 2, true, 54 },
    [MASK] = { "MASK", 8, 3, true, 0 },      [LAST] = { "LAST", 4, 0, false, 38 },
    [MOVES] = { "MOVES", 5, 0, false, 90 },  [CPU] = { "CPU", 5, 0, false, 0 },
    [WAIT] = { "WAIT", 5, 0, false, 44 },    [MEMORY] = { "MEMORY", 8, 0, false, 72 },
    [THREADS] = { "THR", 4, 0, false, 78 },  [JOB] = { "JOB", 10, 2, true, 104 },
    [BAR] = { "HISTORY", 10, 6, true, 120 },
};

static const struct rank *rank_of(const struct ui *ui, struct rank_ref ref)
{
    return node_rank_of(&ui->cluster->nodes[ref.node], ref.pid);
}

/* Higher comes first. */
static float key_of(int order, struct rank_ref ref, const struct rank *rank)
{
    const struct process *process = rank->process;
    const float keys[ORDERS] = { 0,
                                 rank->run,
                                 rank->wait,
                                 (float)process->rss,
                                 (float)process->thread_count,
                                 (float)process->moves,
                                 -(float)ref.node };
    return isnan(keys[order]) ? -1 : roundf(keys[order]);
}

static int by_key(const void *left, const void *right)
{
    const struct rank_row *a = left, *b = right;
    if (a->key != b->key)
        return a->key > b->key ? -1 : 1;
    if (a->ref.number != b->ref.number)
        return a->ref.number < b->ref.number ? -1 : 1;
    return a->ref.node != b->ref.node ? (a->ref.node < b->ref.node ? -1 : 1)
                                      : a->ref.pid - b->ref.pid;
}

static struct rank_ref *find_unfolded(const struct ranks_view *view, struct rank_ref ref)
{
    for (size_t i = 0; i < view->unfolded_count; i++)
        if (view->unfolded[i].node == ref.node && view->unfolded[i].pid == ref.pid)
            return &view->unfolded[i];
    return NULL;
}

static struct rank_row *list_ranks(const struct ui *ui, size_t *count)
{
    const struct order order = ui->ranks_view.order;
    struct rank_row *rows = alloc_zeroed(ui->analysis->rank_count, sizeof *rows);
    const bool looks = order.column != BY_RANK || *ui->filter;
    *count = 0;
    for (size_t j = 0; j < ui->analysis->job_count; j++) {
        const struct placement *placement = &ui->analysis->placements[j];
        for (const struct rank_ref *ref = placement->ranks;
             ref < placement->ranks + placement->rank_count; ref++) {
            const struct rank *rank = looks ? rank_of(ui, *ref) : NULL;
            if (!looks || (rank && state_passes(ui, &ui->cluster->nodes[ref->node], rank)))
                rows[(*count)++] =
                    (struct rank_row){ *ref, -1, rank ? key_of(order.column, *ref, rank) : 0 };
        }
    }
    if (order.column != BY_RANK)
        qsort(rows, *count, sizeof *rows, by_key);
    return rows;
}

static void follow_cursor(struct ui *ui)
{
    const struct rank_ref ref = ui->ranks_view.rows[ui->ranks_view.list.cursor].ref;
    state_go_to(ui, ref.node, rank_of(ui, ref));
}

static void refresh(struct ui *ui)
{
    struct ranks_view *view = &ui->ranks_view;
    struct list *list = &view->list;
    const int thread = list->cursor < list->count ? view->rows[list->cursor].thread : -1;
    const size_t offset = list->cursor - list->top;
    size_t count;
    struct rank_row *ranks = list_ranks(ui, &count);
    bool found = false;
    list->count = 0;
    for (size_t i = 0; i < count; i++) {
        struct rank_row row = ranks[view->order.inverted ? count - 1 - i : i];
        const struct rank *rank = find_unfolded(view, row.ref) ? rank_of(ui, row.ref) : NULL;
        const bool chosen = row.ref.node == ui->node && (ui->pid ? row.ref.pid == ui->pid : !found);
        for (; row.thread < (rank ? (int)rank->process->thread_count : 0); row.thread++) {
            list->cursor = chosen && row.thread <= thread ? list->count : list->cursor;
            *ARRAY_PUSH(view->rows, list->count) = row;
        }
        found |= chosen;
    }
    free(ranks);
    list->cursor = list->cursor < list->count ? list->cursor : 0;
    list->top = list->cursor > offset ? list->cursor - offset : 0;
    if (list->count)
        follow_cursor(ui);
}

/* widths[c] is 0 for a column that is left out. */
static void fit_columns(int cols, int *widths)
{
    int spare = cols - 2, shares = 0;
    for (int c = 0; c < COLUMNS; c++) {
        widths[c] = cols >= columns[c].needs ? columns[c].cols : 0;
        spare -= widths[c] ? widths[c] + 1 : 0;
        shares += widths[c] ? columns[c].share : 0;
    }
    for (int c = 0; spare > 0 && c < COLUMNS; c++)
        widths[c] += widths[c] ? spare * columns[c].share / shares : 0;
}

/* Returns where the last column starts. */
static int paint_cells(struct canvas *canvas, int row, const int *widths, const struct label *cells,
                       const int *styles)
{
    int col = 1;
    for (int c = 0; c < BAR; col += widths[c] ? widths[c] + 1 : 0, c++) {
        const int pad = columns[c].left ? 0 : int_max(widths[c] - canvas_width(cells[c].text), 0);
        canvas_fit(canvas, row, col + pad, widths[c] - pad, styles[c], cells[c].text);
    }
    return col;
}

static void describe_thread(struct label *cells, const struct thread *thread, int mask_cols)
{
    cells[PID] = text_label("%d", thread->tid);
    cells[COMMAND] = text_label(" %s", thread->name);
    cells[MASK] = cpus_label(thread->mask, (size_t)mask_cols);
    cells[LAST] = thread->cpu < 0 ? text_label("?") : text_label("%d", thread->cpu);
    cells[CPU] = thread->stopped ? text_label("stop") : percent_text(thread->run);
    cells[WAIT] = percent_text(thread->wait);
}

static void describe_rank(struct label *cells, const struct node *node, const struct rank *rank,
                          int mask_cols)
{
    const struct process *process = rank->process;
    cells[RANK] = text_label(rank->number > 9999 ? "%ld" : " %ld ", rank->number);
    cells[NODE] = text_label("%s", node->name);
    cells[PID] = text_label("%d", process->pid);
    cells[COMMAND] = text_label("%s", process->command);
    cells[MASK] = cpus_label(rank->cpus, (size_t)mask_cols);
    cells[LAST] = process->last_cpu < 0 ? text_label("?") : text_label("%d", process->last_cpu);
    cells[MOVES] = text_label("%u", process->moves);
    cells[CPU] = rank->stopped ? text_label("stop") : percent_text(rank->run);
    cells[WAIT] = percent_text(rank->wait);
    cells[MEMORY] = process->rss < 0 ? text_label("?") : text_bytes((uint64_t)process->rss);
    cells[THREADS] = text_label("%zu", process->thread_count);
    cells[JOB] = text_label("%s", rank->job->id);
}

static void paint_row(const struct ui *ui, struct canvas *canvas, int row, size_t position,
                      const int *widths)
{
    const struct rank_row *item = &ui->ranks_view.rows[position];
    const struct node *node = &ui->cluster->nodes[item->ref.node];
    const struct rank *rank = rank_of(ui, item->ref);
    if (!rank || item->thread >= (int)rank->process->thread_count) {
        canvas_print(canvas, row, 8, ROLE_MUTED, "ended");
        return;
    }
    const struct placement *placement = analysis_placement_of(ui->analysis, rank->job);
    const bool dimmed = node->state != NODE_UP || (placement && placement->is_other);
    struct label cells[COLUMNS] = { { "" } };
    int styles[COLUMNS];
    for (int c = 0; c < COLUMNS; c++)
        styles[c] = dimmed || item->thread >= 0 ? ROLE_MUTED : ROLE_TEXT;
    if (item->thread >= 0) {
        describe_thread(cells, &rank->process->threads[item->thread], widths[MASK]);
    } else {
        describe_rank(cells, node, rank, widths[MASK]);
        styles[RANK] = dimmed ? ROLE_MUTED : ROLE_BADGE + rank_hue(rank->number);
        styles[WAIT] = rank->wait >= MIN_WAIT && !dimmed ? ROLE_WARNING : styles[WAIT];
    }
    const int col = paint_cells(canvas, row, widths, cells, styles);
    if (item->thread < 0)
        draw_graph(canvas, (struct rect){ row, col, 1, widths[BAR] },
                   dimmed ? ROLE_MUTED : ROLE_BAR + rank_hue(rank->number), rank->process->history,
                   1, ui->cluster->intervals);
    if (item->thread < 0 && ui->marked.node == item->ref.node && ui->marked.pid == item->ref.pid)
        canvas_put(canvas, row, 0, ROLE_ACCENT | STYLE_BOLD, 'm');
    if (position == ui->ranks_view.list.cursor) {
        canvas_put(canvas, row, 0, ROLE_ACCENT | STYLE_BOLD, '>');
        canvas_restyle(canvas, (struct rect){ row, widths[RANK] + 1, 1, col - widths[RANK] - 1 },
                       STYLE_REVERSE);
    }
}

static int paint_detail(const struct ui *ui, struct canvas *canvas, int row)
{
    const struct node *node = &ui->cluster->nodes[ui->node];
    const struct rank *rank = node_rank_of(node, ui->pid);
    if (!rank)
        return row;
    char *binding = rank_binding_text(node, rank), *relations = rank_relations_text(ui, node, rank);
    int col = canvas_print(canvas, row, 1, ROLE_TEXT | STYLE_BOLD, "> rank %ld  ", rank->number);
    col = canvas_print(canvas, row, col, ROLE_TEXT, "%s", binding);
    chrome_sparkline(ui, canvas, row++, col, rank->process->history, 1);
    col = canvas_print(canvas, row, 3, ROLE_ACCENT, "%s%s", relations, *relations ? "   " : "");
    const struct label trail = rank_trail_text(rank);
    canvas_print(canvas, row, col, ROLE_MUTED, "%s%sjob %s%s%s", trail.text,
                 *trail.text ? "   " : "", rank->job->id, rank->variable ? ", by " : "",
                 rank->variable ? rank->variable : "");
    free(binding);
    free(relations);
    return row + 1;
}

static void draw(struct ui *ui, struct canvas *canvas)
{
    struct ranks_view *view = &ui->ranks_view;
    const int rule = canvas->rows - chrome_note_rows(ui) - 4;
    int widths[COLUMNS], styles[COLUMNS];
    struct label titles[COLUMNS];
    fit_columns(canvas->cols, widths);
    for (int c = 0; c < COLUMNS; c++) {
        titles[c] = text_label("%s", columns[c].title);
        styles[c] = ROLE_MUTED | STYLE_BOLD;
    }
    chrome_title(ui, canvas,
                 *ui->filter ? text_label("filter: %s", ui->filter).text
                             : text_label("sort: %s", order_names[view->order.column]).text);
    canvas_fit(canvas, 1, paint_cells(canvas, 1, widths, titles, styles), widths[BAR], styles[BAR],
               titles[BAR].text);
    ui->body = (struct rect){ 2, 0, rule - 2, canvas->cols };
    const size_t end = list_fit(&view->list, ui->body.rows);
    for (size_t i = view->list.top; i < end; i++)
        paint_row(ui, canvas, ui->body.row + (int)(i - view->list.top), i, widths);
    const char *advice = no_ranks_text(ui);
    if (!view->list.count)
        chrome_empty(canvas, ui->body,
                     advice        ? advice
                     : *ui->filter ? "No rank matches the filter. Esc clears it."
                                   : "Connecting.");
    chrome_rule(canvas, rule, " MASK and LAST are P#  + unfolds threads ",
                list_position(&view->list, end).text);
    if (view->list.count)
        chrome_notes(ui, canvas, paint_detail(ui, canvas, rule + 1));
}

static void act(struct ui *ui, enum action action)
{
    struct ranks_view *view = &ui->ranks_view;
    if (action == ACT_SORT || action == ACT_INVERT)
        state_reorder(ui, &view->order, action, ORDERS);
    if (!view->list.count)
        return;
    const struct rank_ref ref = view->rows[view->list.cursor].ref;
    struct rank_ref *unfolded = find_unfolded(view, ref);
    if (list_move(&view->list, action, ui->body.rows)) {
        follow_cursor(ui);
    } else if (action == ACT_OPEN) {
        follow_cursor(ui);
        state_show(ui, VIEW_NODE);
    } else if ((action == ACT_ZOOM_IN || action == ACT_RIGHT) && !unfolded) {
        *ARRAY_PUSH(view->unfolded, view->unfolded_count) = ref;
        ui->outdated = true;
    } else if ((action == ACT_ZOOM_OUT || action == ACT_LEFT) && unfolded) {
        *unfolded = view->unfolded[--view->unfolded_count];
        ui->outdated = true;
    }
}

static void click(struct ui *ui, int row, int col)
{
    (void)col;
    if (list_pick(&ui->ranks_view.list, row))
        follow_cursor(ui);
}

const struct view ranks_view = { "Ranks", refresh, draw, act, click };
