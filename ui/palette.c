/* The colours of each role. Text colours keep a contrast of 3:1 on both black and white; badges set
 * both colours. Colour only repeats what a glyph says. */
#include "ui/palette.h"

enum { OWN = -1, BLACK, RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN, WHITE };

struct colours {
    short rich[2], basic[2]; /* foreground and background, of 256 and of 8 */
    bool mono_bold, mono_reverse;
};

#define INK(rich, basic)                                                                           \
    {                                                                                              \
        { rich, OWN }, { basic, OWN }, false, false                                                \
    }
#define BADGE(ink, rich, basic)                                                                    \
    {                                                                                              \
        { ink, rich }, { BLACK, basic }, true, false                                               \
    }

static const struct colours colours[ROLE_COUNT] = {
    [ROLE_TEXT] = INK(OWN, OWN),
    [ROLE_MUTED] = INK(244, OWN),
    [ROLE_FRAME] = INK(243, OWN),
    [ROLE_ACCENT] = INK(32, CYAN),
    [ROLE_WARNING] = { { 166, OWN }, { RED, OWN }, true, false },
    [ROLE_GOOD] = INK(29, GREEN),
    [ROLE_TAB] = { { 231, 25 }, { BLACK, CYAN }, false, true },
    [ROLE_ALERT] = { { 231, 160 }, { WHITE, RED }, true, true },
    /* clang-format off */
    [ROLE_BADGE] = BADGE(16, 214, YELLOW), BADGE(16, 74, CYAN), BADGE(16, 36, GREEN),
    BADGE(16, 227, WHITE), BADGE(16, 175, CYAN), BADGE(16, 166, YELLOW), BADGE(231, 25, GREEN),
    [ROLE_BAR] = INK(136, YELLOW), INK(32, CYAN), INK(30, GREEN), INK(100, MAGENTA), INK(169, CYAN),
    INK(166, YELLOW), INK(63, GREEN),
    [ROLE_HEAT] = INK(62, MAGENTA), INK(32, CYAN), INK(30, CYAN), INK(136, GREEN), INK(166, YELLOW),
    /* clang-format on */
};

struct look palette_look(int style, enum depth depth)
{
    const struct colours *role = &colours[style & STYLE_ROLE];
    const bool bold = style & STYLE_BOLD, reverse = style & STYLE_REVERSE;
    if (depth < DEPTH_8)
        return (struct look){ OWN, OWN, bold || role->mono_bold, reverse || role->mono_reverse };
    const short *pair = depth == DEPTH_256 ? role->rich : role->basic;
    return (struct look){ pair[0], pair[1], bold, reverse };
}

unsigned palette_rgb(short colour)
{
    static const unsigned steps[] = { 0, 95, 135, 175, 215, 255 };
    if (colour >= 232)
        return (8 + 10 * (unsigned)(colour - 232)) * 0x010101;
    const int cube = colour - 16;
    return steps[cube / 36] << 16 | steps[cube / 6 % 6] << 8 | steps[cube % 6];
}
