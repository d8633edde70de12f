/* What is easy to overlook: initialisers, hidden features, directories, and what cannot be seen. */
#include "test_binary_kit.h"

#define INTEL(model) "\nvendor_id : GenuineIntel\ncpu family : 6\nmodel : " model
#define RECENT HASWELL " avx_vnni"

/* A program whose main runs these bytes. */
static void build_with(const char *bytes)
{
    kit_build("echo 'int main(void) { __asm__(\".byte %s\"); }' | cc -x c -o program -", bytes);
}

static void an_initialiser_runs_as_surely_as_main(void **state)
{
    (void)state;
    static const char *const ways[] = { "", "-DLINKAGE=", "-s", "-Wl,-z,pack-relative-relocs" };
    kit_build("cc -O2 -fPIC -c clones.c plain.c");
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        kit_build("cc -O3 -mavx2 -fPIC -shared %s -o new.so initialiser.c clones.o", ways[i]);
        kit_expect("new.so", "x86_64", SANDY_BRIDGE, GLIBC, VERDICT_LIKELY_FAILS, "avx2");
    }
    kit_build("cc -O3 -fPIC -shared -o old.so initialiser.c clones.o");
    kit_expect("old.so", "x86_64", SANDY_BRIDGE, GLIBC, VERDICT_DISPATCHES, "choose");
}

static void hidden_features_go_by_the_model(void **state)
{
    (void)state;
    build_with("0xc4, 0xe2, 0x77, 0x50, 0xc2"); /* vpdpbssd */
    kit_expect("program", "x86_64", HASWELL, GLIBC, VERDICT_LIKELY_FAILS, "avx_vnni_int8");
    kit_expect("program", "x86_64", RECENT INTEL("143"), GLIBC, VERDICT_LIKELY_FAILS, "int8");
    kit_expect("program", "x86_64", RECENT INTEL("175"), GLIBC, VERDICT_NO_CONFLICT, "");
    kit_expect("program", "x86_64", HASWELL INTEL("175"), GLIBC, VERDICT_LIKELY_FAILS, "int8");
    kit_expect("program", "x86_64", RECENT INTEL("254"), GLIBC, VERDICT_UNKNOWN, "does not say");
}

static void code_behind_a_hidden_feature_is_still_read(void **state)
{
    (void)state;
    /* vpdpbssd 0x100(%rax), then vaddps on zmm */
    build_with("0xc4, 0xe2, 0x77, 0x50, 0x80, 0, 1, 0, 0, 0x62, 0xf1, 0x74, 0x48, 0x58, 0xc2");
    kit_expect("program", "x86_64", RECENT INTEL("175"), GLIBC, VERDICT_LIKELY_FAILS, "avx512f");
}

static void what_cannot_be_seen_is_unknown(void **state)
{
    (void)state;
    build_with("0xd5, 0x58, 0x01, 0xc8"); /* APX's add %r17, %r16 */
    kit_expect("program", "x86_64", SKYLAKE, GLIBC, VERDICT_UNKNOWN, "in main that is too new");
    kit_build("cc -g -o whole main.c plain.c && objcopy --only-keep-debug whole debug && "
              "cc -shared -fPIC -o libgone.so plain.c && cc -o needy main.c -L. -lgone && "
              "rm libgone.so");
    kit_expect("debug", "x86_64", SKYLAKE, GLIBC, VERDICT_UNKNOWN, "debug has no code");
    kit_expect("needy", "x86_64", SKYLAKE, GLIBC, VERDICT_UNKNOWN, "libgone.so could not be read");
    kit_expect("whole", "x86_64", SKYLAKE, NULL, VERDICT_UNKNOWN, "glibc is unknown");
}

static void a_program_is_found_in_path(void **state)
{
    kit_build("mkdir -p bin && cc -O2 -march=haswell -o bin/solver main.c plain.c");
    char *before = alloc_string(getenv("PATH"));
    char *path = alloc_printf("/nonexistent::%s/bin", (const char *)*state);
    setenv("PATH", path, 1);
    kit_expect("solver", "x86_64", WESTMERE, GLIBC, VERDICT_LIKELY_FAILS, "solver uses");
    setenv("PATH", before, 1);
    free(before);
    free(path);
}

static void a_directory_gets_the_verdict_of_its_worst_file(void **state)
{
    (void)state;
    kit_build("mkdir -p env/a env/b && ln -s .. env/a/loop && cp main.c env && "
              "cc -shared -fPIC -o env/a/libbase.so plain.c && cc -c -o env/plain.o plain.c && "
              "cc -shared -fPIC -o env/b/module.so main.c -Lenv/a -lbase");
    kit_expect("env", "x86_64", WESTMERE, GLIBC, VERDICT_NO_CONFLICT, "(2 of 2 files)");
    kit_build("cc -O2 -march=haswell -shared -fPIC -o env/b/libkernel_avx2.so plain.c");
    kit_expect("env", "x86_64", WESTMERE, GLIBC, VERDICT_DISPATCHES, "one of several variants");
    kit_build("head -c 100 env/b/module.so >env/cut.so");
    kit_expect("env", "x86_64", WESTMERE, GLIBC, VERDICT_UNKNOWN, "cut.so could not be read");
    kit_build("rm env/cut.so && mv env/b/libkernel_avx2.so env/b/snowflake.so");
    kit_expect("env", "x86_64", WESTMERE, GLIBC, VERDICT_LIKELY_FAILS, "snowflake.so uses avx");
    kit_expect("env", "x86_64", HASWELL, GLIBC, VERDICT_NO_CONFLICT, "(3 of 3 files)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_initialiser_runs_as_surely_as_main),
        cmocka_unit_test(hidden_features_go_by_the_model),
        cmocka_unit_test(code_behind_a_hidden_feature_is_still_read),
        cmocka_unit_test(what_cannot_be_seen_is_unknown),
        cmocka_unit_test(a_program_is_found_in_path),
        cmocka_unit_test(a_directory_gets_the_verdict_of_its_worst_file),
    };
    return cmocka_run_group_tests(tests, kit_enter, kit_leave);
}
