/* The classes and rows of a comparison. */
#include "test_arch_cluster.h"

/* "a|b", after a "!" if the row differs. */
static const char *cells(const char *label)
{
    buffer_clear(&lab.text);
    for (size_t i = 0; i < lab.result->row_count; i++) {
        const struct arch_row *row = &lab.result->rows[i];
        assert_in_range(strlen(row->label), 1, 13);
        if (strcmp(row->label, label) != 0)
            continue;
        for (size_t column = 0; column < lab.result->columns; column++)
            buffer_printf(&lab.text, "%s%s",
                          column         ? "|"
                          : row->differs ? "!"
                                         : "",
                          row->cells[column].text.text);
    }
    return buffer_text(&lab.text);
}

static const char *classes(void)
{
    buffer_clear(&lab.text);
    for (size_t i = 0; i < lab.result->class_count; i++) {
        buffer_append(&lab.text, " ", "%s=%s", lab.result->classes[i].label,
                      lab.result->classes[i].hosts);
    }
    return buffer_text(&lab.text);
}

static void five_generations(void **state)
{
    (void)state;
    add_nodes("wes", 1, WESTMERE)->l3.bytes = 0;
    add_nodes("snb", 1, SANDY_BRIDGE);
    add_nodes("has", 3, HASWELL);
    add_nodes("sky", 1, SKYLAKE)->l3 = (struct profile_cache){ 28160 << 10, 20 };
    add_nodes("epyc-", 2, EPYC);
    set_front_end(SKYLAKE);
    const struct comparison *result = compare();
    assert_string_equal(classes(), "has=has[3-5] epyc=epyc-[7-8] wes=wes1 snb=snb2 sky=sky6");
    assert_int_equal(result->class_of[6], 1);
    assert_string_equal(cells("x86-64 level"), "!v3|v3|v2|v2|v4|v4");
    assert_string_equal(cells("AVX"), "!yes|yes|no|yes|yes|yes");
    assert_string_equal(cells("SSE4.2"), "yes|yes|yes|yes|yes|yes");
    assert_string_equal(cells("L3 / cores"),
                        "!30M / 12|30M / 12|none|30M / 12|27.5M / 20|30M / 12");
    assert_string_equal(cells("MPI library"), "?|?|?|?|?|?");
    assert_memory_equal(result->runs, ((bool[]){ 1, 1, 0, 0, 1, 1 }), 6);
    assert_memory_equal(&result->runs[5 * result->columns], ((bool[]){ 0, 0, 0, 0, 1, 1 }), 6);
}

static void labels_are_unique(void **state)
{
    (void)state;
    add_nodes("n", 3, HASWELL);
    add_nodes("n", 2, INTEL(63, "E5-2680 v3"));
    add_nodes("haswell", 1, BROADWELL);
    compare();
    assert_string_equal(classes(), "haswell=n[1-3] haswell#2=n[4-5] haswell#3=haswell6");
}

static void meaningless_differences_show_nowhere(void **state)
{
    (void)state;
    add_nodes("n", 1, HASWELL)->memory = GIB(251) / 2 + (1 << 20); /* either side of a rounding */
    add_nodes("n", 1, HASWELL " pku hypervisor md_clear ibrs epb hle")->memory =
        GIB(251) / 2 - 4096;
    struct profile *unread = add_nodes("n", 1, HASWELL);
    *unread = (struct profile){ .node = unread->node, .name = unread->name, .cpu = unread->cpu };
    set_front_end(HASWELL " rtm");
    lab.front_end.memory = GIB(125);
    lab.front_end.kernel = NULL;
    const struct comparison *result = compare();
    assert_string_equal(classes(), "n=n[1-3]");
    assert_int_equal(result->classes[0].outliers, 0);
    assert_int_equal(lab.engine.findings.count, 0);
    assert_string_equal(advice(""), "To run on every node, build with -march=haswell.\n");
    assert_string_equal(cells("OS"), "Rocky 8.9|Rocky 8.9");
    for (size_t i = 0; i < result->row_count; i++)
        assert_false(result->rows[i].differs);
}

static void odd_values_are_named(void **state)
{
    (void)state;
    struct profile *nodes = add_nodes("n", 4, HASWELL);
    nodes[0].kernel = "5.14.0";
    nodes[1].memory = GIB(120);
    nodes[2].l3.bytes = 15 << 20;
    compare();
    assert_string_equal(cells("Kernel"), "4.18.0");
    assert_string_equal(advice("Kernel"), "Kernel: n1 has 5.14.0; n[2-4] have 4.18.0.\n");
    assert_string_equal(advice("Memory"), "Memory: n2 has 120 GiB; n[1,3-4] have 128 GiB.\n");
    assert_string_equal(advice("L3"), "L3 / cores: n3 has 15M / 12; n[1-2,4] have 30M / 12.\n");
}

static void a_haswell_without_aes_stays_in_its_class(void **state)
{
    (void)state;
    add_nodes("n", 2, HASWELL);
    add_nodes("n", 1, HASWELL_NO_AES);
    const struct comparison *result = compare();
    assert_string_equal(classes(), "n=n[1-3]");
    assert_string_equal(cells("AES"), "!part");
    assert_true(*advice("n3 lacks aes"));
    assert_string_equal(result->march, "haswell");
    assert_int_equal(lab.engine.findings.count, 0);
}

static void an_unread_cpu_is_unknown_and_no_alarm(void **state)
{
    (void)state;
    add_nodes("n", 2, "");
    add_nodes("has", 1, HASWELL);
    set_front_end(HASWELL);
    const struct comparison *result = compare();
    assert_string_equal(cells("AVX"), "?|yes|yes");
    assert_memory_equal(result->known, ((bool[]){ 0, 1, 1 }), 3);
    assert_true(!result->march && !result->isa_version && !lab.engine.findings.count);
    assert_string_equal(advice("The"), "The instruction set of n[1-2] is unknown.\n");
}

static void no_nodes(void **state)
{
    (void)state;
    assert_int_equal(compare()->columns, 0);
    set_front_end(SKYLAKE);
    const struct comparison *result = compare();
    assert_string_equal(cells("Family"), "Skylake-SP");
    assert_true(!result->march && !result->advice_count && !lab.engine.findings.count);
}

static void ten_thousand_nodes(void **state)
{
    (void)state;
    add_nodes("has", 6000, HASWELL)[41].numa = 4;
    add_nodes("sky", 4000, SKYLAKE);
    for (size_t i = 0; i < lab.count; i++)
        lab.nodes[i].kernel = lab.nodes[i].name;
    const struct comparison *result = compare();
    assert_string_equal(classes(), "has=has[1-6000] sky=sky[6001-10000]");
    assert_int_equal(result->classes[0].outliers, 1);
    assert_in_range(strlen(advice("Kernel")), 100, 500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LAB_TEST(five_generations),
        LAB_TEST(labels_are_unique),
        LAB_TEST(meaningless_differences_show_nowhere),
        LAB_TEST(odd_values_are_named),
        LAB_TEST(a_haswell_without_aes_stays_in_its_class),
        LAB_TEST(an_unread_cpu_is_unknown_and_no_alarm),
        LAB_TEST(no_nodes),
        LAB_TEST(ten_thousand_nodes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
