/* oversubscriptions_find() against trying every set of places. */
#include "unit.h"

#include <stdlib.h>

#include "placement/oversubscription.h"

enum { PLACES = 7, MAX_TASKS = 8, ROUNDS = 3000 };

static bool is_oversubscribed(const unsigned long *masks, size_t count)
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

static void groups_are_found_exactly_when_there_are_some(void **state)
{
    (void)state;
    unsigned seed = 7;
    hwloc_bitmap_t sets[MAX_TASKS];
    int oversubscribed = 0;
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
        struct oversubscriptions found =
            oversubscriptions_find((const hwloc_const_bitmap_t *)sets, count);
        const bool any = found.count > 0;
        assert_int_equal(any, is_oversubscribed(masks, count));
        unsigned long in_groups = 0;
        for (const struct oversubscription *group = found.groups;
             group && group < found.groups + found.count; group++) {
            assert_true(hwloc_bitmap_weight(group->tasks) > hwloc_bitmap_weight(group->places));
            assert_int_equal(hwloc_bitmap_to_ulong(group->places) & in_groups, 0);
            in_groups |= hwloc_bitmap_to_ulong(group->places);
        }
        for (size_t i = 0; i < count; i++) /* no group is missed */
            if (masks[i] & in_groups)
                masks[i] = 0;
        assert_false(is_oversubscribed(masks, count));
        oversubscriptions_clear(&found);
        oversubscribed += any;
    }
    assert_in_range(oversubscribed, ROUNDS / 10, ROUNDS * 9 / 10);
    for (size_t i = 0; i < MAX_TASKS; i++)
        hwloc_bitmap_free(sets[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(
        groups_are_found_exactly_when_there_are_some) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
