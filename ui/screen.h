/* The terminal, through ncurses. There is one, so there is no handle. */
#ifndef RANKTOP_UI_SCREEN_H
#define RANKTOP_UI_SCREEN_H

#include "draw/canvas.h"
#include "util/error.h"

struct input {
    enum { GOT_NOTHING, GOT_KEY, GOT_CLICK, GOT_RESIZE, GOT_HANGUP } kind;
    int key; /* a character, or one of ui/keys.h */
    int row, col;
};

/* Take over the terminal, and return the descriptor that keys come from, or -1. The terminal is
 * given back on a crash too. */
int screen_open(bool colour, bool mouse, struct error *err);
void screen_close(void);
bool screen_has_colour(void);
struct size screen_size(void);
struct input screen_read(void); /* does not wait */
/* False, with nothing sent, while the terminal has not taken the last frame. */
bool screen_show(const struct canvas *canvas, bool afresh);

#endif
