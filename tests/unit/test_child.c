/* child_run(). */
#include "unit.h"

#include "util/child.h"

static void test_output_and_status_come_back(void **state)
{
    (void)state;
    const char *const argv[] = { "sh", "-c", "echo out; echo error >&2; exit 7", NULL };
    struct buffer out = { 0 }, errors = { 0 };
    struct error err;
    assert_int_equal(child_run(argv, 60000, &out, &errors, &err), 7);
    assert_string_equal(buffer_text(&out), "out\n");
    assert_string_equal(buffer_text(&errors), "error\n");
    buffer_clear(&out);
    buffer_clear(&errors);
}

static void test_the_limit_holds_after_the_outputs_are_closed(void **state)
{
    (void)state;
    const char *const argv[] = { "sh", "-c", "exec sleep 60 <&- >&- 2>&-", NULL };
    struct buffer out = { 0 }, errors = { 0 };
    struct error err;
    assert_int_equal(child_run(argv, 200, &out, &errors, &err), -1);
    assert_string_equal(err.text, "sh gave no answer in 0.2 s");
    child_await_released(60000);
    buffer_clear(&out);
    buffer_clear(&errors);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_output_and_status_come_back),
        cmocka_unit_test(test_the_limit_holds_after_the_outputs_are_closed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
