/* Views name roles; only this file knows colours. */
#ifndef RANKTOP_UI_PALETTE_H
#define RANKTOP_UI_PALETTE_H

#include <stdbool.h>

enum { HUES = 7, HEATS = 5 };

enum role {
    ROLE_TEXT,
    ROLE_MUTED,
    ROLE_FRAME,
    ROLE_ACCENT,
    ROLE_WARNING,
    ROLE_GOOD,
    ROLE_TAB,                     /* the current view, and keys in the key bar */
    ROLE_ALERT,                   /* a badge that warns */
    ROLE_BADGE,                   /* + hue: a rank's number */
    ROLE_BAR = ROLE_BADGE + HUES, /* + hue: a rank's load */
    ROLE_HEAT = ROLE_BAR + HUES,  /* + 0 to HEATS - 1 */
    ROLE_COUNT = ROLE_HEAT + HEATS,
};

/* A style is a role with these. */
enum { STYLE_ROLE = 0xff, STYLE_BOLD = 0x100, STYLE_REVERSE = 0x200 };

enum depth { DEPTH_PLAIN, DEPTH_MONO, DEPTH_8, DEPTH_256 };

/* Colours are xterm's numbers, and -1 is the terminal's own. */
struct look {
    short foreground, background;
    bool bold, reverse;
};

struct look palette_look(int style, enum depth depth);
unsigned palette_rgb(short colour); /* of one from 16 up */

#endif
