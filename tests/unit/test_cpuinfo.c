/* Reading /proc/cpuinfo: made-up files, damaged files, and those of real machines. */
#include "unit.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "machine/cpuinfo.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/child.h"
#include "util/text.h"

#define SHARED SOURCE_DIR "/../shared"
#define V2 "sse2 pni ssse3 sse4_1 sse4_2 popcnt cx16 lahf_lm"
#define V3 V2 " avx avx2 bmi1 bmi2 f16c fma abm movbe"
#define HASWELL                                                                                    \
    "vendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t\t: 63\n"                                  \
    "model name\t: Intel(R) Xeon(R) CPU E5-2680 v3 @ 2.50GHz\nstepping\t: 2\n"

static struct cpuinfo *parse(const char *machine, const char *text)
{
    return cpuinfo_parse(machine, text, strlen(text));
}

static const char *or_dash(const char *text)
{
    return text ? text : "-";
}

static void the_name_does_not_depend_on_the_flags(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        { HASWELL "flags\t\t: " V3 "\n", "x86-64-v3" },
        { HASWELL "flags\t\t: " V2 " avx avx2\n", "x86-64-v2" },
        { HASWELL "flags\t\t: sse2 avx512f avx512bw avx512cd avx512dq avx512vl\n", "x86-64-v1" },
        { HASWELL, "-" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct cpuinfo *info = parse("x86_64", cases[i][0]);
        assert_string_equal(info->microarch, "haswell");
        assert_string_equal(info->short_model, "E5-2680 v3");
        assert_string_equal(or_dash(info->isa_version), cases[i][1]);
        cpuinfo_destroy(info);
    }
}

static void an_unknown_chip_has_a_level(void **state)
{
    (void)state;
    struct cpuinfo *info = parse("x86_64", "vendor_id : Novel\r\nflags : " V3 "\r\n");
    assert_null(info->microarch);
    assert_null(info->model);
    assert_string_equal(info->isa_version, "x86-64-v3");
    cpuinfo_destroy(info);
}

static void flags_are_those_of_all_pus(void **state)
{
    (void)state;
    struct buffer text = { 0 };
    for (int pu = 0; pu < 8192; pu++)
        buffer_printf(&text, "processor : %d\nflags : sse2 %s aes aes\nvmx flags : ept\n\n", pu,
                      pu == 8000 ? "epb" : "avx");
    struct cpuinfo *info = parse("x86_64", text.data);
    assert_int_equal(info->flag_count, 2);
    assert_string_equal(info->flags[0], "aes");
    assert_string_equal(info->flags[1], "sse2");
    cpuinfo_destroy(info);
    buffer_clear(&text);
}

static void big_and_little_cores(void **state)
{
    (void)state;
    struct cpuinfo *info =
        parse("aarch64", "processor : 0\nCPU implementer : 0x41\nCPU part : 0xd46\n\n"
                         "processor : 2\nCPU implementer : 0x41\nCPU part : 0xd4e\n\n"
                         "processor : 3\nCPU implementer : 0x41\nCPU part : 0xd46\n\n"
                         "processor : 4000000000\nCPU part : 0xd46\n");
    assert_string_equal(info->microarch, "cortex_x3");
    assert_int_equal(cpuinfo_part(info, 0), 0xd46);
    assert_int_equal(cpuinfo_part(info, 1), -1);
    assert_int_equal(cpuinfo_part(info, 2), 0xd4e);
    assert_int_equal(cpuinfo_part(info, 4), -1);
    cpuinfo_destroy(info);
}

static void riscv_extensions_are_flags(void **state)
{
    (void)state;
    struct cpuinfo *info = parse("riscv64", "isa : rv64imacv_zba_sstc\nisa : rv64imac_zba\n");
    assert_int_equal(info->flag_count, 5);
    assert_true(cpuinfo_has(info, "zba") && cpuinfo_has(info, "c"));
    cpuinfo_destroy(info);
}

static void assert_clean(const char *text)
{
    char *copy = alloc_string(or_dash(text));
    assert_string_equal(text_clean(copy), or_dash(text));
    free(copy);
}

static void damaged_files_give_clean_texts(void **state)
{
    (void)state;
    static const char *const seeds[] = {
        HASWELL "flags : " V3 "\nflags : " V2 "\n",
        "processor : 1\nFeatures : fp\nCPU implementer : 0x41\nCPU part : 0xd46\n",
        "cpu : POWER9, altivec supported\n",
        "isa : rv64imacv_zba\nuarch : sifive,u74-mc\nisa : rv64ima\n",
    };
    unsigned seed = 1;
    for (size_t round = 0; round < 4000; round++) {
        char *text = alloc_string(seeds[round % COUNT_OF(seeds)]);
        const size_t len = strlen(text);
        for (int i = 0; i < 3; i++)
            text[rand_r(&seed) % len] = (char)rand_r(&seed);
        struct cpuinfo *info = cpuinfo_parse("x86\033", text, len - rand_r(&seed) % 8);
        assert_clean(info->machine);
        assert_clean(info->model);
        assert_clean(info->short_model);
        for (size_t i = 0; i < info->flag_count; i++) {
            assert_clean(info->flags[i]);
            assert_true(cpuinfo_has(info, info->flags[i]));
        }
        cpuinfo_destroy(info);
        free(text);
    }
    struct cpuinfo *empty = cpuinfo_parse(NULL, NULL, 0);
    assert_true(!empty->machine && !empty->isa_version && !empty->flag_count);
    cpuinfo_destroy(empty);
}

static struct cpuinfo *parse_output(const char *machine, const char *const *argv)
{
    struct buffer out = { 0 }, errors = { 0 };
    struct error err;
    assert_int_equal(child_run(argv, 60000, &out, &errors, &err), 0);
    struct cpuinfo *info = cpuinfo_parse(machine, out.data, out.len);
    buffer_clear(&out);
    buffer_clear(&errors);
    return info;
}

static void recorded_machines(void **state)
{
    (void)state;
    enum { NAME = 0, MACHINE = 1, UARCH = 9, LEVEL = 11, COLUMNS };
    FILE *index = fopen(SHARED "/machines/index.tsv", "r");
    if (!index)
        skip();
    char line[1024];
    size_t seen = 0;
    assert_non_null(fgets(line, sizeof line, index));
    for (; fgets(line, sizeof line, index); seen++) {
        char *column[COLUMNS], *rest = line;
        for (size_t i = 0; i < COLUMNS; i++)
            column[i] = strsep(&rest, "\t");
        char *path = alloc_printf(SHARED "/machines/%s.tar.xz", column[NAME]);
        const char *const tar[] = { "tar", "-xOf", path, "proc/cpuinfo", NULL };
        struct cpuinfo *info = parse_output(column[MACHINE], tar);
        /* Kunpeng has no label, since archspec has no name for it. */
        const bool is_kunpeng = text_starts(column[NAME], "kunpeng");
        assert_string_equal(or_dash(info->microarch), is_kunpeng ? "tsv110" : column[UARCH]);
        assert_string_equal(info->isa_version ? info->isa_version + strlen("x86-64-") : "-",
                            column[LEVEL]);
        cpuinfo_destroy(info);
        free(path);
    }
    fclose(index);
    assert_true(seen >= 18);
}

static void archspec_samples(void **state)
{
    (void)state;
    static const char *const levels[][2] = {
        { "piledriver", "x86-64-v2" },     { "ivybridge", "x86-64-v2" }, { "haswell", "x86-64-v3" },
        { "broadwell", "x86-64-v3" },      { "zen3", "x86-64-v3" },      { "zen5", "x86-64-v4" },
        { "sapphirerapids", "x86-64-v4" },
    };
    glob_t files;
    if (glob(SHARED "/cpuinfo/linux-*", 0, NULL, &files) != 0)
        skip();
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *label = strrchr(files.gl_pathv[i], '-') + 1, *isa_version = "-";
        /* A Haswell without aes, labelled with what to compile for. */
        if (strcmp(label, "x86_64_v3") == 0)
            label = "haswell";
        for (size_t n = 0; n < COUNT_OF(levels); n++)
            if (strcmp(levels[n][0], label) == 0)
                isa_version = levels[n][1];
        const char *const cat[] = { "cat", files.gl_pathv[i], NULL };
        struct cpuinfo *info =
            parse_output(text_starts(label, "power") ? "ppc64le" : "x86_64", cat);
        assert_string_equal(or_dash(info->microarch), label);
        assert_string_equal(or_dash(info->isa_version), isa_version);
        cpuinfo_destroy(info);
    }
    globfree(&files);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_name_does_not_depend_on_the_flags),
        cmocka_unit_test(an_unknown_chip_has_a_level),
        cmocka_unit_test(flags_are_those_of_all_pus),
        cmocka_unit_test(big_and_little_cores),
        cmocka_unit_test(riscv_extensions_are_flags),
        cmocka_unit_test(damaged_files_give_clean_texts),
        cmocka_unit_test(recorded_machines),
        cmocka_unit_test(archspec_samples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
