/* The columns of a table: their widths on a terminal, their titles and their cells. */
#ifndef RANKTOP_UI_COLUMNS_H
#define RANKTOP_UI_COLUMNS_H

#include <stddef.h>

#include "draw/region.h"

struct column {
    const char *title;
    int cols;          /* the least that it needs, and once fitted what it has; 0 to leave it out */
    int gap;           /* before it */
    int share;         /* of the spare room */
    int terminal_cols; /* it is left out on a narrower terminal */
    bool left;         /* aligned so, and not to the right */
    int col;           /* where it starts, once fitted */
};

/* Fit them into a terminal, leaving `margin` free on the right. */
void columns_fit(struct column *columns, size_t count, int terminal_cols, int margin);
/* `line` is one row that is as wide as the terminal. */
struct region column_cell(struct region line, const struct column *column);
void column_print(struct region line, const struct column *column, int style, const char *text);
void columns_print_titles(struct region line, const struct column *columns, size_t count);

#endif
