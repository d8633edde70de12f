/* A table: its columns, and the values of a row. Pages print tables, and views paint them. */
#ifndef RANKTOP_DRAW_COLUMNS_H
#define RANKTOP_DRAW_COLUMNS_H

#include "draw/region.h"
#include "figures/figures.h"

struct column {
    const char *title; /* for people */
    const char *id;    /* for programs */
    int cols;          /* the least that it needs, and once fitted what it has; 0 to leave it out */
    int most_cols;     /* up to which columns_widen() lets it grow */
    int gap;           /* before it */
    bool left;         /* aligned so, and not to the right */
    bool wraps;        /* on a page, where it is the last */
    bool is_bare;      /* the title has the percent sign, so that a script finds plain numbers */
    int decimals;      /* of bare percentages */
    const struct figure *figure; /* what fills the column, or NULL */
    int field;                   /* for whoever fills it otherwise */

    /* On a screen: */
    int stretch;       /* the column's part of the spare room */
    int terminal_cols; /* the column is left out on a narrower terminal */
    int col;           /* where it starts, once fitted */
};

/* A text, a set of CPUs, or else a number. The first two are borrowed. */
struct value {
    const char *text;
    hwloc_const_bitmap_t cpus;
    enum figure_unit unit;
    double number; /* NAN if it is unknown */
};

static inline struct value value_text(const char *text)
{
    return (struct value){ .text = text, .number = NAN };
}

static inline struct value value_number(enum figure_unit unit, double number)
{
    return (struct value){ .unit = unit, .number = number };
}

char *value_shown(const struct value *value, const struct column *column); /* the caller frees it */

void columns_widen(struct column *columns, size_t count, const struct value *row);
/* Fit the columns into a terminal, leaving `margin` free on the right. */
void columns_fit(struct column *columns, size_t count, int terminal_cols, int margin);

/* `line` is one row that is as wide as the terminal. */
struct region column_cell(struct region line, const struct column *column);
void column_print(struct region line, const struct column *column, int style, const char *text);
void column_paint(struct region line, const struct column *column, int style, struct value value);
void columns_print_titles(struct region line, const struct column *columns, size_t count);

#endif
