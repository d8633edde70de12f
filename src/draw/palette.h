/* Views name roles; only this file knows colours. */
#ifndef RANKTOP_DRAW_PALETTE_H
#define RANKTOP_DRAW_PALETTE_H

#include <stdbool.h>
#include <stddef.h>

enum { RAMP_STEPS = 12, DISTINCT_STEPS = 8 };

enum role {
    ROLE_TEXT,
    ROLE_MUTED,
    ROLE_FRAME,
    ROLE_ACCENT,
    ROLE_WARNING,
    ROLE_GOOD,
    ROLE_TAB,                           /* the current view */
    ROLE_ALERT,                         /* a badge that warns */
    ROLE_BADGE,                         /* + a step of the ramp: a rank's number */
    ROLE_BAR = ROLE_BADGE + RAMP_STEPS, /* + a step: its load, in the same colour */
    ROLE_COUNT = ROLE_BAR + RAMP_STEPS,
};

/* A style is a role with these. */
enum { STYLE_ROLE = 0xff, STYLE_BOLD = 0x100, STYLE_REVERSE = 0x200 };
enum { STYLE_FAINT = 0x400 }; /* the glyph has little ink, which the basic colours would lose */

enum depth { DEPTH_PLAIN, DEPTH_MONO, DEPTH_8, DEPTH_256 };

/* Colours are xterm's numbers, and -1 is the terminal's own. */
struct look {
    short foreground, background;
    bool bold, reverse;
};

/* The step of the ramp for a part from 0 to 1. */
int palette_step(double part);
/* The step for the Nth of a few things: each is far from the one before. */
int palette_distinct_step(size_t n);

struct look palette_look(int style, enum depth depth);
unsigned palette_rgb(short colour); /* of one from 16 up */

#endif
