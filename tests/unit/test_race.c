/* Seeded races of layouts whose true times are known. */
#include "unit.h"

#include <math.h>
#include <stdlib.h>

#include "summary/race.h"

enum { RACES = 20000, MOST_LAYOUTS = 4 };

static unsigned short seed[3];

static double normal(void)
{
    return sqrt(-2 * log(1 - erand48(seed))) * cos(2 * M_PI * erand48(seed));
}

static int fastest_first(const void *left, const void *right)
{
    const struct racer *a = left, *b = right;
    return (a->mean_log > b->mean_log) - (a->mean_log < b->mean_log);
}

/* Runs differ by 3%, and the first layout is faster by `gain`. Returns the percent of the races
 * that name a winner; with a gain, only those that name the right one. */
static int percent_won(size_t layouts, int runs, double gain)
{
    int won = 0;
    seed[0] = seed[1] = seed[2] = 28;
    for (int race = 0; race < RACES; race++) {
        struct racer racers[MOST_LAYOUTS] = { 0 };
        for (size_t i = 0; i < layouts; i++)
            for (int run = 0; run < runs; run++)
                racer_add(&racers[i], 100 * (i ? 1 : 1 - gain) * (1 + 0.03 * normal()));
        const double first = racers->mean_log;
        qsort(racers, layouts, sizeof *racers, fastest_first);
        won += race_judge(racers, layouts, 0).has_winner && (!gain || racers->mean_log == first);
    }
    return (int)lround(100.0 * won / RACES);
}

static void equal_layouts_seldom_have_a_winner(void **state)
{
    (void)state;
    assert_in_range(percent_won(2, 3, 0), 4, 5);
    assert_in_range(percent_won(2, 2, 0), 0, 5);
    assert_in_range(percent_won(2, 10, 0), 4, 5);
    assert_in_range(percent_won(MOST_LAYOUTS, 3, 0), 0, 5);
}

static void a_tenth_is_found_in_three_runs_and_never_in_one(void **state)
{
    (void)state;
    assert_in_range(percent_won(2, 3, 0.1), 80, 100);
    assert_int_equal(percent_won(2, 1, 0.5), 0);
}

static void the_runs_that_are_asked_for_would_tell(void **state)
{
    (void)state;
    struct racer racers[2] = { 0 };
    racer_add(&racers[0], 95);
    racer_add(&racers[1], 100);
    const struct race_result result = race_judge(racers, 2, 0);
    assert_true(result.is_noise_assumed);
    assert_in_range(percent_won(2, (int)result.runs_needed, 0.05), 78, 92);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_layouts_seldom_have_a_winner),
        cmocka_unit_test(a_tenth_is_found_in_three_runs_and_never_in_one),
        cmocka_unit_test(the_runs_that_are_asked_for_would_tell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
