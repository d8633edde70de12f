/* The ranks view: a table of all ranks, which unfold to their threads. */
#include <stdlib.h>

#include "draw/widgets.h"
#include "model/activity.h"
#include "sections/rank_table.h"
#include "ui/chrome.h"
#include "ui/messages.h"
#include "ui/views/rank_rows.h"
#include "util/alloc.h"

/* A column for each figure that is IN_RANKS_VIEW stands between these two lists. */
enum { RANK, NODE, PID, COMMAND, MASK, FIRST_FIGURE };
enum { STATE, JOB, HISTORY, LAST_COLUMNS };

enum { WIDE_COLS = 100, WIDE_COMMAND_COLS = 13 };

static const struct column first_columns[FIRST_FIGURE] = {
    [RANK] = { "RANK", .field = FIELD_RANK, .cols = 6, .gap = 1 },
    [NODE] = { "NODE", .field = FIELD_NODE, .cols = 8, .gap = 1, .stretch = 2, .left = true },
    [PID] = { "PID", .field = FIELD_PID, .cols = 7, .gap = 1, .terminal_cols = 62 },
    [COMMAND] = { "COMMAND", .field = FIELD_COMMAND, .cols = 9, .gap = 1, .stretch = 4,
                  .terminal_cols = 54, .left = true },
    [MASK] = { "ALLOWED", .field = FIELD_MASK, .cols = 8, .gap = 1, .stretch = 3, .left = true },
};

static const struct column last_columns[LAST_COLUMNS] = {
    [STATE] = { "STATE", .field = FIELD_STATE, .cols = 8, .gap = 1, .terminal_cols = 96,
                .left = true },
    [JOB] = { "JOB", .field = FIELD_JOB_NAME, .cols = 10, .gap = 1, .stretch = 2,
              .terminal_cols = 116, .left = true },
    [HISTORY] = { "CPU HISTORY", .cols = 11, .gap = 1, .stretch = 6, .terminal_cols = 132,
                  .left = true },
};

struct ranks_state {
    struct rank_rows rows;
    struct column *columns; /* as of the last layout */
    size_t column_count;
    uint64_t seen_figures; /* bit N: the Nth figure with a column has been above 0 for some rank */
};

static void clear(void *state)
{
    struct ranks_state *view = state;
    rank_rows_clear(&view->rows);
    free(view->columns);
}

static void follow_cursor(const struct ranks_state *view, struct ui *ui)
{
    const struct rank_ref ref = view->rows.items[view->rows.list.cursor].ref;
    state_go_to(ui, ref.node, state_find_rank(ui, ref));
}

static void begin_gathering(void *fresh, const void *state)
{
    ((struct ranks_state *)fresh)->rows =
        rank_rows_copy_settings(&((const struct ranks_state *)state)->rows);
}

static void gather(void *fresh, const struct ui *ui)
{
    rank_rows_gather(&((struct ranks_state *)fresh)->rows, ui);
}

static void swap_rows(void *state, void *fresh)
{
    rank_rows_swap(&((struct ranks_state *)state)->rows, &((struct ranks_state *)fresh)->rows);
}

static void refresh(void *state, struct ui *ui)
{
    struct ranks_state *view = state;
    rank_rows_find_cursor(&view->rows, ui);
    if (view->rows.list.count)
        follow_cursor(view, ui);
}

static bool matters_in_sight(const struct ranks_state *view, const struct ui *ui,
                             const struct figure *figure)
{
    for (size_t i = view->rows.list.top; i < list_end(&view->rows.list, ui->body.rows); i++) {
        const struct rank_ref ref = view->rows.items[i].ref;
        const struct figure_target target = { &ui->cluster->nodes[ref.node],
                                              .rank = state_find_rank(ui, ref) };
        if (target.rank && (figure->flags & OF_GPUS ? target.node->machine.devices.gpu_count > 0
                                                    : figure_value(figure, target) > figure->noise))
            return true;
    }
    return false;
}

static void add_column(struct ranks_state *view, struct column column)
{
    *ARRAY_PUSH(view->columns, view->column_count) = column;
}

/* A column that has appeared stays, or the table would jump about. */
static void add_figure_columns(struct ranks_state *view, const struct ui *ui)
{
    uint64_t bit = 1;
    EACH_FIGURE (figure, OF_RANK, IN_RANKS_VIEW) {
        if (!(figure->flags & (HIDES_IF_ZERO | OF_GPUS)) || matters_in_sight(view, ui, figure))
            view->seen_figures |= bit;
        struct column column = rank_table_column(figure);
        column.cols = view->seen_figures & bit ? column.cols : 0;
        add_column(view, column);
        bit <<= 1;
    }
}

static void layout(void *state, struct ui *ui)
{
    struct ranks_state *view = state;
    ui->body = (struct rect){ 2, 0, ui->size.rows - chrome_note_rows(ui) - 6, ui->size.cols };
    list_fit(&view->rows.list, ui->body.rows);
    view->column_count = 0;
    for (size_t i = 0; i < COUNT_OF(first_columns); i++)
        add_column(view, first_columns[i]);
    if (ui->size.cols >= WIDE_COLS)
        view->columns[COMMAND].cols = WIDE_COMMAND_COLS;
    add_figure_columns(view, ui);
    for (size_t i = 0; i < COUNT_OF(last_columns); i++)
        add_column(view, last_columns[i]);
    columns_fit(view->columns, view->column_count, ui->size.cols, 2);
}

static const struct column *last_column(const struct ranks_state *view, int which)
{
    return &view->columns[view->column_count - LAST_COLUMNS + (size_t)which];
}

static struct load_series load_history(const struct node *node, const struct rank *rank)
{
    return (
        struct load_series){ history_of_rank(node, rank, figure_named(OF_RANK, "cpu_per_thread")),
                             history_of_rank(node, rank, figure_named(OF_RANK, "waiting")) };
}

static void paint_value(struct region line, const struct column *column,
                        struct figure_target target, int style)
{
    const struct value value = rank_table_value(column, target);
    const bool warns = style == ROLE_TEXT && column->figure && column->figure->warns_from > 0 &&
                       value.number >= column->figure->warns_from;
    column_paint(line, column, warns ? ROLE_WARNING : style, value);
}

static void paint_thread(const struct ranks_state *view, struct region line,
                         struct figure_target target)
{
    const struct column *columns = view->columns;
    const struct thread *thread = target.thread;
    column_print(line, &columns[PID], ROLE_MUTED, text_label("%d", thread->tid).text);
    column_print(line, &columns[COMMAND], ROLE_MUTED, text_label(" %s", thread->name).text);
    column_paint(line, &columns[MASK], ROLE_MUTED, (struct value){ .cpus = thread->mask });
    for (const struct column *column = &columns[FIRST_FIGURE]; column->figure; column++)
        if (column->figure->flags & OF_THREADS_TOO)
            paint_value(line, column, target, ROLE_MUTED);
}

static const char *state_text(const struct rank *rank)
{
    const char *name = rank_state_names[activity_state(rank)];
    return name ? name : "?";
}

static void paint_rank(const struct ranks_state *view, const struct ui *ui, struct region line,
                       struct figure_target target)
{
    const struct column *columns = view->columns;
    const struct rank *rank = target.rank;
    const struct placement *placement = placements_find(&ui->analysis->placements, rank->job);
    const bool dimmed = target.node->link.state != NODE_UP || (placement && placement->is_other);
    const int style = dimmed ? ROLE_MUTED : ROLE_TEXT;
    column_print(line, &columns[RANK],
                 dimmed ? ROLE_MUTED
                        : colouring_style(ui->colouring, ROLE_BADGE, target.node, rank),
                 text_label(rank->number > 9999 ? "%ld" : " %ld ", rank->number).text);
    for (const struct column *column = &columns[NODE]; column < last_column(view, HISTORY);
         column++)
        paint_value(line, column, target, style);
    draw_graph(column_cell(line, last_column(view, HISTORY)),
               dimmed ? ROLE_MUTED : colouring_style(ui->colouring, ROLE_BAR, target.node, rank),
               load_history(target.node, rank), ui->cluster->intervals);
}

static void paint_row(const struct ranks_state *view, const struct ui *ui, struct region line,
                      size_t position)
{
    const struct rank_row *row = &view->rows.items[position];
    struct figure_target target = { &ui->cluster->nodes[row->ref.node],
                                    .rank = state_find_rank(ui, row->ref) };
    if (!target.rank || row->thread >= (int)target.rank->process->thread_count) {
        region_print(line, 0, view->columns[NODE].col, ROLE_MUTED, "ended");
    } else if (row->thread >= 0) {
        target.thread = &target.rank->process->threads[row->thread];
        paint_thread(view, line, target);
    } else {
        paint_rank(view, ui, line, target);
        if (ui->marked.node == row->ref.node && ui->marked.pid == row->ref.pid)
            region_put(line, 0, 0, ROLE_ACCENT | STYLE_BOLD, 'm');
    }
    if (position == view->rows.list.cursor) {
        const int start = view->columns[NODE].col - 1;
        const struct column *job = last_column(view, JOB);
        region_put(line, 0, 0, ROLE_ACCENT | STYLE_BOLD, '>');
        region_restyle(region_line(line, 0, start, job->col + job->cols + 1 - start),
                       STYLE_REVERSE);
    }
}

/* Returns the rows that it took. */
static int paint_detail(const struct ui *ui, struct region region)
{
    const struct node *node = &ui->cluster->nodes[ui->node];
    const struct rank *rank = node_rank_of(node, ui->pid);
    if (!rank)
        return 0;
    AUTO_FREE char *binding = rank_binding_text(node, rank),
                   *relations = rank_relations_text(ui, node, rank);
    int col = region_print(region, 0, 1, ROLE_TEXT | STYLE_BOLD, "> %s %ld  ", job_noun(rank->job),
                           rank->number);
    col = region_print(region, 0, col, ROLE_TEXT, "%s   %s", state_text(rank), binding);
    chrome_sparkline(ui, region, col, load_history(node, rank));
    col = region_print(region, 1, 3, ROLE_ACCENT, "%s%s", relations, *relations ? "   " : "");
    const struct label trail = rank_trail_text(rank);
    col = region_print(region, 1, col, ROLE_MUTED, "%s%sjob %s", trail.text,
                       *trail.text ? "   " : "", rank->job->name);
    if (rank->job->variable)
        region_print(region, 1, col, ROLE_MUTED, ", by %s", rank->job->variable);
    return 2;
}

static const char *empty_text(const struct ui *ui)
{
    const char *advice = no_ranks_text(ui);
    if (advice)
        return advice;
    return *ui->filter ? "No rank matches the filter. Esc clears it." : no_rows_yet_text(ui);
}

static void draw(const void *state, const struct ui *ui, struct region region)
{
    const struct ranks_state *view = state;
    const struct list *list = &view->rows.list;
    const struct region body = region_part(region, ui->body),
                        foot = region_below(region, ui->body.row + ui->body.rows);
    const size_t end = list_end(list, body.rows);
    chrome_title(ui, region,
                 !view->rows.order.column
                     ? ""
                     : text_label("sort: %s", rank_rows_order_name(&view->rows)).text);
    columns_print_titles(region_rows(region, 1, 1), view->columns, view->column_count);
    for (size_t i = list->top; i < end; i++)
        paint_row(view, ui, region_rows(body, (int)(i - list->top), 1), i);
    chrome_rule_with_colours(ui, foot, " ALLOWED, LAST: its CPUs ", list_position(list, end).text);
    if (list->count)
        chrome_notes(ui, region_below(foot, 1 + paint_detail(ui, region_below(foot, 1))));
    else
        chrome_empty(body, empty_text(ui));
}

static void act(void *state, struct ui *ui, enum action action)
{
    struct ranks_state *view = state;
    if (action == ACT_SORT || action == ACT_INVERT)
        state_reorder(ui, &view->rows.order, action, rank_rows_order_count());
    if (!view->rows.list.count)
        return;
    const bool unfolds = action == ACT_ZOOM_IN || action == ACT_RIGHT;
    if (list_move(&view->rows.list, action, ui->body.rows)) {
        follow_cursor(view, ui);
    } else if (action == ACT_OPEN) {
        follow_cursor(view, ui);
        state_show(ui, VIEW_NODE);
    } else if (unfolds || action == ACT_ZOOM_OUT || action == ACT_LEFT) {
        rank_rows_unfold(&view->rows, unfolds);
        ui->outdated = true;
    }
}

static void click(void *state, struct ui *ui, int row, int col)
{
    (void)col;
    struct ranks_state *view = state;
    if (list_pick(&view->rows.list, row))
        follow_cursor(view, ui);
}

const struct view ranks_view = { .name = "Ranks",
                                 .points_at_rank = true,
                                 .state_size = sizeof(struct ranks_state),
                                 .clear = clear,
                                 .begin_gathering = begin_gathering,
                                 .gather = gather,
                                 .swap_rows = swap_rows,
                                 .refresh = refresh,
                                 .layout = layout,
                                 .draw = draw,
                                 .act = act,
                                 .click = click };
