/* The compare view: will something built here run there? */

#include "draw/compare_table.h"
#include "ui/chrome.h"
#include "util/alloc.h"

enum { MAX_NOTE_ROWS = 200 };

struct compare_state {
    size_t cursor;   /* a position from the left */
    size_t baseline; /* a column of the comparison */
    size_t first;    /* how many of the other columns are scrolled off */
    int top;
    int table_rows, note_rows; /* as of the last layout */
    bool all_rows, lists_nodes;
};

static const struct comparison *comparison_of(const struct ui *ui)
{
    return ui->analysis->hardware.comparison;
}

static struct compare_table table_of(const struct compare_state *view, const struct ui *ui)
{
    /* With one class there is little that differs, so its description is shown whole. */
    struct compare_table table = { .comparison = comparison_of(ui),
                                   .baseline = view->baseline,
                                   .all_rows =
                                       view->all_rows != (comparison_of(ui)->class_count == 1),
                                   .cols = ui->size.cols };
    /* The cursor counts the columns that are scrolled off, so `first` is set after it. */
    table.cursor = compare_table_column_at(&table, view->cursor);
    table.first = view->first;
    return table;
}

/* The notes scroll with the table, so that all of them can be read. Returns their rows. */
static int paint_notes(const struct compare_state *view, const struct ui *ui, struct region region)
{
    const struct comparison *comparison = comparison_of(ui);
    const struct findings *findings = &ui->analysis->engine.findings;
    int row = 0;
    for (size_t c = 0; view->lists_nodes && c < comparison->class_count; c++) {
        AUTO_FREE char *line =
            alloc_printf("%s: %s", comparison->classes[c].label, comparison->classes[c].hosts);
        row += draw_note(region_below(region, row), '>', line);
    }
    for (size_t i = 0; i < comparison->advice_count; i++)
        row += draw_note(region_below(region, row), *comparison->advice[i] == '#' ? ' ' : 'i',
                         comparison->advice[i]);
    EACH_FINDING (finding, findings)
        if (finding->check->topic == ABOUT_MACHINES)
            row += draw_note(region_below(region, row), severity_signs[finding->severity],
                             finding->message);
    return row;
}

static void layout(void *state, struct ui *ui)
{
    struct compare_state *view = state;
    const size_t columns = comparison_of(ui)->columns;
    ui->body = (struct rect){ 1, 0, ui->size.rows - 4, ui->size.cols };
    if (!comparison_of(ui)->class_count)
        return;
    if (view->baseline >= columns)
        view->baseline = 0;
    if (view->cursor >= columns)
        view->cursor = columns - 1;
    struct compare_table table = table_of(view, ui);
    const int others = (int)compare_table_visible_columns(&table) - 1, position = (int)view->cursor;
    const int first = position ? int_clamp((int)view->first, position - others, position - 1) : 0;
    table.first = view->first = (size_t)int_clamp(first, 0, (int)columns - 1 - others);
    view->table_rows = compare_table_size(&table).rows;
    view->note_rows = paint_notes(
        view, ui, region_rows(region_to_measure(ui->size.cols, false), 0, MAX_NOTE_ROWS));
    view->top = int_clamp(view->top, 0, view->table_rows + view->note_rows - ui->body.rows);
}

static void draw(const void *state, const struct ui *ui, struct region region)
{
    const struct compare_state *view = state;
    const struct comparison *comparison = comparison_of(ui);
    const size_t classes = comparison->class_count;
    const struct region body = region_part(region, ui->body);
    chrome_title(ui, region, text_label("%zu class%s", classes, classes == 1 ? "" : "es").text);
    if (!classes) {
        chrome_empty(body, "No node has answered. View 1 says why.");
        return;
    }
    const struct compare_table table = table_of(view, ui);
    const int head =
        view->top + TABLE_HEAD_ROWS < view->table_rows ? TABLE_HEAD_ROWS : 0; /* stays put */
    compare_table_paint(region_rows(body, 0, head), &table, 0);
    compare_table_paint(region_below(body, head), &table, view->top + head);
    paint_notes(view, ui,
                region_part(body, (struct rect){ view->table_rows - view->top, 0, view->note_rows,
                                                 body.cols }));

    const struct region foot = region_below(region, ui->body.row + body.rows);
    const int rows = view->table_rows + view->note_rows;
    const struct list list = { (size_t)rows, 0, (size_t)view->top };
    const size_t shown = compare_table_visible_columns(&table);
    struct label legend = { " = is the same as the base " };
    if (shown < comparison->columns)
        legend = text_label("%s  %zu of %zu columns: Left, Right ", legend.text, shown,
                            comparison->columns);
    chrome_rule(foot, legend.text,
                list_position(&list, (size_t)int_min(rows, view->top + body.rows)).text);
    if (comparison->advice_count && view->top + body.rows <= view->table_rows)
        draw_note(region_below(foot, 1), 'i', comparison->advice[0]);
}

static void act(void *state, struct ui *ui, enum action action)
{
    struct compare_state *view = state;
    if (!comparison_of(ui)->class_count)
        return;
    struct list rows = { INT16_MAX, (size_t)view->top, 0 };
    if (list_move(&rows, action, ui->body.rows - TABLE_HEAD_ROWS)) {
        view->top = (int)rows.cursor;
    } else if (action == ACT_LEFT && view->cursor) {
        view->cursor--;
    } else if (action == ACT_RIGHT) {
        view->cursor++;
    } else if (action == ACT_BASELINE) {
        view->baseline = table_of(view, ui).cursor;
        view->cursor = 0;
    } else if (action == ACT_DIFFERENCES) {
        view->all_rows = !view->all_rows;
    } else if (action == ACT_OPEN) {
        view->lists_nodes = !view->lists_nodes;
        view->top = view->lists_nodes ? view->table_rows - 1 : 0;
    }
}

static void click(void *state, struct ui *ui, int row, int col)
{
    (void)row;
    struct compare_state *view = state;
    if (!comparison_of(ui)->class_count || col < TABLE_LABEL_COLS)
        return;
    const struct compare_table table = table_of(view, ui);
    const size_t position = (size_t)((col - TABLE_LABEL_COLS) / compare_table_column_cols(&table));
    view->cursor = position ? position + table.first : 0;
}

const struct view compare_view = { .name = "Compare",
                                   .state_size = sizeof(struct compare_state),
                                   .layout = layout,
                                   .draw = draw,
                                   .act = act,
                                   .click = click };
