/* The hardware view: will something built here run there? */
#include "arch/answer.h"
#include "draw/class_table.h"
#include "draw/compare_table.h"
#include "ui/chrome.h"
#include "util/alloc.h"

enum { MAX_NOTE_ROWS = 200 };

enum detail { DETAIL_CLASSES, DETAIL_DIFFERENCES, DETAIL_ALL, DETAILS };

struct hardware_state {
    enum detail detail;
    struct list classes;
    bool has_baseline; /* the user has chosen one */
    size_t cursor;     /* a position from the left */
    size_t baseline;   /* a column of the comparison */
    size_t first;      /* how many of the other columns are scrolled off */
    int top;
    int table_rows, note_rows; /* as of the last layout */
    bool lists_nodes;
};

static const struct comparison *comparison_of(const struct ui *ui)
{
    return ui->analysis->hardware.comparison;
}

static struct compare_table table_of(const struct hardware_state *view, const struct ui *ui)
{
    /* With one class there is little that differs, so its description is shown whole. */
    struct compare_table table = { .comparison = comparison_of(ui),
                                   .baseline = view->baseline,
                                   .all_rows = view->detail == DETAIL_ALL ||
                                               comparison_of(ui)->class_count == 1,
                                   .cols = ui->size.cols };
    /* The cursor counts the columns that are scrolled off, so `first` is set after it. */
    table.cursor = compare_table_column_at(&table, view->cursor);
    table.first = view->first;
    return table;
}

/* The notes scroll with the table, so that all of them can be read. Returns their rows. */
static int paint_notes(const struct hardware_state *view, const struct ui *ui, struct region region)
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

/* Returns its rows. */
static int paint_answer(const struct hardware_state *view, const struct ui *ui,
                        struct region region)
{
    const struct comparison *comparison = comparison_of(ui);
    AUTO_FREE char *answer = answer_text(comparison, view->baseline);
    int row =
        draw_note(region, answer_failing_nodes(comparison, view->baseline) ? '!' : 'i', answer);
    for (size_t i = 0;
         view->detail == DETAIL_CLASSES && i < comparison->target_count && row < ui->size.rows / 3;
         i++)
        row += draw_note(region_below(region, row), ' ', comparison->advice[i]);
    return row + 1;
}

static void layout_classes(struct hardware_state *view, struct ui *ui)
{
    const struct comparison *comparison = comparison_of(ui);
    view->classes.count = comparison->class_count;
    for (size_t i = 0; ui->is_view_new && i < comparison->compared.nodes.count; i++)
        if (comparison_node(comparison, i) == ui->node)
            view->classes.cursor = comparison->class_of[i];
    ui->is_view_new = false;
    list_fit(&view->classes, ui->body.rows - 1);
}

static void layout(void *state, struct ui *ui)
{
    struct hardware_state *view = state;
    const size_t columns = comparison_of(ui)->columns;
    ui->body = (struct rect){ 1, 0, ui->size.rows - 4, ui->size.cols };
    if (!comparison_of(ui)->class_count)
        return;
    if (view->baseline >= columns || !view->has_baseline)
        view->baseline = answer_usual_builder(comparison_of(ui));
    const int head = 1 + paint_answer(view, ui, region_to_measure(ui->size.cols, false));
    ui->body = (struct rect){ head, 0, int_max(ui->size.rows - head - 2, 0), ui->size.cols };
    layout_classes(view, ui);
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

static void draw_classes(const struct hardware_state *view, const struct ui *ui, struct region body)
{
    class_table_paint(body, comparison_of(ui), view->baseline, view->classes.top,
                      view->classes.cursor);
    int row = (int)view->classes.count + 2;
    EACH_FINDING (finding, &ui->analysis->engine.findings)
        if (finding->check->topic == ABOUT_MACHINES && row < body.rows)
            row += draw_note(region_below(body, row), severity_signs[finding->severity],
                             finding->message);
}

static void draw(const void *state, const struct ui *ui, struct region region)
{
    const struct hardware_state *view = state;
    const struct comparison *comparison = comparison_of(ui);
    const size_t classes = comparison->class_count;
    const struct region body = region_part(region, ui->body);
    chrome_title(ui, region, text_label("%zu class%s", classes, classes == 1 ? "" : "es").text);
    if (!classes) {
        chrome_empty(body, "No node has answered. View 1 says why.");
        return;
    }
    paint_answer(view, ui, region_below(region, 1));
    if (view->detail == DETAIL_CLASSES) {
        draw_classes(view, ui, region_below(region, ui->body.row));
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
}

static void act_on_classes(struct hardware_state *view, struct ui *ui, enum action action)
{
    const struct comparison *comparison = comparison_of(ui);
    if (action == ACT_BASELINE) {
        view->has_baseline = !view->has_baseline || view->baseline != view->classes.cursor;
        view->baseline = view->classes.cursor;
    } else if (list_move(&view->classes, action, ui->body.rows - 1) || action == ACT_OPEN) {
        state_go_to(
            ui, comparison_node(comparison, comparison->classes[view->classes.cursor].members[0]),
            NULL);
    }
    if (action == ACT_OPEN)
        state_show(ui, VIEW_NODE);
}

static void act(void *state, struct ui *ui, enum action action)
{
    struct hardware_state *view = state;
    if (!comparison_of(ui)->class_count)
        return;
    struct list rows = { INT16_MAX, (size_t)view->top, 0 };
    if (action == ACT_DIFFERENCES) {
        view->detail = (view->detail + 1) % DETAILS;
    } else if (view->detail == DETAIL_CLASSES) {
        act_on_classes(view, ui, action);
    } else if (list_move(&rows, action, ui->body.rows - TABLE_HEAD_ROWS)) {
        view->top = (int)rows.cursor;
    } else if (action == ACT_LEFT && view->cursor) {
        view->cursor--;
    } else if (action == ACT_RIGHT) {
        view->cursor++;
    } else if (action == ACT_BASELINE) {
        view->baseline = table_of(view, ui).cursor;
        view->has_baseline = true;
        view->cursor = 0;
    } else if (action == ACT_OPEN) {
        view->lists_nodes = !view->lists_nodes;
        view->top = view->lists_nodes ? view->table_rows - 1 : 0;
    }
}

static void click(void *state, struct ui *ui, int row, int col)
{
    struct hardware_state *view = state;
    if (view->detail == DETAIL_CLASSES && row)
        list_pick(&view->classes, row - 1);
    if (view->detail == DETAIL_CLASSES || !comparison_of(ui)->class_count || col < TABLE_LABEL_COLS)
        return;
    const struct compare_table table = table_of(view, ui);
    const size_t position = (size_t)((col - TABLE_LABEL_COLS) / compare_table_column_cols(&table));
    view->cursor = position ? position + table.first : 0;
}

const struct view hardware_view = { .name = "Hardware",
                                    .state_size = sizeof(struct hardware_state),
                                    .layout = layout,
                                    .draw = draw,
                                    .act = act,
                                    .click = click };
