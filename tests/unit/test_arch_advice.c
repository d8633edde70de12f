/* The advice of a comparison: targets, compatible hosts and #SBATCH lines. */
#include "test_arch_cluster.h"

static void add_five_generations(void)
{
    add_nodes("n", 1, WESTMERE);
    add_nodes("n", 1, SANDY_BRIDGE);
    add_nodes("n", 2, HASWELL);
    add_nodes("n", 1, SKYLAKE);
    add_nodes("n", 1, EPYC);
}

static void levels_and_what_they_cost(void **state)
{
    (void)state;
    add_five_generations();
    set_front_end(SKYLAKE);
    const struct comparison *result = compare();
    assert_string_equal(result->isa_version, "x86-64-v2");
    assert_string_equal(result->march, "x86-64-v2");
    assert_string_equal(
        advice(""), "To run on every node, build with -march=x86-64-v2.\n"
                    "Or leave out n[1-2], and build with -march=x86-64-v3 (4 nodes).\n"
                    "Or leave out n[1-4,6], and build with -march=skylake-avx512 (1 node).\n"
                    "Code built with -march=native on the front end runs on n5 (1 of 6 nodes).\n"
                    "Only AMD has SSE4a, which native code rarely uses. --binary tells whether a "
                    "program does.\n");
    assert_string_equal(marks(result->compatible), "000010");
}

static void targets_of_pairs(void **state)
{
    static const char *const cases[][4] = {
        { "x86_64", SANDY_BRIDGE, SKYLAKE, "-march=sandybridge" },
        { "x86_64", BROADWELL, SKYLAKE, "-march=broadwell" },
        { "x86_64", HASWELL, EPYC, "-march=x86-64-v3" },
        { "x86_64", EPYC, EPYC " clwb", "-march=znver1" },
        { "x86_64", SKYLAKE, INTEL(85, "Gold 6148") V3 AVX512 " adx clflushopt clwb",
          "-march=x86-64-v4" },
        { "x86_64", "flags: sse2", HASWELL, "-march=x86-64" },
        { "aarch64", NEOVERSE_N1, NEOVERSE_N1 " sve", "-march=armv8.2-a+fp16+dotprod" },
        { "riscv64", "isa: rv64imafdcv", "isa: rv64imafdcv_zba_zbb_zbs", "-march=rv64gc" },
        { "riscv64", "isa: rv64imafdcv_zba_zbb_zbs", "isa: rv64imafdc_zba_zbb_zbs",
          "-march=rv64gc (from gcc 12, -march=rv64gc_zba_zbb_zbs)" },
        { "ppc64le", "cpu: POWER10", "cpu: POWER9, altivec supported", "-mcpu=power9" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        add_machines("n", 1, cases[i][0], cases[i][1]);
        add_machines("n", 1, cases[i][0], cases[i][2]);
        assert_int_equal(compare()->march != NULL, text_starts(cases[i][3], "-march"));
        assert_string_equal(advice("To run"),
                            text_label("To run on every node, build with %s.\n", cases[i][3]).text);
        clear_lab(state);
    }
}

static void compatible_hosts(void **state)
{
    (void)state;
    add_five_generations();
    assert_string_equal(marks(compare()->compatible), "001111");
    set_front_end(SANDY_BRIDGE);
    assert_string_equal(marks(compare()->compatible), "011111");
    set_front_end(SKYLAKE " avx512vbmi");
    assert_string_equal(marks(compare()->compatible), "001111");
    lab.options.compatible = (const bool[]){ 1, 0, 0, 0, 0, 1 };
    assert_string_equal(marks(compare()->compatible), "100001");
}

static void a_cpu_that_could_not_be_read_is_not_compatible(void **state)
{
    (void)state;
    add_nodes("n", 2, "");
    assert_string_equal(marks(compare()->compatible), "00");
}

static const char *directives(const char *features)
{
    lab.options.slurm = true;
    lab.options.features = features;
    compare();
    return advice("#SBATCH");
}

static void constraints_in_both_forms(void **state)
{
    (void)state;
    add_five_generations();
    assert_string_equal(
        directives("n1 wsm,ib\nn2 snb,ib\nn3 a3,haswell,ib\nn3 a3,haswell,ib\nn4 a3,haswell\r\n"
                   "n5 sky,ib\nn6 zen"),
        "#SBATCH --constraint=haswell|sky|zen\n#SBATCH --constraint=[haswell|sky|zen]\n"
        "#SBATCH --exclude=n[1-2]\n#SBATCH --constraint=[haswell|sky|zen|snb|wsm]\n");
    assert_string_equal(advice("These features"), "");
}

static void features_must_select_the_right_nodes(void **state)
{
    (void)state;
    add_five_generations();
    /* The feature spans classes, so it cannot make a job's nodes alike. */
    assert_string_equal(directives("n3 avx2\nn4 avx2\nn5 avx2\nn6 avx2\nunseen avx2\n"),
                        "#SBATCH --constraint=avx2\n#SBATCH --exclude=n[1-2]\n");
    assert_true(*advice("These features also select nodes that were not compared"));

    static const char *const useless[] = {
        NULL,
        "",
        "n2 ib\nn3 ib\nn4 ib\nn5 ib\nn6 ib\n",
        "n3 new\nn4 new\nn5 new\nn6 other*2\n",
        "n3 (null)\nn4 (null)\nn5 (null)\nn6 (null)\n",
        "n3 x\nn4 x\nn5 x\nn6 $(id),a|b,a&b,-w,\033[2J,\xc3\xa9,,\n \n",
    };
    for (size_t i = 0; i < COUNT_OF(useless); i++)
        assert_string_equal(directives(useless[i]), "#SBATCH --exclude=n[1-2]\n");
}

static void slurm_knows_hosts_without_their_domain(void **state)
{
    (void)state;
    add_nodes("n", 2, HASWELL);
    add_nodes("n", 1, WESTMERE);
    lab.nodes[0].name = "n1.example";
    lab.nodes[1].name = "n10.example";
    lab.nodes[2].name = "n1-old.example";
    assert_string_equal(directives("n1 hsw\nn10 hsw\nn1-old (null)\n"),
                        "#SBATCH --constraint=hsw\n#SBATCH --exclude=n1-old\n");
}

static void no_directives_without_a_choice(void **state)
{
    (void)state;
    add_nodes("n", 2, HASWELL);
    assert_string_equal(directives("n1 hsw\nn2 hsw\n"), "");
    lab.options.compatible = (const bool[]){ 0, 0 };
    assert_string_equal(directives("n1 hsw\nn2 hsw\n"), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LAB_TEST(levels_and_what_they_cost),
        LAB_TEST(targets_of_pairs),
        LAB_TEST(compatible_hosts),
        LAB_TEST(a_cpu_that_could_not_be_read_is_not_compatible),
        LAB_TEST(constraints_in_both_forms),
        LAB_TEST(features_must_select_the_right_nodes),
        LAB_TEST(slurm_knows_hosts_without_their_domain),
        LAB_TEST(no_directives_without_a_choice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
