/* A grid of cells that views paint. */
#include "ui/canvas.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

static wchar_t to_ascii(wchar_t glyph)
{
    static const wchar_t fancy[] = L"─│┌┐└┘├┤┬┴┼═║╔╗╚╝·…▇█";
    static const char plain[] = "-|+++++++++=|++++.~##";
    const wchar_t *found = wcschr(fancy, glyph);
    return found ? plain[found - fancy] : '?';
}

static struct cell *cell_at(const struct canvas *canvas, int row, int col)
{
    return rect_has((struct rect){ 0, 0, canvas->rows, canvas->cols }, row, col)
               ? &canvas->cells[(size_t)row * (size_t)canvas->cols + (size_t)col]
               : NULL;
}

void canvas_put(struct canvas *canvas, int row, int col, int style, wchar_t glyph)
{
    struct cell *cell = cell_at(canvas, row, col);
    if (cell)
        *cell = (struct cell){ canvas->ascii && glyph > '~' ? to_ascii(glyph) : glyph, style };
}

void canvas_fill(struct canvas *canvas, struct rect rect, int style, wchar_t glyph)
{
    for (int row = rect.row; row < rect.row + rect.rows; row++)
        for (int col = rect.col; col < rect.col + rect.cols; col++)
            canvas_put(canvas, row, col, style, glyph);
}

void canvas_restyle(struct canvas *canvas, struct rect rect, int added)
{
    for (int row = rect.row; row < rect.row + rect.rows; row++) {
        for (int col = rect.col; col < rect.col + rect.cols; col++) {
            struct cell *cell = cell_at(canvas, row, col);
            if (cell) /* a chip in reverse would be black on black */
                cell->style = added & STYLE_REVERSE ? added : cell->style | added;
        }
    }
}

void canvas_copy(struct canvas *canvas, struct rect into, const struct canvas *from, int row,
                 int col)
{
    for (int r = 0; r < into.rows; r++) {
        for (int c = 0; c < into.cols; c++) {
            const struct cell *cell = cell_at(from, row + r, col + c);
            if (cell)
                canvas_put(canvas, into.row + r, into.col + c, cell->style, cell->glyph);
        }
    }
}

/* Each character takes one cell. One that cannot is shown as a question mark. */
static wchar_t next_glyph(const char **text)
{
    wchar_t glyph = (unsigned char)**text;
    if (glyph >= ' ' && glyph <= '~')
        return *(*text)++;
    const int length = mbtowc(&glyph, *text, MB_CUR_MAX);
    *text += length > 0 ? length : 1;
    return length > 0 && wcwidth(glyph) == 1 ? glyph : '?';
}

int canvas_width(const char *text)
{
    int width = 0;
    for (; *text; width++)
        next_glyph(&text);
    return width;
}

int canvas_fit(struct canvas *canvas, int row, int col, int width, int style, const char *text)
{
    const int end = int_min(col + width, canvas->cols);
    for (; *text && col < end; col++) {
        const wchar_t glyph = next_glyph(&text);
        canvas_put(canvas, row, col, style, *text && col == end - 1 ? L'…' : glyph);
    }
    return col;
}

int canvas_print(struct canvas *canvas, int row, int col, int style, const char *format, ...)
{
    char text[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    return canvas_fit(canvas, row, col, canvas->cols - col, style, text);
}

int canvas_right(struct canvas *canvas, int row, int end, int style, const char *text)
{
    const int width = canvas_width(text);
    canvas_fit(canvas, row, end - width, width, style, text);
    return end - width;
}

int canvas_wrap(struct canvas *canvas, struct rect rect, int style, const char *text)
{
    int rows = 0;
    for (; *text && rect.cols > 0; rows++, text += strspn(text, " ")) {
        const char *end = text, *space = NULL;
        for (int width = 0; *end && width < rect.cols; width++) {
            next_glyph(&end);
            space = *end == ' ' || end[-1] == ',' ? end : space;
        }
        end = *end && space ? space : end;
        if (rows < rect.rows) {
            char *line = rows + 1 == rect.rows ? alloc_string(text)
                                               : alloc_check(strndup(text, (size_t)(end - text)));
            canvas_fit(canvas, rect.row + rows, rect.col, rect.cols, style, line);
            free(line);
        }
        text = end;
    }
    return rows;
}

void canvas_box(struct canvas *canvas, struct rect rect, int style, bool doubled)
{
    const wchar_t *glyphs = doubled ? L"═║╔╗╚╝" : L"─│┌┐└┘";
    const int bottom = rect.row + rect.rows - 1, right = rect.col + rect.cols - 1;
    for (int side = 0; side < 2; side++) {
        const int row = side ? bottom : rect.row, col = side ? right : rect.col;
        canvas_fill(canvas, (struct rect){ row, rect.col + 1, 1, rect.cols - 2 }, style, glyphs[0]);
        canvas_fill(canvas, (struct rect){ rect.row + 1, col, rect.rows - 2, 1 }, style, glyphs[1]);
        canvas_put(canvas, row, rect.col, style, glyphs[2 + 2 * side]);
        canvas_put(canvas, row, right, style, glyphs[3 + 2 * side]);
    }
}
