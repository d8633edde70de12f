/* Paints the comparison of node classes as a table. */
#ifndef RANKTOP_UI_TABLE_H
#define RANKTOP_UI_TABLE_H

#include "analysis/arch/comparison.h"
#include "ui/canvas.h"

struct table {
    const struct comparison *comparison;
    size_t baseline; /* the column that stays put, and that the others are compared with */
    size_t first;    /* how many of the others are scrolled off */
    size_t cursor;   /* a column, or SIZE_MAX */
    bool all_rows;   /* also those that do not differ */
    int cols;        /* of the room; 0 for as many as the whole table needs */
};

enum { TABLE_LABEL_COLS = 15, TABLE_HEAD_ROWS = 2 };

/* For the caller to destroy. */
struct canvas table_paint(const struct table *table, bool ascii);
int table_column_cols(const struct table *table);
size_t table_shown(const struct table *table); /* how many columns there is room for */
/* The column at a position from the left; the baseline is at 0. */
size_t table_column_at(const struct table *table, size_t position);

#endif
