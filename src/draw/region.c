/* A rectangle of a canvas to draw in. */
#include "draw/region.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

enum { ENDLESS = 1 << 20 };

struct region region_of(struct canvas *canvas)
{
    return (struct region){ canvas->rows, canvas->cols, canvas->ascii, canvas,
                            .clip = { 0, 0, canvas->rows, canvas->cols } };
}

struct region region_to_measure(int cols, bool ascii)
{
    return (struct region){ .rows = ENDLESS, .cols = cols, .ascii = ascii };
}

struct region region_part(struct region region, struct rect rect)
{
    const struct rect clip = region.clip;
    region.top += rect.row;
    region.left += rect.col;
    region.rows = int_max(rect.rows, 0);
    region.cols = int_max(rect.cols, 0);
    region.clip.row = int_max(clip.row, region.top);
    region.clip.col = int_max(clip.col, region.left);
    region.clip.rows = int_min(clip.row + clip.rows, region.top + region.rows) - region.clip.row;
    region.clip.cols = int_min(clip.col + clip.cols, region.left + region.cols) - region.clip.col;
    return region;
}

struct region region_line(struct region region, int row, int col, int cols)
{
    return region_part(region, (struct rect){ row, col, 1, int_min(cols, region.cols - col) });
}

struct region region_rows(struct region region, int first, int count)
{
    return region_part(region,
                       (struct rect){ first, 0, int_min(count, region.rows - first), region.cols });
}

struct region region_below(struct region region, int first)
{
    return region_rows(region, first, region.rows - first);
}

static struct cell *cell_at(const struct region *region, int row, int col)
{
    row += region->top;
    col += region->left;
    if (!region->canvas || !rect_has(region->clip, row, col))
        return NULL;
    return &region->canvas->cells[(size_t)row * (size_t)region->canvas->cols + (size_t)col];
}

static wchar_t to_ascii(wchar_t glyph)
{
    static const wchar_t fancy[] = L"─│┌┐└┘├┤┬┴┼═║╔╗╚╝·…▇█░";
    static const char plain[] = "-|+++++++++=|++++.~##:";
    const wchar_t *found = wcschr(fancy, glyph);
    return found ? plain[found - fancy] : '?';
}

/* A wide character goes whole if either half is drawn over. */
static void set_cell(const struct canvas *canvas, struct cell *cell, struct cell value)
{
    if (cell->glyph == RIGHT_HALF)
        cell[-1].glyph = ' ';
    else if (cell + 1 < canvas->cells + (ptrdiff_t)canvas->rows * canvas->cols &&
             cell[1].glyph == RIGHT_HALF)
        cell[1].glyph = ' ';
    *cell = value;
}

void region_put(struct region region, int row, int col, int style, wchar_t glyph)
{
    struct cell *cell = cell_at(&region, row, col);
    if (cell)
        set_cell(region.canvas, cell,
                 (struct cell){ region.ascii && glyph > '~' ? to_ascii(glyph) : glyph, style });
}

static void put_wide(struct region region, int col, int style, wchar_t glyph)
{
    struct cell *left = cell_at(&region, 0, col), *right = cell_at(&region, 0, col + 1);
    region_fill(region_line(region, 0, col, 2), style, '?');
    if (left && right && !region.ascii) {
        left->glyph = glyph;
        right->glyph = RIGHT_HALF;
    }
}

wchar_t region_glyph(struct region region, int row, int col)
{
    const struct cell *cell = cell_at(&region, row, col);
    return cell ? cell->glyph : 0;
}

void region_fill(struct region region, int style, wchar_t glyph)
{
    for (int row = 0; row < region.rows; row++)
        for (int col = 0; col < region.cols; col++)
            region_put(region, row, col, style, glyph);
}

void region_restyle(struct region region, int added)
{
    for (int row = 0; row < region.rows; row++) {
        for (int col = 0; col < region.cols; col++) {
            struct cell *cell = cell_at(&region, row, col);
            if (cell) /* a badge in reverse would be black on black */
                cell->style = added & STYLE_REVERSE ? added : cell->style | added;
        }
    }
}

void region_box(struct region region, int style, bool doubled)
{
    const wchar_t *glyphs = doubled ? L"═║╔╗╚╝" : L"─│┌┐└┘";
    const int bottom = region.rows - 1, right = region.cols - 1;
    for (int side = 0; side < 2; side++) {
        const int row = side ? bottom : 0, col = side ? right : 0;
        region_fill(region_line(region, row, 1, region.cols - 2), style, glyphs[0]);
        region_fill(region_part(region, (struct rect){ 1, col, region.rows - 2, 1 }), style,
                    glyphs[1]);
        region_put(region, row, 0, style, glyphs[2 + 2 * side]);
        region_put(region, row, right, style, glyphs[3 + 2 * side]);
    }
}

/* A character that takes no column of its own is shown as a question mark. */
static wchar_t next_glyph(const char **text)
{
    wchar_t glyph = (unsigned char)**text;
    if (glyph >= ' ' && glyph <= '~')
        return *(*text)++;
    const int length = mbtowc(&glyph, *text, MB_CUR_MAX);
    *text += length > 0 ? length : 1;
    return length > 0 && wcwidth(glyph) > 0 ? glyph : '?';
}

static int glyph_cols(wchar_t glyph)
{
    return glyph > '~' ? wcwidth(glyph) : 1;
}

int text_cols(const char *text)
{
    int width = 0;
    while (*text)
        width += glyph_cols(next_glyph(&text));
    return width;
}

int region_text(struct region region, int style, const char *text)
{
    int col = 0;
    while (*text && col < region.cols) {
        const wchar_t glyph = next_glyph(&text);
        const int cols = glyph_cols(glyph);
        if (col + cols > region.cols - (*text ? 1 : 0)) {
            region_put(region, 0, col, style, L'…');
            return col + 1;
        }
        if (cols > 1)
            put_wide(region, col, style, glyph);
        else
            region_put(region, 0, col, style, glyph);
        col += cols;
    }
    return col;
}

int region_print(struct region region, int row, int col, int style, const char *format, ...)
{
    char text[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    return col + region_text(region_line(region, row, col, region.cols - col), style, text);
}

int region_right(struct region region, int row, int end, int style, const char *text)
{
    const int width = text_cols(text);
    region_text(region_line(region, row, end - width, width), style, text);
    return end - width;
}

size_t text_fitting(const char *text, int cols)
{
    const char *end = text;
    for (const char *next = text; *next && (cols -= glyph_cols(next_glyph(&next))) >= 0;)
        end = next;
    return (size_t)(end - text);
}

/* Where a line of so many columns ends: after a space or comma if it has one. */
static const char *line_end(const char *text, int cols)
{
    const char *end = text, *gap = NULL;
    for (int col = 0; *end;) {
        const char *next = end;
        col += glyph_cols(next_glyph(&next));
        if (col > cols && end > text)
            break;
        end = next;
        if (*end == ' ' || end[-1] == ',')
            gap = end;
    }
    return *end && gap ? gap : end;
}

int region_wrap(struct region region, int style, const char *text)
{
    int row = 0;
    for (; *text && region.cols > 0; row++) {
        const char *end = line_end(text, region.cols);
        if (row < region.rows) { /* the last row shows that there is more */
            AUTO_FREE char *line = row + 1 == region.rows
                                       ? alloc_string(text)
                                       : alloc_check(strndup(text, (size_t)(end - text)));
            region_text(region_rows(region, row, 1), style, line);
        }
        text = end + strspn(end, " ");
    }
    return row;
}
