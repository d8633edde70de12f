/* The columns of a table. */
#include "draw/columns.h"

#include "util/alloc.h"

char *value_shown(const struct value *value, const struct column *column)
{
    if (value->text)
        return alloc_string(value->text);
    if (value->cpus)
        return cpus_text(value->cpus);
    if (column->is_bare && value->unit == UNIT_PERCENT && !isnan(value->number))
        return alloc_printf("%.*f", column->decimals, value->number);
    return alloc_string(figure_text(value->unit, value->number).text);
}

void columns_widen(struct column *columns, size_t count, const struct value *row)
{
    for (size_t i = 0; i < count; i++)
        if (row[i].text)
            columns[i].cols =
                int_clamp(text_cols(row[i].text), columns[i].cols, columns[i].most_cols);
}

/* The column that asks for the widest terminal goes first. */
static void drop_until_they_fit(struct column *columns, size_t count, int terminal_cols, int margin)
{
    for (;;) {
        struct column *least = NULL;
        int cols = margin;
        for (struct column *column = columns; column < columns + count; column++) {
            cols += column->cols ? column->gap + column->cols : 0;
            if (column->cols && column->terminal_cols > (least ? least->terminal_cols : 0))
                least = column;
        }
        if (!least || (cols <= terminal_cols && least->terminal_cols <= terminal_cols))
            return;
        least->cols = 0;
    }
}

void columns_fit(struct column *columns, size_t count, int terminal_cols, int margin)
{
    drop_until_they_fit(columns, count, terminal_cols, margin);
    int spare = terminal_cols - margin, stretches = 0;
    for (struct column *column = columns; column < columns + count; column++) {
        if (!column->cols)
            column->gap = column->stretch = 0;
        spare -= column->gap + column->cols;
        stretches += column->stretch;
    }
    int col = 0;
    for (struct column *column = columns; column < columns + count; column++) {
        if (spare > 0 && stretches > 0)
            column->cols += spare * column->stretch / stretches;
        column->col = col + column->gap;
        col = column->col + column->cols;
    }
}

struct region column_cell(struct region line, const struct column *column)
{
    return region_line(line, 0, column->col, column->cols);
}

void column_print(struct region line, const struct column *column, int style, const char *text)
{
    const int pad = column->left ? 0 : int_max(column->cols - text_cols(text), 0);
    region_text(region_line(line, 0, column->col + pad, column->cols - pad), style, text);
}

void column_paint(struct region line, const struct column *column, int style, struct value value)
{
    AUTO_FREE char *text = value_shown(&value, column);
    column_print(line, column, style,
                 value.cpus ? text_shorten(text, (size_t)column->cols).text : text);
}

void columns_print_titles(struct region line, const struct column *columns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        column_print(line, &columns[i], ROLE_MUTED | STYLE_BOLD, columns[i].title);
}
