/* A canvas as text or as SVG. */
#ifndef RANKTOP_DRAW_PRINT_H
#define RANKTOP_DRAW_PRINT_H

#include <stdio.h>

#include "draw/canvas.h"

/* In the locale's encoding, with escape sequences unless the depth is DEPTH_PLAIN. */
void print_text(FILE *out, const struct canvas *canvas, enum depth depth);
void print_styled(FILE *out, int style, enum depth depth, const char *text, size_t length);
/* One canvas within a page of HTML, in the colour of its text. */
void print_svg_inline(FILE *out, const struct canvas *canvas);
/* The canvases, one below the other, as one picture. */
void print_svg(FILE *out, const struct canvas *canvases, size_t count);

#endif
