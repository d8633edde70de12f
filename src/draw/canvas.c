/* A grid of cells that views paint. */
#include "draw/canvas.h"

#include <stdlib.h>

#include "util/alloc.h"

struct canvas canvas_create(struct size size, bool ascii)
{
    struct canvas canvas = { int_max(size.rows, 0), int_max(size.cols, 0), ascii, NULL };
    const size_t count = (size_t)canvas.rows * (size_t)canvas.cols;
    canvas.cells = alloc_resize(NULL, count, sizeof *canvas.cells);
    for (size_t i = 0; i < count; i++)
        canvas.cells[i] = (struct cell){ ' ', ROLE_TEXT };
    return canvas;
}

void canvas_destroy(struct canvas *canvas)
{
    free(canvas->cells);
}
