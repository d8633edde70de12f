/* A grid of cells that views paint. Whatever falls outside it is dropped. */
#ifndef RANKTOP_UI_CANVAS_H
#define RANKTOP_UI_CANVAS_H

#include <stdbool.h>
#include <wchar.h>

#include "ui/palette.h"

struct size {
    int rows, cols;
};

struct rect {
    int row, col, rows, cols;
};

struct cell {
    wchar_t glyph; /* one column wide, and printable */
    int style;
};

struct canvas {
    int rows, cols;
    bool ascii; /* glyphs are replaced as they are put */
    struct cell *cells;
};

struct canvas canvas_create(struct size size, bool ascii);
void canvas_destroy(struct canvas *canvas);

void canvas_put(struct canvas *canvas, int row, int col, int style, wchar_t glyph);
void canvas_fill(struct canvas *canvas, struct rect rect, int style, wchar_t glyph);
void canvas_restyle(struct canvas *canvas, struct rect rect, int added);
/* Copy part of another canvas, from its cell (row, col) on, into a rectangle. */
void canvas_copy(struct canvas *canvas, struct rect into, const struct canvas *from, int row,
                 int col);

/* These return the column after the text. Text that is too long ends in an ellipsis. */
int canvas_fit(struct canvas *canvas, int row, int col, int width, int style, const char *text);
int canvas_print(struct canvas *canvas, int row, int col, int style, const char *format, ...)
    __attribute__((format(printf, 5, 6)));
/* Text that ends before column `end`. Returns where it starts. */
int canvas_right(struct canvas *canvas, int row, int end, int style, const char *text);
/* Break text at spaces and commas into the rectangle. Returns how many rows all of it needs, so a
 * rectangle without rows measures it. */
int canvas_wrap(struct canvas *canvas, struct rect rect, int style, const char *text);
int canvas_width(const char *text);

void canvas_box(struct canvas *canvas, struct rect rect, int style, bool doubled);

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
