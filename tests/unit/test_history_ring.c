/* A ring gives back what a plain table of all intervals would. */
#include "unit.h"

#include <stdlib.h>
#include <string.h>

#include "model/history_ring.h"

enum { INTERVALS = 1500, MOST_COLUMNS = 70 };

struct both {
    struct history_ring *ring;
    uint8_t table[INTERVALS][MOST_COLUMNS];
    size_t size;
    uint64_t last;
    unsigned seed;
};

/* The columns vary by 0 to 8 bits. */
static void add_row(struct both *both, uint64_t interval)
{
    uint8_t *row = history_ring_new_row(&both->ring, interval, both->size);
    for (uint64_t skipped = both->last + 1; skipped < interval; skipped++)
        memcpy(both->table[skipped], both->table[both->last], MOST_COLUMNS);
    for (size_t column = 0; column < both->size; column++) {
        assert_int_equal(row[column], 0);
        row[column] = both->table[interval][column] =
            (uint8_t)(3 * column + (size_t)rand_r(&both->seed) % (1U << column % 9));
    }
    both->last = interval;
}

static void forget(struct both *both, size_t column)
{
    history_ring_forget(both->ring, column);
    for (size_t interval = 0; interval < INTERVALS; interval++)
        both->table[interval][column] = 0;
}

static void compare(const struct both *both)
{
    const uint64_t first = both->last > HISTORY_LENGTH ? both->last - HISTORY_LENGTH : 0;
    for (size_t column = 0; column < MOST_COLUMNS; column++) {
        for (uint64_t interval = first; interval <= both->last; interval++)
            assert_int_equal(history_ring_byte(both->ring, interval, column),
                             both->table[interval][column]);
        assert_int_equal(history_ring_byte(both->ring, both->last + 99, column),
                         both->table[both->last][column]);
    }
}

static void test_no_byte_is_lost_over_gaps_repeats_and_new_columns(void **state)
{
    (void)state;
    static const uint64_t steps[] = { 0, 1, 1, 1, 1, 1, 1, 1, 2, 17 };
    for (unsigned seed = 1; seed <= 6; seed++) {
        struct both both = { .size = seed, .seed = seed };
        for (uint64_t interval = seed % 2 ? 0 : 7 * seed; interval < INTERVALS;) {
            const unsigned dice = (unsigned)rand_r(&both.seed);
            add_row(&both, interval);
            if (dice % 23 == 0)
                forget(&both, dice / 23 % MOST_COLUMNS);
            if (dice % 7 == 0)
                compare(&both);
            both.size += dice % 3 == 0 && both.size < MOST_COLUMNS;
            interval += dice % 199 == 0 ? 230 + dice % 99 : steps[dice % 10];
        }
        compare(&both);
        history_ring_clear(&both.ring);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_no_byte_is_lost_over_gaps_repeats_and_new_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
