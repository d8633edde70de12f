/* A canvas as text. */
#include "draw/print.h"

static void set_style(FILE *out, int style, enum depth depth)
{
    const struct look look = palette_look(style, depth);
    fprintf(out, "\033[0%s%s", look.bold ? ";1" : "", look.reverse ? ";7" : "");
    if (look.foreground >= 0)
        fprintf(out, depth == DEPTH_256 ? ";38;5;%d" : ";3%d", look.foreground);
    if (look.background >= 0)
        fprintf(out, depth == DEPTH_256 ? ";48;5;%d" : ";4%d", look.background);
    fputc('m', out);
}

void print_styled(FILE *out, int style, enum depth depth, const char *text, size_t length)
{
    const bool is_styled = length && style != ROLE_TEXT && depth != DEPTH_PLAIN;
    if (is_styled)
        set_style(out, style, depth);
    fprintf(out, "%.*s%s", (int)length, text, is_styled ? "\033[0m" : "");
}

void print_text(FILE *out, const struct canvas *canvas, enum depth depth)
{
    for (int row = 0; row < canvas->rows; row++) {
        const struct cell *cells = &canvas->cells[(size_t)row * (size_t)canvas->cols];
        int end = canvas->cols, style = ROLE_TEXT;
        while (end && cells[end - 1].glyph == ' ')
            end--;
        for (int col = 0; col < end; col++) {
            if (depth != DEPTH_PLAIN && cells[col].style != style)
                set_style(out, style = cells[col].style, depth);
            if (cells[col].glyph == RIGHT_HALF)
                continue;
            if (cells[col].glyph <= '~')
                fputc_unlocked((int)cells[col].glyph, out);
            else
                fprintf(out, "%lc", (wint_t)cells[col].glyph);
        }
        fputs(style == ROLE_TEXT ? "\n" : "\033[0m\n", out);
    }
}
