/* Paints the comparison of node classes as a table. */
#include "draw/compare_table.h"

#include <string.h>

#include "util/text.h"

enum { MIN_COLUMN_COLS = 13, MAX_COLUMN_COLS = 40, TABLE_PAGE_COLS = 80, MAX_CELL_ROWS = 3 };

static bool is_shown(const struct compare_table *table, const struct arch_row *row)
{
    return table->all_rows || row->differs || !*row->section;
}

int compare_table_column_cols(const struct compare_table *table)
{
    const struct comparison *comparison = table->comparison;
    int widest = MIN_COLUMN_COLS;
    for (size_t c = 0; c < comparison->columns; c++) {
        for (size_t r = 0; r < comparison->row_count; r++)
            if (is_shown(table, &comparison->rows[r]))
                widest = int_max(widest, text_cols(comparison->rows[r].cells[c].text.text) + 3);
        if (c < comparison->class_count)
            widest = int_max(widest, text_cols(comparison->classes[c].label) + 3);
    }
    if (!table->cols) /* wide enough for the names of CPUs; longer texts take more rows */
        return int_min(widest, int_max((TABLE_PAGE_COLS - TABLE_LABEL_COLS) /
                                           int_max((int)comparison->columns, 1),
                                       MIN_COLUMN_COLS + 2));
    const int room = table->cols - TABLE_LABEL_COLS;
    const int columns = int_clamp(room / MIN_COLUMN_COLS, 1, (int)comparison->columns);
    return int_clamp(room / columns, MIN_COLUMN_COLS, int_max(widest, MAX_COLUMN_COLS));
}

size_t compare_table_visible_columns(const struct compare_table *table)
{
    const int columns = (int)table->comparison->columns;
    return (size_t)(table->cols ? int_clamp((table->cols - TABLE_LABEL_COLS) /
                                                compare_table_column_cols(table),
                                            1, columns)
                                : columns);
}

size_t compare_table_column_at(const struct compare_table *table, size_t position)
{
    if (!position)
        return table->baseline;
    const size_t other = position - 1 + table->first;
    return other < table->baseline ? other : other + 1;
}

static struct label column_name(const struct comparison *comparison, size_t column)
{
    return text_label("%s", column < comparison->class_count ? comparison->classes[column].label
                                                             : "front end");
}

struct table_painter {
    struct region region;
    const struct compare_table *table;
    int row, width;
    int height; /* of the row so far */
    size_t shown;
};

static void paint_rule(struct table_painter *painter, const char *title, wchar_t joint)
{
    const struct region region = painter->region;
    region_fill(region_line(region, painter->row, 0, region.cols), ROLE_FRAME, L'─');
    for (size_t i = 0; i < painter->shown; i++)
        region_put(region, painter->row, TABLE_LABEL_COLS + (int)i * painter->width, ROLE_FRAME,
                   joint);
    if (*title)
        region_print(region, painter->row, 1, ROLE_ACCENT | STYLE_BOLD, " %s ", title);
    painter->row++;
}

static void paint_cell(struct table_painter *painter, size_t position, int style, const char *text)
{
    const struct rect rect = { painter->row, TABLE_LABEL_COLS + (int)position * painter->width + 2,
                               painter->row < TABLE_HEAD_ROWS ? 1 : MAX_CELL_ROWS,
                               painter->width - 2 };
    painter->height = int_clamp(region_wrap(region_part(painter->region, rect), style, text),
                                painter->height, rect.rows);
}

static void end_row(struct table_painter *painter, const char *label)
{
    region_text(region_line(painter->region, painter->row, 1, TABLE_LABEL_COLS - 1), ROLE_TEXT,
                label);
    for (int i = 0; i < (int)painter->shown; i++)
        region_fill(region_part(painter->region,
                                (struct rect){ painter->row, TABLE_LABEL_COLS + i * painter->width,
                                               painter->height, 1 }),
                    ROLE_FRAME, L'│');
    painter->row += painter->height;
    painter->height = 1;
}

static void paint_head(struct table_painter *painter)
{
    const struct compare_table *table = painter->table;
    const struct comparison *comparison = table->comparison;
    paint_rule(painter, "", L'┬');
    for (size_t i = 0; i < painter->shown; i++) {
        const size_t column = compare_table_column_at(table, i);
        const struct label name = column_name(comparison, column);
        const bool marks =
            !i && comparison->columns > 1 && text_cols(name.text) + 7 <= painter->width;
        paint_cell(painter, i, STYLE_BOLD | (column == table->cursor ? STYLE_REVERSE : 0),
                   marks ? text_label("%s base", name.text).text : name.text);
    }
    end_row(painter, "Class");
    for (size_t i = 0; i < painter->shown; i++) {
        const size_t column = compare_table_column_at(table, i);
        const struct arch_class *class =
            column < comparison->class_count ? &comparison->classes[column] : NULL;
        if (!class)
            paint_cell(painter, i, ROLE_TEXT, "-");
        else if (class->outliers)
            paint_cell(painter, i, ROLE_WARNING,
                       text_label("%zu !%zu", class->count, class->outliers).text);
        else
            paint_cell(painter, i, ROLE_TEXT, text_label("%zu", class->count).text);
    }
    end_row(painter, "Nodes");
}

static void paint_values(struct table_painter *painter, const struct arch_row *row)
{
    const struct arch_cell *base = &row->cells[painter->table->baseline];
    for (size_t i = 0; i < painter->shown; i++) {
        const struct arch_cell *cell = &row->cells[compare_table_column_at(painter->table, i)];
        const char *text = cell->text.text;
        const bool known = cell->kind != CELL_UNKNOWN, is_feature = cell->kind != CELL_VALUE,
                   compared = i && known && base->kind != CELL_UNKNOWN;
        if (compared && *row->section && strcmp(text, base->text.text) == 0)
            paint_cell(painter, i, ROLE_MUTED, is_feature ? text : "=");
        else if (compared && (base->kind == CELL_YES || cell->kind == CELL_NO))
            paint_cell(painter, i, ROLE_WARNING | STYLE_BOLD,
                       cell->kind == CELL_NO ? "MISSING" : "PART");
        else if (compared && is_feature)
            paint_cell(painter, i, ROLE_GOOD, text);
        else
            paint_cell(painter, i, known ? ROLE_TEXT : ROLE_MUTED, text);
    }
    end_row(painter, row->label);
}

/* No more than "should": libraries can still stop a program. */
static void paint_runs(struct table_painter *painter)
{
    const struct comparison *comparison = painter->table->comparison;
    const size_t base = painter->table->baseline;
    paint_rule(painter,
               text_label("Code built with %s=native on %s",
                          isa_option(comparison_first(comparison, base)->isa),
                          column_name(comparison, base).text)
                   .text,
               L'┼');
    for (size_t i = 0; i < painter->shown; i++) {
        const size_t column = compare_table_column_at(painter->table, i);
        if (i && !(comparison->known[base] && comparison->known[column]))
            paint_cell(painter, i, ROLE_MUTED, "?");
        else if (!i || comparison->runs[base * comparison->columns + column])
            paint_cell(painter, i, ROLE_GOOD, i ? "should run" : "runs");
        else
            paint_cell(painter, i, ROLE_ALERT, "MAY CRASH");
    }
    end_row(painter, "On this class");
}

static int table_cols(const struct compare_table *table)
{
    return TABLE_LABEL_COLS +
           (int)compare_table_visible_columns(table) * compare_table_column_cols(table);
}

/* Returns how many rows it takes. */
static int paint(struct region region, const struct compare_table *table)
{
    const struct comparison *comparison = table->comparison;
    struct table_painter painter = { .region = region,
                                     .table = table,
                                     .width = compare_table_column_cols(table),
                                     .height = 1,
                                     .shown = compare_table_visible_columns(table) };
    paint_head(&painter);
    const struct arch_row *row = comparison->rows, *end = row + comparison->row_count;
    for (; row < end && !*row->section; row++)
        paint_values(&painter, row);
    if (comparison->columns > 1 && !table->has_verdict)
        paint_runs(&painter);
    for (const char *section = ""; row < end; row++) {
        if (!is_shown(table, row))
            continue;
        if (strcmp(section, row->section) != 0)
            paint_rule(&painter, row->section, L'┼');
        section = row->section;
        paint_values(&painter, row);
    }
    paint_rule(&painter, "", L'┴');
    return painter.row;
}

struct size compare_table_size(const struct compare_table *table)
{
    return (struct size){ paint(region_to_measure(table_cols(table), false), table),
                          table_cols(table) };
}

void compare_table_paint(struct region window, const struct compare_table *table, int top)
{
    paint(region_part(window, (struct rect){ -top, 0, top + window.rows, table_cols(table) }),
          table);
}
