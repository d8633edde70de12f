/* oversubscription_find() against trying every set of places. */
#include "unit.h"

#include <stdlib.h>

#include "placement/oversubscription.h"

enum { PLACES = 7, MAX_TASKS = 8, ROUNDS = 3000 };

static bool has_crowd(const unsigned long *masks, size_t count)
{
    for (unsigned long places = 1; places < 1 << PLACES; places++) {
        int confined = 0;
        for (size_t i = 0; i < count; i++)
            confined += masks[i] && !(masks[i] & ~places);
        if (confined > __builtin_popcountl(places))
            return true;
    }
    return false;
}

static void a_crowd_is_found_exactly_when_there_is_one(void **state)
{
    (void)state;
    unsigned seed = 7;
    hwloc_bitmap_t sets[MAX_TASKS];
    int crowds = 0;
    for (size_t i = 0; i < MAX_TASKS; i++)
        sets[i] = cpus_create();
    for (int round = 0; round < ROUNDS; round++) {
        const size_t count = (size_t)(1 + rand_r(&seed) % MAX_TASKS);
        unsigned long masks[MAX_TASKS];
        for (size_t i = 0; i < count; i++) {
            const int bits = rand_r(&seed);
            hwloc_bitmap_from_ulong(sets[i], masks[i] = (unsigned long)(bits & bits >> PLACES) %
                                                        (1 << PLACES));
        }
        struct oversubscription found[2];
        const bool any =
            oversubscription_find((const hwloc_const_bitmap_t *)sets, count, &found[0], &found[1]);
        assert_int_equal(any, has_crowd(masks, count));
        for (int i = 0; any && i < 2; i++) {
            assert_true(hwloc_bitmap_weight(found[i].tasks) > hwloc_bitmap_weight(found[i].places));
            oversubscription_clear(&found[i]);
        }
        crowds += any;
    }
    assert_in_range(crowds, ROUNDS / 10, ROUNDS * 9 / 10);
    for (size_t i = 0; i < MAX_TASKS; i++)
        hwloc_bitmap_free(sets[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(
        a_crowd_is_found_exactly_when_there_is_one) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
