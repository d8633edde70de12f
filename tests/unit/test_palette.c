/* Contrast, as WCAG 2 defines it, and how far apart colours are for the colour blind: the distance
 * in CIELAB, after the matrices of Machado, Oliveira and Fernandes (2009) at full severity. */
#include "unit.h"

#include <math.h>

#include "draw/palette.h"

enum { BLACK = 16, WHITE = 231 };
enum vision { NORMAL, PROTAN, DEUTAN, TRITAN, VISIONS };

struct triple {
    double at[3];
};

static struct triple multiply(const double matrix[3][3], struct triple in)
{
    struct triple out = { { 0 } };
    for (int row = 0; row < 3; row++)
        for (int col = 0; col < 3; col++)
            out.at[row] += matrix[row][col] * in.at[col];
    return out;
}

/* CIE XYZ, with white at 1. */
static struct triple seen(short colour, enum vision vision)
{
    static const double visions[VISIONS][3][3] = {
        { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } },
        { { 0.1523, 1.0526, -0.2049 }, { 0.1145, 0.7863, 0.0992 }, { -0.0039, -0.0481, 1.0520 } },
        { { 0.3673, 0.8606, -0.2280 }, { 0.2801, 0.6725, 0.0474 }, { -0.0118, 0.0429, 0.9689 } },
        { { 1.2555, -0.0767, -0.1788 }, { -0.0784, 0.9308, 0.1476 }, { 0.0047, 0.6914, 0.3039 } },
    };
    static const double to_xyz[3][3] = { { 0.4339, 0.3762, 0.1899 },
                                         { 0.2126, 0.7152, 0.0722 },
                                         { 0.0177, 0.1095, 0.8728 } };
    struct triple rgb;
    for (int i = 0; i < 3; i++) {
        const double part = (palette_rgb(colour) >> (16 - 8 * i) & 255) / 255.0;
        rgb.at[i] = part <= 0.04045 ? part / 12.92 : pow((part + 0.055) / 1.055, 2.4);
    }
    rgb = multiply(visions[vision], rgb);
    for (int i = 0; i < 3; i++)
        rgb.at[i] = fmin(fmax(rgb.at[i], 0), 1);
    return multiply(to_xyz, rgb);
}

static struct triple lab(short colour, enum vision vision)
{
    struct triple xyz = seen(colour, vision);
    for (int i = 0; i < 3; i++)
        xyz.at[i] = xyz.at[i] > 0.008856 ? cbrt(xyz.at[i]) : 7.787 * xyz.at[i] + 16.0 / 116;
    return (struct triple){ { 116 * xyz.at[1] - 16, 500 * (xyz.at[0] - xyz.at[1]),
                              200 * (xyz.at[1] - xyz.at[2]) } };
}

static double distance(short first, short second, enum vision vision)
{
    const struct triple a = lab(first, vision), b = lab(second, vision);
    return hypot(hypot(a.at[0] - b.at[0], a.at[1] - b.at[1]), a.at[2] - b.at[2]);
}

static double contrast(short first, short second)
{
    const double a = seen(first, NORMAL).at[1] + 0.05, b = seen(second, NORMAL).at[1] + 0.05;
    return fmax(a / b, b / a);
}

static short ink(int role)
{
    return palette_look(role, DEPTH_256).foreground;
}

static void at_least(double value, double least, int which)
{
    if (!(value >= least))
        fail_msg("number %d has %.2f, not %.2f", which, value, least);
}

static void the_measures_give_known_values(void **state)
{
    (void)state;
    enum { RED = 160, GREEN = 64 };
    assert_float_equal(contrast(BLACK, WHITE), 21, 0.01);
    assert_float_equal(distance(BLACK, WHITE, NORMAL), 100, 0.1);
    assert_true(distance(RED, GREEN, NORMAL) > 90 && distance(RED, GREEN, DEUTAN) < 20);
}

/* Bars are large, and their height says what their colour does not: on white they may be paler. */
static void all_is_legible_on_black_and_on_white(void **state)
{
    (void)state;
    for (int role = 0; role < ROLE_COUNT; role++) {
        const struct look look = palette_look(role, DEPTH_256);
        if (look.background >= 0) {
            at_least(contrast(look.foreground, look.background), 4.5, role);
        } else if (look.foreground >= 0) {
            at_least(contrast(look.foreground, BLACK), 3, role);
            at_least(contrast(look.foreground, WHITE), role < ROLE_BAR ? 3 : 2.25, role);
        }
    }
}

static void a_badge_has_the_colour_of_its_bar(void **state)
{
    (void)state;
    for (int step = 0; step < RAMP_STEPS; step++)
        for (enum depth depth = DEPTH_8; depth <= DEPTH_256; depth++)
            assert_int_equal(palette_look(ROLE_BADGE + step, depth).background,
                             palette_look(ROLE_BAR + step, depth).foreground);
}

/* The difference is what sets scatter apart from bunch. */
static void steps_half_a_ramp_apart_differ_for_everyone(void **state)
{
    (void)state;
    for (enum vision vision = 0; vision < VISIONS; vision++)
        for (int role = ROLE_BAR; role < ROLE_BAR + RAMP_STEPS / 2; role++)
            at_least(distance(ink(role), ink(role + RAMP_STEPS / 2), vision),
                     vision == TRITAN ? 12 : 30, role);
}

static void neighbours_among_few_ranks_differ_for_everyone(void **state)
{
    (void)state;
    for (enum vision vision = 0; vision < VISIONS; vision++)
        for (size_t n = 0; n + 1 < DISTINCT_STEPS; n++)
            at_least(distance(ink(ROLE_BAR + palette_distinct_step(n)),
                              ink(ROLE_BAR + palette_distinct_step(n + 1)), vision),
                     vision == TRITAN ? 12 : 30, (int)n);
}

static bool is_orange_or_red(short colour)
{
    const struct triple at = lab(colour < 0 ? BLACK : colour, NORMAL);
    const double hue = atan2(at.at[2], at.at[1]) * 180 / M_PI;
    return hypot(at.at[1], at.at[2]) > 20 && hue > -10 && hue < 90;
}

static void orange_and_red_mean_trouble_alone(void **state)
{
    (void)state;
    enum { BASIC_RED = 1, BASIC_YELLOW = 3 };
    for (int role = 0; role < ROLE_COUNT; role++) {
        const struct look rich = palette_look(role, DEPTH_256), basic = palette_look(role, DEPTH_8);
        const short colour = basic.background < 0 ? basic.foreground : basic.background;
        const bool warns = role == ROLE_WARNING || role == ROLE_ALERT;
        assert_int_equal(is_orange_or_red(rich.foreground) || is_orange_or_red(rich.background),
                         warns);
        assert_int_equal(colour == BASIC_RED || colour == BASIC_YELLOW, warns);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_measures_give_known_values),
        cmocka_unit_test(all_is_legible_on_black_and_on_white),
        cmocka_unit_test(a_badge_has_the_colour_of_its_bar),
        cmocka_unit_test(steps_half_a_ramp_apart_differ_for_everyone),
        cmocka_unit_test(neighbours_among_few_ranks_differ_for_everyone),
        cmocka_unit_test(orange_and_red_mean_trouble_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
