/* Verdicts on compiled samples, and whether they are what an emulated CPU really does. */
#include <signal.h>

#include "test_binary_kit.h"
#include "util/text.h"

static const struct {
    const char *qemu, *flags;
} cpus[] = { { "Westmere", WESTMERE }, { "SandyBridge", SANDY_BRIDGE }, { "Haswell", HASWELL } };

/* Each is the first that the CPU before it in that table cannot run. */
static const char *const marches[] = { "x86-64", "sandybridge", "haswell" };

/* Each makes a program $P from kernel.o. Only those that choose may be `dispatches`. */
static const struct recipe {
    const char *name, *kernel, *link;
    bool chooses;
} recipes[] = {
    { "dynamic", "plain.c", "cc -o $P main.o kernel.o", false },
    { "stripped", "plain.c", "cc -s -o $P main.o kernel.o", false },
    { "no-unwind", "plain.c -fno-asynchronous-unwind-tables", "cc -s -o $P main.o kernel.o",
      false },
    { "static", "plain.c", "cc -static -o $P main.o kernel.o", true },
    { "static-stripped", "plain.c", "cc -static -s -o $P main.o kernel.o", true },
    { "library", "plain.c",
      "cc -shared -s -o lib$P.so kernel.o && cc -o $P main.o -L. -l$P -Wl,-rpath,'$ORIGIN'",
      false },
    { "clones", "clones.c", "cc -s -o $P main.o kernel.o", true },
    { "clones-static", "clones.c", "cc -static -s -o $P main.o kernel.o", true },
    { "clones-library", "clones.c",
      "cc -shared -s -o lib$P.so kernel.o && cc -o $P main.o -L. -l$P -Wl,-rpath,'$ORIGIN'", true },
};

static struct label build(const struct recipe *recipe, size_t march)
{
    const struct label program = text_label("%s-%s", recipe->name, marches[march]);
    kit_build("P=%s; [ -e $P ] && exit; [ -e main.o ] || cc -O2 -fPIC -march=x86-64 -c main.c && "
              "cc -O2 -ffp-contract=fast -fPIC -march=%s -c -o kernel.o %s && %s",
              program.text, marches[march], recipe->kernel, recipe->link);
    return program;
}

static enum verdict verdict_on(const struct binary *binary, const char *flags)
{
    struct binary_judgement judgement = kit_judge(binary, "x86_64", flags, GLIBC);
    const enum verdict verdict = judgement.verdict;
    binary_judgement_clear(&judgement);
    return verdict;
}

static int emulate(const char *program, const char *cpu, struct buffer *out)
{
    char *command = alloc_printf("ulimit -c 0; qemu-x86_64 -cpu %s ./%s; exit $?", cpu, program);
    const int status = kit_run(command, out);
    free(command);
    return status;
}

static void need_qemu(void)
{
    if (kit_run("command -v qemu-x86_64", NULL) != 0)
        skip();
}

static void expect_by_march(const char *program, size_t march, bool chooses)
{
    struct binary *binary = kit_open(program);
    for (size_t cpu = 0; cpu < COUNT_OF(cpus); cpu++) {
        const enum verdict verdict = verdict_on(binary, cpus[cpu].flags);
        const bool fine =
            verdict == VERDICT_NO_CONFLICT || (chooses && verdict == VERDICT_DISPATCHES);
        if (march > cpu ? verdict != VERDICT_LIKELY_FAILS : !fine)
            fail_msg("%s on %s: %s", program, cpus[cpu].qemu, binary_verdict_name(verdict));
    }
    binary_destroy(binary);
}

static void expect_as_emulated(const char *program)
{
    struct binary *binary = kit_open(program);
    for (size_t cpu = 0; cpu < COUNT_OF(cpus); cpu++) {
        struct buffer out = { 0 };
        const int status = emulate(program, cpus[cpu].qemu, &out);
        const enum verdict verdict = verdict_on(binary, cpus[cpu].flags);
        if (status != (verdict >= VERDICT_LIKELY_FAILS ? 128 + SIGILL : 0))
            fail_msg("%s on %s: %s, but status %d", program, cpus[cpu].qemu,
                     binary_verdict_name(verdict), status);
        buffer_clear(&out);
    }
    binary_destroy(binary);
}

static void verdicts_follow_march(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(recipes); i++)
        for (size_t march = 0; march < COUNT_OF(marches); march++)
            expect_by_march(build(&recipes[i], march).text, march, recipes[i].chooses);
}

static void verdicts_agree_with_qemu(void **state)
{
    (void)state;
    need_qemu();
    for (size_t i = 0; i < COUNT_OF(recipes); i++)
        for (size_t march = 0; march < COUNT_OF(marches); march++)
            expect_as_emulated(build(&recipes[i], march).text);
}

static void asking_the_cpu_raises_no_alarm(void **state)
{
    (void)state;
    static const char *const options[] = { "-O0", "-O2", "-O2 -s -static" };
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        kit_build("cc -march=x86-64 %s -o guarded main.c guarded.c", options[i]);
        kit_expect("guarded", "x86_64", WESTMERE, GLIBC, VERDICT_DISPATCHES, "choose at run time");
    }
    need_qemu();
    expect_as_emulated("guarded");
}

static void avx_throughout_is_no_choice(void **state)
{
    (void)state;
    kit_build("cc -O2 -march=sandybridge -shared -fPIC -o throughout.so throughout.c");
    kit_expect("throughout.so", "x86_64", WESTMERE, GLIBC, VERDICT_LIKELY_FAILS, "uses avx,");
}

static void callers_pick_among_vector_variants(void **state)
{
    (void)state;
    kit_build("cc -O2 -march=x86-64 -fopenmp-simd -shared -fPIC -s -o simd.so simd.c");
    struct binary *binary = kit_open("simd.so");
    assert_in_range(verdict_on(binary, WESTMERE), VERDICT_NO_CONFLICT, VERDICT_DISPATCHES);
    binary_destroy(binary);
}

static void data_and_tzcnt_are_no_new_code(void **state)
{
    (void)state;
    kit_build("cc -O2 -march=x86-64 -o table main.c table.c");
    kit_expect("table", "x86_64", "sse sse2", GLIBC, VERDICT_NO_CONFLICT, "no conflict");
}

static void lzcnt_gives_wrong_results(void **state)
{
    (void)state;
    kit_build("cc -O2 -march=x86-64 -mlzcnt -o lzcnt main.c lzcnt.c");
    kit_expect("lzcnt", "x86_64", WESTMERE, GLIBC, VERDICT_LIKELY_FAILS, "expect wrong results");
    kit_expect("lzcnt", "x86_64", HASWELL, GLIBC, VERDICT_NO_CONFLICT, "");
    need_qemu();
    struct buffer answers = { 0 };
    assert_int_equal(emulate("lzcnt", "Westmere", &answers), 0);
    assert_int_equal(emulate("lzcnt", "Haswell", &answers), 0);
    assert_string_equal(buffer_text(&answers), "0\n31\n");
    buffer_clear(&answers);
}

static void expect_vbmi_gap(const char *program, const char *file, const char *function)
{
    struct binary *binary = kit_open(program);
    struct binary_judgement judgement = kit_judge(binary, "x86_64", SKYLAKE, GLIBC);
    assert_int_equal(judgement.verdict, VERDICT_LIKELY_FAILS);
    assert_int_equal(judgement.gap_count, 1);
    assert_string_equal(judgement.gaps[0].flag, "avx512vbmi");
    assert_string_equal(basename(judgement.gaps[0].file), file);
    assert_true(text_starts(judgement.gaps[0].function, function));
    assert_int_equal(verdict_on(binary, SKYLAKE " avx512vbmi"), VERDICT_NO_CONFLICT);
    binary_judgement_clear(&judgement);
    binary_destroy(binary);
}

static void avx512_subsets_are_told_apart(void **state)
{
    (void)state;
    kit_build("cc -O2 -fPIC -c vbmi.c && cc -o vbmi main.c vbmi.o && cc -s -o bare main.c vbmi.o &&"
              "cc -shared -s -o libvbmi.so vbmi.o && cc -o user main.c ./libvbmi.so");
    expect_vbmi_gap("vbmi", "vbmi", "sample_work");
    expect_vbmi_gap("bare", "bare", "0x");
    expect_vbmi_gap("user", "libvbmi.so", "sample_work");
}

static void a_note_above_the_level_cannot_run(void **state)
{
    (void)state;
    kit_build("cc -O2 -march=x86-64 -c main.c plain.c");
    if (kit_run("cc -Wl,--fatal-warnings,-z,x86-64-v3 -o noted main.o plain.o", NULL) != 0)
        skip(); /* binutils before 2.36 */
    kit_expect("noted", "x86_64", SANDY_BRIDGE, GLIBC, VERDICT_CANNOT_RUN, "x86-64-v3");
    kit_expect("noted", "x86_64", HASWELL, GLIBC, VERDICT_NO_CONFLICT, "");
}

static void an_unknown_cpu_raises_no_alarm(void **state)
{
    (void)state;
    const struct label program = build(&recipes[0], 2);
    kit_expect(program.text, "x86_64", "", GLIBC, VERDICT_UNKNOWN, "were not checked");
    kit_expect(program.text, "aarch64", "", GLIBC, VERDICT_CANNOT_RUN, "built for x86_64");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(verdicts_follow_march),
        cmocka_unit_test(verdicts_agree_with_qemu),
        cmocka_unit_test(asking_the_cpu_raises_no_alarm),
        cmocka_unit_test(avx_throughout_is_no_choice),
        cmocka_unit_test(callers_pick_among_vector_variants),
        cmocka_unit_test(data_and_tzcnt_are_no_new_code),
        cmocka_unit_test(lzcnt_gives_wrong_results),
        cmocka_unit_test(avx512_subsets_are_told_apart),
        cmocka_unit_test(a_note_above_the_level_cannot_run),
        cmocka_unit_test(an_unknown_cpu_raises_no_alarm),
    };
    return cmocka_run_group_tests(tests, kit_enter, kit_leave);
}
