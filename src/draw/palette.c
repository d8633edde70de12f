/* The colours of each role. They must do on a dark and on a light background, and for the colour
 * blind: tests/unit/test_palette.c has the limits. Orange and red are for trouble alone. */
#include "draw/palette.h"

#include <math.h>

enum { OWN = -1, BLACK, RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN, WHITE };
enum { RICH_BLACK = 16, RICH_WHITE = 231 };

struct colours {
    short rich[2], basic[2]; /* foreground and background, of 256 and of 8 */
    bool mono_bold, mono_reverse;
};

static const struct colours fixed[ROLE_BADGE] = {
    [ROLE_TEXT] = { { OWN, OWN }, { OWN, OWN }, false, false },
    [ROLE_MUTED] = { { 244, OWN }, { OWN, OWN }, false, false },
    [ROLE_FRAME] = { { 243, OWN }, { OWN, OWN }, false, false },
    [ROLE_ACCENT] = { { 32, OWN }, { CYAN, OWN }, false, false },
    [ROLE_WARNING] = { { 166, OWN }, { RED, OWN }, true, false },
    [ROLE_GOOD] = { { 30, OWN }, { GREEN, OWN }, false, false },
    [ROLE_TAB] = { { RICH_WHITE, 25 }, { BLACK, CYAN }, false, true },
    [ROLE_ALERT] = { { RICH_WHITE, 160 }, { WHITE, RED }, true, true },
};

/* From purple to lime, and so from blue to yellow for those who confuse red and green. */
static const struct {
    short rich, basic;
    bool is_dark;
} ramp[RAMP_STEPS] = {
    { 135, MAGENTA, false }, { 98, MAGENTA, true }, { 62, MAGENTA, true }, { 26, BLUE, true },
    { 32, BLUE, false },     { 31, BLUE, false },   { 30, CYAN, false },   { 36, CYAN, false },
    { 35, CYAN, false },     { 70, GREEN, false },  { 106, GREEN, false }, { 142, GREEN, false },
};

int palette_step(double part)
{
    return (int)fmin(fmax(part * RAMP_STEPS, 0), RAMP_STEPS - 1);
}

int palette_distinct_step(size_t n)
{
    static const int steps[DISTINCT_STEPS] = { 4, 9, 0, 7, 3, 11, 2, 6 };
    return steps[n % DISTINCT_STEPS];
}

static struct colours colours_of(int role)
{
    if (role < ROLE_BADGE)
        return fixed[role];
    const int step = (role - ROLE_BADGE) % RAMP_STEPS;
    const short rich = ramp[step].rich, basic = ramp[step].basic;
    if (role >= ROLE_BAR)
        return (struct colours){ { rich, OWN }, { basic, OWN }, false, false };
    return (struct colours){ { ramp[step].is_dark ? RICH_WHITE : RICH_BLACK, rich },
                             { basic == MAGENTA || basic == BLUE ? WHITE : BLACK, basic },
                             true,
                             false };
}

struct look palette_look(int style, enum depth depth)
{
    const struct colours role = colours_of(style & STYLE_ROLE);
    const bool bold = style & STYLE_BOLD, reverse = style & STYLE_REVERSE;
    if (depth == DEPTH_8 && style & STYLE_FAINT)
        return (struct look){ OWN, OWN, bold, reverse };
    if (depth < DEPTH_8)
        return (struct look){ OWN, OWN, bold || role.mono_bold, reverse || role.mono_reverse };
    const short *pair = depth == DEPTH_256 ? role.rich : role.basic;
    /* Four basic colours serve eight ranks, so the second four are bold. */
    const int step = ((style & STYLE_ROLE) - ROLE_BADGE) % RAMP_STEPS;
    bool is_second = false;
    for (size_t n = DISTINCT_STEPS / 2; depth == DEPTH_8 && n < DISTINCT_STEPS; n++)
        is_second |= step == palette_distinct_step(n);
    return (struct look){ pair[0], pair[1], bold || is_second, reverse };
}

unsigned palette_rgb(short colour)
{
    static const unsigned steps[] = { 0, 95, 135, 175, 215, 255 };
    if (colour >= 232)
        return (8 + 10 * (unsigned)(colour - 232)) * 0x010101;
    const int cube = colour - 16;
    return steps[cube / 36] << 16 | steps[cube / 6 % 6] << 8 | steps[cube % 6];
}
