/* Plain and packed rows. */
#include "unit.h"

#include <stdlib.h>

#include "protocol/rows.h"
#include "util/alloc.h"

static const struct row_shape two_columns = { 2, SIZE_MAX };

static void both_forms_give_the_same_values(void **state)
{
    (void)state;
    static const int64_t expected[] = { 1, 40, 2, -1, 3, -1, 4, 0, 5, 0 };
    static const char *const texts[] = { "1 40;2 -1;3 -1;4 0;5 0;", "#b_~a@_A_]_]",
                                         "#b_____@_A_]_]]~a" /* with a further column */ };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct rows rows;
        assert_true(rows_parse(&rows, texts[i], two_columns));
        assert_int_equal(rows.count, 5);
        assert_memory_equal(rows.values, expected, sizeof expected);
        free(rows.values);
    }
}

static void damaged_packed_rows_are_refused(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "#",                 /* no count */
        "#]",                /* no rows */
        "#_]]]",             /* the last column is short */
        "#_]~_]]",           /* repeats pass the column's end */
        "#^`]",              /* -2 */
        "#^]0",              /* a number without an end */
        "#^]00000000000^",   /* 2^55 */
        "#_]]0000000000_~^", /* steps that add up to 2^51 */
        "#100_]~000_]~000_", /* 65,537 rows */
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct rows rows;
        assert_false(rows_parse(&rows, texts[i], two_columns));
        assert_int_equal(rows.count, 0);
        free(rows.values);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_forms_give_the_same_values),
        cmocka_unit_test(damaged_packed_rows_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
