/* The findings of a comparison, each with its healthy twin. */
#include "test_arch_cluster.h"

#define ICE_FLAGS                                                                                  \
    " avx512_vnni avx512ifma avx512vbmi avx512_vbmi2 avx512_bitalg avx512_vpopcntdq gfni"

static const struct finding *find(const char *id)
{
    const struct findings *findings = &lab.engine.findings;
    compare();
    for (size_t i = 0; i < findings->count; i++)
        if (strcmp(findings->items[i]->id, id) == 0)
            return findings->items[i];
    return NULL;
}

/* `nodes` are positions from 1, as in the names. */
static const struct finding *expect(const char *id, const char *nodes, const char *words)
{
    const struct finding *finding = find(id);
    assert_non_null(finding);
    buffer_clear(&lab.text);
    for (size_t i = 0; i < finding->nodes.count; i++)
        buffer_printf(&lab.text, "%zu", finding->nodes.items[i] - FIRST_NODE + 1);
    assert_string_equal(buffer_text(&lab.text), nodes);
    if (!strstr(finding->message, words))
        fail_msg("%s", finding->message);
    return finding;
}

static void intel_with_avx512_and_amd_without(void **state)
{
    (void)state;
    add_nodes("amd", 2, EPYC);
    add_nodes("sky", 2, SKYLAKE);
    const struct finding *finding = expect(
        "isa-mismatch", "12", "Compared with sky[3-4] (Skylake-SP): amd[1-2] (Zen) lack AVX-512.");
    assert_int_equal(finding->severity, SEVERITY_WARNING);
    assert_non_null(strstr(finding->fix, "-march=x86-64-v3"));
    assert_string_equal(marks(lab.result->odd), "1100");
}

static void two_classes_with_the_same_instructions(void **state)
{
    (void)state;
    add_nodes("has", 2, HASWELL);
    add_nodes("bdw", 1, BROADWELL);
    set_front_end(BROADWELL);
    assert_int_equal(compare()->class_count, 2);
    assert_int_equal(lab.engine.findings.count, 0);
    assert_string_equal(marks(lab.result->odd), "000");
    /* Together they outnumber a class that is as large as either. */
    add_nodes("sky", 2, SKYLAKE);
    expect("isa-mismatch", "45", "sky[4-5] (Skylake-SP) add AVX-512.");
}

static void avx512_subsets(void **state)
{
    (void)state;
    add_nodes("sky", 1, SKYLAKE);
    set_front_end(INTEL(106, "Gold 6338") V3 AVX512 ICE_FLAGS);
    lab.settings.for_arch = true;
    assert_int_equal(
        expect("front-end-newer", "1", "lacks AVX-512 VNNI, AVX-512 VBMI, gfni.")->severity,
        SEVERITY_WARNING);
    assert_string_equal(lab.result->isa_version, "x86-64-v4");
    lab.settings.for_arch = false;
    assert_int_equal(find("front-end-newer")->severity, SEVERITY_INFO);
}

static void an_older_front_end_is_fine(void **state)
{
    (void)state;
    add_nodes("n", 2, HASWELL);
    set_front_end(WESTMERE);
    assert_null(find("front-end-newer"));
    set_front_end("");
    assert_null(find("front-end-newer"));
    add_nodes("old", 1, SANDY_BRIDGE);
    set_front_end(HASWELL);
    expect("front-end-newer", "3", "old3 (Sandy Bridge) lacks AVX2.");
}

static void machine_types(void **state)
{
    (void)state;
    add_machines("arm", 1, "aarch64", NEOVERSE_N1);
    set_front_end(HASWELL);
    assert_non_null(strstr(expect("front-end-newer", "1", "is aarch64")->fix, "cross-compile"));
    assert_null(find("isa-mismatch"));
    add_nodes("n", 2, HASWELL);
    add_machines("z", 1, "s390x", "");
    expect("isa-mismatch", "14", "arm1 (Neoverse N1) is aarch64, not x86_64; z4 is s390x");
    assert_true(!lab.result->march && !lab.result->isa_version);
}

static void one_node_has_smt_on(void **state)
{
    (void)state;
    struct profile *nodes = add_nodes("n", 4, HASWELL);
    set_front_end(HASWELL);
    lab.front_end.cores = 8;
    assert_null(find("topology-mismatch"));
    nodes[0].smt = 2;
    nodes[0].pus = 48;
    nodes[2].numa = 4;
    const struct finding *finding =
        expect("topology-mismatch", "13",
               "n1 has SMT on, 48 CPUs (not 24); n3 has 4 NUMA nodes (not 2), unlike n[2,4] with "
               "the same CPU (E5-2680 v3).");
    assert_int_equal(finding->severity, SEVERITY_WARNING);
    assert_int_equal(lab.result->classes[0].outliers, 2);
    assert_string_equal(marks(lab.result->odd), "0000");
}

static void another_model_may_have_another_shape(void **state)
{
    (void)state;
    add_nodes("n", 2, HASWELL);
    struct profile *other = add_nodes("n", 1, INTEL(63, "E5-2698 v3") V3 " aes");
    other->cores = other->pus = 32;
    other->platform = "PowerEdge R730";
    compare();
    assert_int_equal(lab.engine.findings.count, 0);
    assert_int_equal(lab.result->classes[0].outliers, 1);
    assert_string_equal(advice("Shape"), "Shape: n3 has 32 cores (not 24), unlike n[1-2].\n");
    assert_string_equal(advice("CPU"), "CPU: n3 has E5-2698 v3; n[1-2] have E5-2680 v3.\n");
}

static void one_cpu_in_two_boxes(void **state)
{
    (void)state;
    struct profile *nodes = add_nodes("n", 5, HASWELL);
    nodes[3].platform = "To Be Filled By O.E.M.";
    nodes[4].vendor = NULL;
    assert_null(find("platform-differs"));
    nodes[1].vendor = "HP";
    nodes[1].platform = "ProLiant DL360";
    const struct finding *finding =
        expect("platform-differs", "2", "n2 is HP ProLiant DL360 (not Dell Inc. PowerEdge R630)");
    assert_int_equal(finding->severity, SEVERITY_INFO);
    assert_non_null(strstr(finding->message, "binary compatible"));
    assert_int_equal(lab.result->class_count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LAB_TEST(intel_with_avx512_and_amd_without),
        LAB_TEST(two_classes_with_the_same_instructions),
        LAB_TEST(avx512_subsets),
        LAB_TEST(an_older_front_end_is_fine),
        LAB_TEST(machine_types),
        LAB_TEST(one_node_has_smt_on),
        LAB_TEST(another_model_may_have_another_shape),
        LAB_TEST(one_cpu_in_two_boxes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
