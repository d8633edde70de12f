/* The columns of a table. */
#include "ui/columns.h"

/* The one that asks for the widest terminal goes first. */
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
    int spare = terminal_cols - margin, shares = 0;
    for (struct column *column = columns; column < columns + count; column++) {
        if (!column->cols)
            column->gap = column->share = 0;
        spare -= column->gap + column->cols;
        shares += column->share;
    }
    int col = 0;
    for (struct column *column = columns; column < columns + count; column++) {
        if (spare > 0 && shares > 0)
            column->cols += spare * column->share / shares;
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

void columns_print_titles(struct region line, const struct column *columns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        column_print(line, &columns[i], ROLE_MUTED | STYLE_BOLD, columns[i].title);
}
