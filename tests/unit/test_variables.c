/* Packed variables are those that were given, however they differ from the usual ones. */
#include "unit.h"

#include <stdlib.h>

#include "model/variables.h"
#include "ranktop/plugin.h"
#include "util/alloc.h"

enum { MOST_VARIABLES = 6 };

static struct strings random_list(const char **items, unsigned *seed)
{
    static const char *const texts[] = {
        "A=1", "A=22", "A=", "AB=1", "A", "B=x=y", "B=x=z", "=", ""
    };
    const size_t count = (size_t)rand_r(seed) % (MOST_VARIABLES + 1);
    for (size_t i = 0; i < count; i++)
        items[i] = texts[(size_t)rand_r(seed) % COUNT_OF(texts)];
    items[count] = NULL;
    return (struct strings){ items, count };
}

static void test_a_list_and_its_values_come_back(void **state)
{
    (void)state;
    static const char *const names[] = { "A", "AB", "B", "C" };
    unsigned seed = 1;
    for (int round = 0; round < 5000; round++) {
        const char *items[2][MOST_VARIABLES + 1];
        const struct strings own = random_list(items[0], &seed),
                             usual = random_list(items[1], &seed);
        AUTO_FREE char *packed = variables_pack(&own, &usual);
        const struct variables variables = { packed, usual.items };
        AUTO_FREE const char **list = alloc_resize(NULL, variables_unpacked_size(variables), 1);
        variables_unpack(variables, list);
        for (size_t i = 0; i < own.count; i++)
            assert_string_equal(list[i], own.items[i]);
        assert_null(list[own.count]);
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            const char *right = ranktop_value(own.items, names[i]),
                       *found = variables_value(variables, names[i]);
            assert_string_equal(found ? found : "none", right ? right : "none");
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(test_a_list_and_its_values_come_back) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
