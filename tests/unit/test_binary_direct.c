/* Which libraries count as needed directly, whichever file asks for them first. */
#include "test_binary_kit.h"

static void expect_direct_libc(const char *path, bool direct)
{
    struct binary *binary = kit_open(path);
    size_t found = 0;
    for (size_t i = 0; i < binary->library_count; i++)
        if (strcmp(binary->libraries[i].name, "libc.so.6") == 0) {
            assert_int_equal(binary->libraries[i].direct, direct);
            found++;
        }
    assert_int_equal(found, 1);
    binary_destroy(binary);
}

/* The system's libm needs libc too. */
static void build_libraries(void)
{
    kit_build("mkdir -p both && link='cc -shared -nostdlib -fPIC lzcnt.c -Wl,--no-as-needed' && "
              "$link -o both/a.so -lm && $link -o both/b.so -lc && "
              "$link -o outer.so -lm both/b.so");
}

static void a_system_librarys_need_is_not_direct(void **state)
{
    (void)state;
    build_libraries();
    expect_direct_libc("both/a.so", false);
}

static void a_later_library_makes_it_direct(void **state)
{
    (void)state;
    build_libraries();
    expect_direct_libc("outer.so", true);
}

static void a_later_file_of_a_directory_makes_it_direct(void **state)
{
    (void)state;
    build_libraries();
    expect_direct_libc("both", true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_system_librarys_need_is_not_direct),
        cmocka_unit_test(a_later_library_makes_it_direct),
        cmocka_unit_test(a_later_file_of_a_directory_makes_it_direct),
    };
    return cmocka_run_group_tests(tests, kit_enter, kit_leave);
}
