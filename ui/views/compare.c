/* The compare view: will something built here run there? */
#include <stdlib.h>

#include "ui/chrome.h"
#include "ui/compare_table.h"
#include "util/alloc.h"

enum { MAX_NOTE_ROWS = 200 };

static struct compare_table table_of(struct ui *ui)
{
    struct compare_view *view = &ui->compare_view;
    const struct comparison *comparison = ui->analysis->comparison;
    view->baseline = view->baseline < comparison->columns ? view->baseline : 0;
    view->cursor = view->cursor < comparison->columns ? view->cursor : comparison->columns - 1;
    /* With one class there is little that differs, so its description is shown whole. */
    struct compare_table table = {
        comparison,   view->baseline, 0, 0, view->all_rows != (comparison->class_count == 1),
        ui->size.cols
    };
    table.cursor = compare_table_column_at(&table, view->cursor);
    const int others = (int)compare_table_shown(&table) - 1, position = (int)view->cursor;
    const int first = position ? int_clamp((int)view->first, position - others, position - 1) : 0;
    table.first = view->first = (size_t)int_clamp(first, 0, (int)comparison->columns - 1 - others);
    return table;
}

/* The notes scroll with the table, so that all of them can be read. */
static struct canvas paint_notes(const struct ui *ui, bool ascii)
{
    const struct comparison *comparison = ui->analysis->comparison;
    struct canvas notes = canvas_create((struct size){ MAX_NOTE_ROWS, ui->size.cols }, ascii);
    int row = 0;
    for (size_t c = 0; ui->compare_view.lists_nodes && c < comparison->class_count; c++) {
        char *line =
            alloc_printf("%s: %s", comparison->classes[c].label, comparison->classes[c].hosts);
        row = chrome_note(&notes, row, notes.rows, '>', line);
        free(line);
    }
    for (size_t i = 0; i < comparison->advice_count; i++)
        row = chrome_note(&notes, row, notes.rows, *comparison->advice[i] == '#' ? ' ' : 'i',
                          comparison->advice[i]);
    for (size_t i = 0; i < comparison->findings.count; i++) {
        const struct finding *finding = &comparison->findings.items[i];
        row = chrome_note(&notes, row, notes.rows,
                          finding->severity == SEVERITY_WARNING ? '!' : 'i', finding->message);
    }
    notes.rows = row;
    return notes;
}

static void draw(struct ui *ui, struct canvas *canvas)
{
    struct compare_view *view = &ui->compare_view;
    const struct comparison *comparison = ui->analysis->comparison;
    const size_t classes = comparison->class_count;
    chrome_title(ui, canvas, text_label("%zu class%s", classes, classes == 1 ? "" : "es").text);
    ui->body = (struct rect){ 1, 0, canvas->rows - 4, canvas->cols };
    if (!classes) {
        chrome_empty(canvas, ui->body, "No node has answered. View 1 says why.");
        return;
    }
    const struct compare_table table = table_of(ui);
    struct canvas picture = compare_table_paint(&table, canvas->ascii),
                  notes = paint_notes(ui, canvas->ascii);
    const int rows = picture.rows + notes.rows, room = ui->body.rows;
    view->top = int_clamp(view->top, 0, rows - room);
    canvas_copy(canvas, ui->body, &picture, view->top, 0);
    canvas_copy(canvas, ui->body, &notes, view->top - picture.rows, 0);
    if (view->top + TABLE_HEAD_ROWS < picture.rows)
        canvas_copy(canvas, (struct rect){ 1, 0, TABLE_HEAD_ROWS, canvas->cols }, &picture, 0, 0);
    const struct list list = { (size_t)rows, 0, (size_t)view->top };
    const size_t shown = compare_table_shown(&table);
    if (comparison->advice_count && view->top + room <= picture.rows)
        chrome_note(canvas, canvas->rows - 2, canvas->rows - 1, 'i', comparison->advice[0]);
    chrome_rule(canvas, canvas->rows - 3,
                shown < comparison->columns
                    ? text_label(" = as the base   %zu of %zu columns: Left, Right ", shown,
                                 comparison->columns)
                          .text
                    : " = as the base ",
                list_position(&list, (size_t)int_min(rows, view->top + room)).text);
    canvas_destroy(&picture);
    canvas_destroy(&notes);
}

static void act(struct ui *ui, enum action action)
{
    struct compare_view *view = &ui->compare_view;
    if (!ui->analysis->comparison->class_count)
        return;
    struct list rows = { INT16_MAX, (size_t)view->top, 0 };
    if (list_move(&rows, action, ui->body.rows - TABLE_HEAD_ROWS)) {
        view->top = (int)rows.cursor;
    } else if (action == ACT_LEFT || action == ACT_RIGHT) {
        view->cursor += action == ACT_RIGHT ? 1 : -(size_t)(view->cursor > 0);
    } else if (action == ACT_BASELINE) {
        view->baseline = table_of(ui).cursor;
        view->cursor = 0;
    } else if (action == ACT_DIFFERENCES) {
        view->all_rows = !view->all_rows;
    } else if (action == ACT_OPEN) {
        const struct compare_table table = table_of(ui);
        struct canvas picture = compare_table_paint(&table, true);
        view->lists_nodes = !view->lists_nodes;
        view->top = view->lists_nodes ? picture.rows - 1 : 0;
        canvas_destroy(&picture);
    }
}

static void click(struct ui *ui, int row, int col)
{
    (void)row;
    if (!ui->analysis->comparison->class_count || col < TABLE_LABEL_COLS)
        return;
    const struct compare_table table = table_of(ui);
    const size_t position = (size_t)((col - TABLE_LABEL_COLS) / compare_table_column_cols(&table));
    ui->compare_view.cursor = position ? position + table.first : 0;
}

const struct view compare_view = { "Compare", NULL, draw, act, click };
