/* The code view: the ranks' stacks, merged into a tree for each job. */
#include <stdlib.h>
#include <string.h>

#include "sections/stack_table.h"
#include "ui/chrome.h"
#include "ui/messages.h"
#include "util/alloc.h"

enum { MAX_RANKS_COLS = 17, DETAIL_ROWS = 2 };

/* Either a row of a tree, or a text. */
struct code_line {
    const struct stack_row *row;
    char *text;
    int style;
    size_t job_index; /* of a job's heading, plus 1; else 0 */
};

struct code_state {
    struct stack_tree *trees;
    size_t tree_count;
    struct code_line *lines;
    struct list list;
    struct column columns[STACK_COLUMNS]; /* as of the last layout */
};

static void clear(void *state)
{
    struct code_state *view = state;
    for (size_t i = 0; i < view->tree_count; i++)
        stack_tree_clear(&view->trees[i]);
    for (size_t i = 0; i < view->list.count; i++)
        free(view->lines[i].text);
    free(view->trees);
    free(view->lines);
}

static void add_line(struct code_state *view, struct code_line line)
{
    *ARRAY_PUSH(view->lines, view->list.count) = line;
}

static void add_job(struct code_state *view, const struct ui *ui, const struct placement *placement)
{
    const struct stack_tree tree = *ARRAY_PUSH(view->trees, view->tree_count) =
        stack_tree_of(placement, ui->cluster);
    add_line(view, (struct code_line){ NULL, placement_name(placement), ROLE_TEXT | STYLE_BOLD,
                                       placement->job_index + 1 });
    for (size_t i = 0; i < tree.count; i++)
        add_line(view, (struct code_line){ .row = &tree.rows[i] });
    char *missing = missing_stacks_text(&tree, placement, ui->cluster, ui->playback.replaying);
    if (missing)
        add_line(view, (struct code_line){ NULL, missing, .style = ROLE_MUTED });
}

static void gather(void *state, const struct ui *ui)
{
    const struct placements *placements = &ui->analysis->placements;
    EACH_PLACEMENT (placement, placements)
        if (!placement->is_other && state_job_matches(ui, placement))
            add_job(state, ui, placement);
}

static void swap_rows(void *state, void *fresh)
{
    struct code_state *view = state;
    const struct code_state old = *view;
    *view = *(struct code_state *)fresh;
    view->list.cursor = old.list.cursor;
    view->list.top = old.list.top;
    *(struct code_state *)fresh = old;
}

/* The cursor goes to the job of the selected rank or node. */
static void refresh(void *state, struct ui *ui)
{
    struct code_state *view = state;
    const struct node *node = &ui->cluster->nodes[ui->node];
    const struct rank *rank = node_rank_of(node, ui->pid);
    if (!rank && node->ranks.count)
        rank = node->ranks.items;
    for (size_t i = 0; ui->is_view_new && rank && i < view->list.count; i++)
        if (view->lines[i].job_index == rank->job->index + 1)
            view->list.cursor = view->list.top = i;
    ui->is_view_new = ui->is_view_new && !view->list.count;
}

static void layout(void *state, struct ui *ui)
{
    struct code_state *view = state;
    ui->body = (struct rect){ 2, 0, ui->size.rows - chrome_note_rows(ui) - DETAIL_ROWS - 4,
                              ui->size.cols };
    list_fit(&view->list, ui->body.rows);
    struct column *columns = memcpy(view->columns, stack_columns, sizeof view->columns);
    columns[STACK_RANKS].cols = int_min(ui->size.cols / 6, MAX_RANKS_COLS);
    columns[STACK_TIME].gap = columns[STACK_CALLS].gap = 1;
    columns[STACK_CALLS].cols = columns[STACK_CALLS].stretch = 1;
    columns_fit(columns, STACK_COLUMNS, ui->size.cols, 1);
    for (size_t i = 0; i < STACK_COLUMNS; i++)
        columns[i].most_cols = columns[i].cols;
}

static void paint_row(struct region line, const struct column *columns, const struct stack_row *row)
{
    const struct stack_texts texts = stack_texts_of(row, columns, line.ascii);
    const bool is_blocked = row->end.call && *row->end.call;
    column_print(line, &columns[STACK_TIME], ROLE_TEXT, texts.time.text);
    column_print(line, &columns[STACK_RANKS], ROLE_ACCENT, texts.ranks.text);
    column_print(line, &columns[STACK_CALLS], is_blocked ? ROLE_WARNING : ROLE_TEXT, texts.calls);
    free(texts.calls);
}

/* The line under the cursor in full. */
static void paint_detail(const struct code_line *line, struct region region)
{
    AUTO_FREE char *text =
        line->row ? stack_text(line->row->path, &line->row->end, MAX_FRAMES, "...") : NULL;
    draw_note(region, '>', text ? text : line->text);
}

/* Other batch jobs have no rows here, so theirs are not worth waiting for. */
static const char *empty_text(const struct ui *ui)
{
    const struct placements *placements = &ui->analysis->placements;
    const char *advice = no_ranks_text(ui);
    if (advice)
        return advice;
    if (*ui->filter)
        return "No job matches the filter. Esc clears it.";
    size_t others = 0;
    EACH_PLACEMENT (placement, placements)
        others += placement->is_other;
    return others && others == placements->job_count ? no_ranks_reason_text(ui->cluster)
                                                     : no_rows_yet_text(ui);
}

static void draw(const void *state, const struct ui *ui, struct region region)
{
    const struct code_state *view = state;
    const struct list *list = &view->list;
    const struct region body = region_part(region, ui->body),
                        foot = region_below(region, ui->body.row + ui->body.rows);
    const size_t end = list_end(list, body.rows);
    chrome_title(ui, region, "");
    columns_print_titles(region_rows(region, 1, 1), view->columns, STACK_COLUMNS);
    for (size_t i = list->top; i < end; i++) {
        const struct region line = region_rows(body, (int)(i - list->top), 1);
        if (view->lines[i].row)
            paint_row(line, view->columns, view->lines[i].row);
        else
            region_text(region_line(line, 0, 1, line.cols - 2), view->lines[i].style,
                        view->lines[i].text);
        if (i == list->cursor)
            region_put(line, 0, 0, ROLE_ACCENT | STYLE_BOLD, '>');
    }
    chrome_rule(foot, " working threads, over the last seconds ", list_position(list, end).text);
    if (!list->count) {
        chrome_empty(body, empty_text(ui));
        return;
    }
    paint_detail(&view->lines[list->cursor], region_rows(foot, 1, DETAIL_ROWS));
    chrome_notes(ui, region_below(foot, 1 + DETAIL_ROWS));
}

static void follow_cursor(const struct code_state *view, struct ui *ui)
{
    const struct stack_row *row = view->lines[view->list.cursor].row;
    if (row)
        state_go_to(ui, row->example.node, state_find_rank(ui, row->example));
}

static void act(void *state, struct ui *ui, enum action action)
{
    struct code_state *view = state;
    if (list_move(&view->list, action, ui->body.rows) || (action == ACT_OPEN && view->list.count))
        follow_cursor(view, ui);
    if (action == ACT_OPEN)
        state_show(ui, VIEW_NODE);
}

static void click(void *state, struct ui *ui, int row, int col)
{
    (void)col;
    struct code_state *view = state;
    if (list_pick(&view->list, row))
        follow_cursor(view, ui);
}

const struct view code_view = { .name = "Code",
                                .state_size = sizeof(struct code_state),
                                .clear = clear,
                                .gather = gather,
                                .swap_rows = swap_rows,
                                .refresh = refresh,
                                .layout = layout,
                                .draw = draw,
                                .act = act,
                                .click = click };
