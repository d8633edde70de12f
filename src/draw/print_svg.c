/* A canvas as SVG. Lines and bars are shapes, so that they join up in any font. */
#include "draw/print.h"
#include "util/alloc.h"
#include "util/text.h"

enum { CELL_WIDTH = 9, CELL_HEIGHT = 18, BASELINE = 13, PAPER = 0xffffff };
enum { LEFT = 1, RIGHT = 2, UP = 4, DOWN = 8 };

static int arms_of(wchar_t glyph)
{
    static const wchar_t lines[] = L"─│┌┐└┘├┤";
    static const int arms[] = { LEFT | RIGHT, UP | DOWN, RIGHT | DOWN,      LEFT | DOWN,
                                RIGHT | UP,   LEFT | UP, UP | DOWN | RIGHT, UP | DOWN | LEFT };
    const wchar_t *found = wcschr(lines, glyph);
    return found ? arms[found - lines] : 0;
}

static bool is_shape(wchar_t glyph)
{
    return arms_of(glyph) || glyph == L'░' || (glyph >= L'▁' && glyph <= L'█');
}

static void print_shape(FILE *out, wchar_t glyph, int x, int y, int count, const char *ink)
{
    const int arms = arms_of(glyph);
    if (glyph == L'░') {
        fprintf(out,
                "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"none\" stroke=\"%s\"/>",
                x, y + CELL_HEIGHT / 8, count * CELL_WIDTH, CELL_HEIGHT * 7 / 8, ink);
        return;
    }
    if (!arms) {
        const int height = CELL_HEIGHT * (int)(glyph - L'▁' + 1) / 8;
        fprintf(out, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"%s\"/>", x,
                y + CELL_HEIGHT - height, count * CELL_WIDTH, height, ink);
        return;
    }
    fprintf(out, "<path stroke=\"%s\" d=\"", ink);
    for (int i = 0; i < count; i++) {
        const double cx = x + (i + 0.5) * CELL_WIDTH, cy = y + CELL_HEIGHT / 2.0 + 0.5;
        if (arms & (LEFT | RIGHT))
            fprintf(out, "M%g %gH%g", cx - (arms & LEFT ? CELL_WIDTH / 2.0 : 0), cy,
                    cx + (arms & RIGHT ? CELL_WIDTH / 2.0 : 0));
        if (arms & (UP | DOWN))
            fprintf(out, "M%g %gV%g", cx, arms & UP ? y : cy, arms & DOWN ? y + CELL_HEIGHT : cy);
    }
    fputs("\"/>", out);
}

static void print_word(FILE *out, const struct cell *cells, int x, int y, int count,
                       struct look look, const char *ink)
{
    fprintf(out, "<text x=\"%d\" y=\"%d\" textLength=\"%d\" fill=\"%s\"%s>", x, y + BASELINE,
            count * CELL_WIDTH, ink, look.bold ? " font-weight=\"bold\"" : "");
    for (int i = 0; i < count; i++) {
        const wchar_t glyph = cells[i].glyph;
        if (glyph != RIGHT_HALF)
            fprintf(out, glyph > '~' || wcschr(L"<>&\"'", glyph) ? "&#%d;" : "%c", (int)glyph);
    }
    fputs("</text>", out);
}

static bool continues(const struct cell *first, const struct cell *next)
{
    if (next->style != first->style)
        return false;
    return first->glyph == ' ' || is_shape(first->glyph)
               ? next->glyph == first->glyph
               : next->glyph != ' ' && !is_shape(next->glyph);
}

static void print_row(FILE *out, const struct cell *cells, int cols, int y, const char *own_ink)
{
    for (int col = 0, count; col < cols; col += count) {
        for (count = 1; col + count < cols && continues(&cells[col], &cells[col + count]);)
            count++;
        const struct look look = palette_look(cells[col].style, DEPTH_256);
        const struct label colour = look.foreground < 0
                                        ? text_label("%s", own_ink)
                                        : text_label("#%06x", palette_rgb(look.foreground));
        const char *ink = colour.text;
        if (look.background >= 0)
            fprintf(out, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"#%06x\"/>",
                    col * CELL_WIDTH, y, count * CELL_WIDTH, CELL_HEIGHT,
                    palette_rgb(look.background));
        if (is_shape(cells[col].glyph))
            print_shape(out, cells[col].glyph, col * CELL_WIDTH, y, count, ink);
        else if (cells[col].glyph != ' ')
            print_word(out, &cells[col], col * CELL_WIDTH, y, count, look, ink);
    }
    fputc('\n', out);
}

void print_svg(FILE *out, const struct canvas *canvases, size_t count)
{
    int rows = 0, cols = 0, y = 0;
    for (size_t i = 0; i < count; i++) {
        rows += canvases[i].rows;
        cols = int_max(cols, canvases[i].cols);
    }
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\" font-family=\"DejaVu Sans Mono, Menlo, Consolas, monospace\" "
            "font-size=\"15\">\n<rect width=\"100%%\" height=\"100%%\" fill=\"#%06x\"/>\n",
            cols * CELL_WIDTH, rows * CELL_HEIGHT, cols * CELL_WIDTH, rows * CELL_HEIGHT, PAPER);
    EACH_ITEM (struct canvas, canvas, canvases, count)
        for (int row = 0; row < canvas->rows; row++, y += CELL_HEIGHT)
            print_row(out, &canvas->cells[(size_t)row * (size_t)canvas->cols], canvas->cols, y,
                      "#1c1c1c");
    fputs("</svg>\n", out);
}

void print_svg_inline(FILE *out, const struct canvas *canvas)
{
    fprintf(out, "<svg role=\"img\" viewBox=\"0 0 %d %d\" style=\"max-width:%dpx\">\n",
            canvas->cols * CELL_WIDTH, canvas->rows * CELL_HEIGHT, canvas->cols * CELL_WIDTH);
    for (int row = 0; row < canvas->rows; row++)
        print_row(out, &canvas->cells[(size_t)row * (size_t)canvas->cols], canvas->cols,
                  row * CELL_HEIGHT, "currentColor");
    fputs("</svg>\n", out);
}
