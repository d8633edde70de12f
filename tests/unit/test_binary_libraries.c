/* Where libraries are found, and what they prove about a node. */
#include <gnu/libc-version.h>

#include "binary/search_path.h"
#include "test_binary_kit.h"

/* Overwrites e_machine with AArch64's. */
#define MAKE_ARM(file) "printf '\\267' | dd of=" file " bs=1 seek=18 conv=notrunc"

static struct binary_library *library_named(const struct binary *binary, const char *name)
{
    for (size_t i = 0; i < binary->library_count; i++)
        if (strcmp(binary->libraries[i].name, name) == 0)
            return &binary->libraries[i];
    fail_msg("%s does not need %s", binary->path, name);
    abort();
}

/* The directory in which a program's libwork.so is found, or NULL if it should be missing. */
static void expect_directory(const char *program, const char *library_path, const char *directory)
{
    setenv("LD_LIBRARY_PATH", library_path, 1);
    struct binary *binary = kit_open(program);
    char *command = alloc_printf("./%s", program);
    struct buffer out = { 0 };
    const int status = kit_run(command, &out);
    unsetenv("LD_LIBRARY_PATH");
    const struct binary_library *library = library_named(binary, "libwork.so");
    assert_int_equal(status, directory ? 0 : 127); /* the real loader agrees */
    if (directory) {
        assert_false(library->system);
        assert_int_equal(library->path[0], '/');
        kit_build("test '%s' -ef %s/libwork.so", library->path, directory);
    } else {
        assert_null(library->path);
    }
    buffer_clear(&out);
    free(command);
    binary_destroy(binary);
}

static void build_libraries(void)
{
    kit_build("[ -d a ] && exit; mkdir a b arm bin && cc -c main.c && "
              "cc -shared -fPIC -o a/libwork.so plain.c && cp a/libwork.so b && "
              "cp a/libwork.so arm && " MAKE_ARM("arm/libwork.so"));
}

static void the_search_order_is_the_loaders(void **state)
{
    (void)state;
    build_libraries();
    kit_build("cc -o rpath main.o -La -lwork -Wl,--disable-new-dtags,-rpath,'$ORIGIN/a' && "
              "cc -o runpath main.o -La -lwork -Wl,--enable-new-dtags,-rpath,'${ORIGIN}/a' && "
              "cc -o neither main.o -La -lwork && ln -s ../runpath bin/link");
    expect_directory("rpath", "b", "a");
    expect_directory("runpath", "b", "b");
    expect_directory("runpath", "", "a");
    expect_directory("bin/link", "", "a");
    expect_directory("neither", "nowhere;arm:b:a", "b");
    expect_directory("neither", "arm", NULL);
    kit_expect("neither", "x86_64", HASWELL, GLIBC, VERDICT_UNKNOWN,
               "libwork.so could not be read");
}

static void only_rpath_is_inherited(void **state)
{
    (void)state;
    build_libraries();
    kit_build("cc -shared -fPIC -o a/libmain.so main.c -La -lwork && "
              "cc -o old -La -lmain -Wl,-rpath-link,a,--disable-new-dtags,-rpath,'$ORIGIN/a' && "
              "cc -o new -La -lmain -Wl,-rpath-link,a,--enable-new-dtags,-rpath,'$ORIGIN/a'");
    expect_directory("old", "", "a");
    expect_directory("new", "", NULL);
}

static void conf_files_include_others(void **state)
{
    (void)state;
    kit_build("mkdir -p conf.d one two && printf '# note\\ninclude conf.d/*.conf\\n' >top.conf && "
              "echo \"$PWD/one # note\" >conf.d/1.conf && "
              "printf '%%s\\n' \"$PWD/two\" \"$PWD/one\" 'include ../top.conf' >conf.d/2.conf");
    struct search_path directories = { 0 };
    search_path_add_system(&directories, "top.conf");
    assert_true(directories.count > 2);
    assert_string_equal(basename(directories.items[0].path), "one");
    assert_string_equal(basename(directories.items[1].path), "two");
    assert_memory_equal(directories.items[2].path, "/lib", 4);
    search_path_clear(&directories);
}

static void other_machines_are_named(void **state)
{
    (void)state;
    build_libraries();
    kit_expect("arm/libwork.so", "x86_64", HASWELL, NULL, VERDICT_CANNOT_RUN, "built for aarch64");
    kit_expect("arm/libwork.so", "aarch64", "", NULL, VERDICT_UNKNOWN, "the CPU is unknown");
}

/* A stand-in for a C library with one version, and a library that needs it. */
static void build_glibc_user(void)
{
    kit_build("mkdir -p own && echo 'GLIBC_2.100 { global: *; };' >map && "
              "cc -shared -nostdlib -fPIC -o own/libc.so.6 plain.c "
              "-Wl,-soname,libc.so.6,--version-script=map && "
              "cc -shared -nostdlib -fPIC -o libnew.so main.c own/libc.so.6 && "
              "cc -shared -nostdlib -o outer.so -fPIC lzcnt.c -Wl,--no-as-needed ./libnew.so");
}

static void glibc_versions_compare_as_numbers(void **state)
{
    (void)state;
    build_glibc_user();
    kit_expect("outer.so", "x86_64", HASWELL, "2.28", VERDICT_CANNOT_RUN,
               "libnew.so needs glibc 2.100, and the node has 2.28");
    kit_expect("outer.so", "x86_64", HASWELL, "2.100", VERDICT_NO_CONFLICT, "");
    kit_expect("outer.so", "x86_64", HASWELL, NULL, VERDICT_UNKNOWN, "glibc is unknown");
    setenv("LD_LIBRARY_PATH", "own", 1);
    kit_expect("outer.so", "x86_64", HASWELL, "2.28", VERDICT_NO_CONFLICT, "");
    unsetenv("LD_LIBRARY_PATH");
}

static void a_node_has_its_own_system_libraries(void **state)
{
    (void)state;
    kit_build("cc -shared -nostdlib -o math.so -fPIC lzcnt.c -Wl,--no-as-needed -lm");
    struct binary *binary = kit_open("math.so");
    const struct binary_library *libc = library_named(binary, "libc.so.6");
    assert_true(libc->system);
    /* Naming a system directory does not make its libraries the user's. */
    char *directory = alloc_string(libc->path);
    *basename(directory) = '\0';
    setenv("LD_LIBRARY_PATH", directory, 1);
    kit_expect("math.so", "x86_64", WESTMERE, "2.2", VERDICT_NO_CONFLICT, "");
    unsetenv("LD_LIBRARY_PATH");
    kit_expect("math.so", "x86_64", WESTMERE, gnu_get_libc_version(), VERDICT_NO_CONFLICT, "");
    free(directory);
    binary_destroy(binary);
}

static void a_system_library_counts_on_a_node_like_the_front_end(void **state)
{
    (void)state;
    kit_build("cc -O2 -march=haswell -shared -fPIC -o libsite.so plain.c && "
              "cc -shared -nostdlib -o site-user.so -fPIC lzcnt.c -Wl,--no-as-needed ./libsite.so");
    struct binary *binary = kit_open("site-user.so");
    library_named(binary, "./libsite.so")->system = true;
    struct binary_judgement alike = kit_judge(binary, "x86_64", WESTMERE, gnu_get_libc_version());
    struct binary_judgement other = kit_judge(binary, "x86_64", WESTMERE, "2.12");
    assert_int_equal(alike.verdict, VERDICT_LIKELY_FAILS);
    assert_non_null(strstr(alike.reason, "the front end's copy"));
    assert_int_equal(other.verdict, VERDICT_NO_CONFLICT);
    binary_judgement_clear(&alike);
    library_named(binary, "./libsite.so")->direct = false;
    alike = kit_judge(binary, "x86_64", WESTMERE, gnu_get_libc_version());
    assert_int_equal(alike.verdict, VERDICT_NO_CONFLICT);
    binary_judgement_clear(&alike);
    binary_judgement_clear(&other);
    binary_destroy(binary);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_search_order_is_the_loaders),
        cmocka_unit_test(only_rpath_is_inherited),
        cmocka_unit_test(conf_files_include_others),
        cmocka_unit_test(other_machines_are_named),
        cmocka_unit_test(glibc_versions_compare_as_numbers),
        cmocka_unit_test(a_node_has_its_own_system_libraries),
        cmocka_unit_test(a_system_library_counts_on_a_node_like_the_front_end),
    };
    return cmocka_run_group_tests(tests, kit_enter, kit_leave);
}
