/* A grid of cells. Views paint it through regions; curses, text and SVG show it. */
#ifndef RANKTOP_DRAW_CANVAS_H
#define RANKTOP_DRAW_CANVAS_H

#include <stdbool.h>
#include <wchar.h>

#include "draw/palette.h"

struct size {
    int rows, cols;
};

struct rect {
    int row, col, rows, cols;
};

enum { RIGHT_HALF = 1 };

struct cell {
    wchar_t glyph; /* printable, or RIGHT_HALF after one that is two columns wide */
    int style;
};

struct canvas {
    int rows, cols;
    bool ascii; /* glyphs are replaced as they are put */
    struct cell *cells;
};

struct canvas canvas_create(struct size size, bool ascii);
void canvas_destroy(struct canvas *canvas);

static inline int int_min(int a, int b)
{
    return a < b ? a : b;
}

static inline int int_max(int a, int b)
{
    return a > b ? a : b;
}

/* Where the bounds cross, the lower wins. */
static inline int int_clamp(int value, int low, int high)
{
    return int_max(low, int_min(value, high));
}

static inline bool rect_has(struct rect rect, int row, int col)
{
    return row >= rect.row && row < rect.row + rect.rows && col >= rect.col &&
           col < rect.col + rect.cols;
}

#endif
