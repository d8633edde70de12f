/* What several checks need. */
#include "facts/helpers.h"
#include "summary/job_memory.h"
#include "unit.h"

static void test_two_ranks_are_named_in_order(void **state)
{
    (void)state;
    struct number_list ranks = { 0 };
    number_list_add(&ranks, 2);
    number_list_add(&ranks, 1);
    assert_string_equal(ranks_text(&(struct job){ 0 }, &ranks).text, "ranks 1 and 2");
    number_list_clear(&ranks);
}

static void test_bytes_are_never_compared_with_a_part_of_a_limit(void **state)
{
    (void)state;
    assert_true(job_memory_is_fuller(90, 100, 200, 1000));
    assert_false(job_memory_is_fuller(5, NAN, 90, 100));
    assert_true(job_memory_is_fuller(5, 100, NAN, NAN));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_two_ranks_are_named_in_order),
        cmocka_unit_test(test_bytes_are_never_compared_with_a_part_of_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
