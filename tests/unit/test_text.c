/* Cleaning and shortening text. */
#include "unit.h"

#include "util/numbers.h"

static void only_printable_utf8_is_kept(void **state)
{
    (void)state;
    assert_string_equal(text_clean((char[]){ "a\033[2J\n\177" }), "a?[2J??");
    assert_string_equal(text_clean((char[]){ "ƒé日本😀" }), "ƒé日本😀");
    assert_string_equal(text_clean((char[]){ "\xc2\x9b|\xc0\xaf|\xed\xa0\x80|\xe6\x97" }),
                        "?\?|?\?|??\?|??");
}

static void lists_are_cut_after_a_whole_item(void **state)
{
    (void)state;
    assert_string_equal(text_shorten("0-3,8,10-11", 11).text, "0-3,8,10-11");
    assert_string_equal(text_shorten("0-3,8,10-11", 10).text, "0-3,8,...");
    assert_string_equal(text_shorten("100-300", 3).text, "100-300");
    assert_string_equal(text_shorten("n[001,003,005,007],m", 14).text, "n[001,003,...]");
}

static void numbers_fold_into_ranges(void **state)
{
    (void)state;
    struct number_list list = { 0 };
    for (long number = 0; number < 100000; number += number < 3 ? 1 : 2)
        number_list_add(&list, number);
    assert_string_equal(number_list_label(&list, 12).text, "0-3,5,7,...");
    number_list_clear(&list);
    number_list_add_range(&list, 8, 9);
    number_list_add_range(&list, 0, 4);
    number_list_add(&list, 2);
    number_list_add(&list, 5);
    assert_string_equal(number_list_label(&list, 12).text, "0-5,8-9");
    number_list_clear(&list);
}

static void a_label_is_cut_between_characters_and_shows_it(void **state)
{
    (void)state;
    assert_string_equal(text_label("%91s日本語", "").text + 91, "...");
    assert_string_equal(text_label("%92s日", "").text + 92, "日");
}

static void sizes_keep_their_digits(void **state)
{
    (void)state;
    assert_string_equal(text_bytes(28160 << 10).text, "27.5 MiB");
    assert_string_equal(text_bytes(1023 << 10).text, "1023 KiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_printable_utf8_is_kept),
        cmocka_unit_test(lists_are_cut_after_a_whole_item),
        cmocka_unit_test(numbers_fold_into_ranges),
        cmocka_unit_test(sizes_keep_their_digits),
        cmocka_unit_test(a_label_is_cut_between_characters_and_shows_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
