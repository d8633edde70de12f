/* Paints the comparison of node classes as a table. */
#ifndef RANKTOP_DRAW_COMPARE_TABLE_H
#define RANKTOP_DRAW_COMPARE_TABLE_H

#include "arch/comparison.h"
#include "draw/region.h"

struct compare_table {
    const struct comparison *comparison;
    size_t baseline;  /* the column that stays put, and that the others are compared with */
    size_t first;     /* how many of the others are scrolled off */
    size_t cursor;    /* a column, or SIZE_MAX */
    bool all_rows;    /* also those that do not differ */
    int cols;         /* of the room; 0 for as many as the whole table needs */
    bool has_verdict; /* on a program, so that nothing is said of native code in general */
};

enum { TABLE_LABEL_COLS = 15, TABLE_HEAD_ROWS = 2 };

struct size compare_table_size(const struct compare_table *table);
/* Paint it from so many rows below its top on. */
void compare_table_paint(struct region window, const struct compare_table *table, int top);
int compare_table_column_cols(const struct compare_table *table);
size_t compare_table_visible_columns(const struct compare_table *table);
/* The column at a position from the left; the baseline is at 0. */
size_t compare_table_column_at(const struct compare_table *table, size_t position);

#endif
