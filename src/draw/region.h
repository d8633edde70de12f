/* A rectangle of a canvas to draw in, with coordinates of its own. Nothing drawn in it can fall
 * outside it, or outside any region that it is a part of. */
#ifndef RANKTOP_DRAW_REGION_H
#define RANKTOP_DRAW_REGION_H

#include "draw/canvas.h"

struct region {
    int rows, cols;
    bool ascii;
    struct canvas *canvas;
    int top, left;    /* where its corner is on the canvas */
    struct rect clip; /* the cells of the canvas that it may change */
};

struct region region_of(struct canvas *canvas);
/* A region that shows nothing. Drawing in it tells how much room something takes. */
struct region region_to_measure(int cols, bool ascii);
/* The rectangle may reach outside: that is how a large picture is scrolled behind a
 * small window. */
struct region region_part(struct region region, struct rect rect);
/* The next three parts end at the region's edge. */
struct region region_line(struct region region, int row, int col, int cols);
struct region region_rows(struct region region, int first, int count);
struct region region_below(struct region region, int first); /* all rows from `first` on */

void region_put(struct region region, int row, int col, int style, wchar_t glyph);
wchar_t region_glyph(struct region region, int row, int col); /* 0 if it is not visible */
void region_fill(struct region region, int style, wchar_t glyph);
/* Add STYLE_BOLD to its cells. With STYLE_REVERSE, `added` replaces their style. */
void region_restyle(struct region region, int added);
void region_box(struct region region, int style, bool doubled);

/* Both return the column after the text. Text that is too long ends in an ellipsis. */
int region_text(struct region region, int style, const char *text); /* from the corner */
int region_print(struct region region, int row, int col, int style, const char *format, ...)
    __attribute__((format(printf, 5, 6)));
/* Text that ends before column `end`. Returns where it starts. */
int region_right(struct region region, int row, int end, int style, const char *text);
/* Break text at spaces and commas. Returns how many rows all of it needs. */
int region_wrap(struct region region, int style, const char *text);
int text_cols(const char *text);
size_t text_fitting(const char *text, int cols); /* how many of its bytes fit */

#endif
