/* The table of targets, held against the compilers on this machine. */
#include "unit.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "arch/march.h"
#include "util/alloc.h"
#include "util/child.h"

/* Macros that are not the flag in capitals without its underscores. */
static const char *const macros[][2] = {
    { "pni", "__SSE3__" },
    { "cx16", "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_16" },
    { "lahf_lm", "__LAHF_SAHF__" },
    { "sse4_1", "__SSE4_1__" },
    { "sse4_2", "__SSE4_2__" },
    { "bmi1", "__BMI__" },
    { "abm", "__LZCNT__" },
    { "pclmulqdq", "__PCLMUL__" },
    { "sha_ni", "__SHA__" },
    { "3dnow", "__3dNOW__" },
    { "amx_tile", "__AMX_TILE__" },
    { "amx_int8", "__AMX_INT8__" },
    { "amx_bf16", "__AMX_BF16__" },
    { "atomics", "_ATOMICS" },
    { "fphp", "_FP16_SCALAR_ARITHMETIC" },
    { "asimdhp", "_FP16_VECTOR_ARITHMETIC" },
    { "asimdfhm", "_FP16_FML" },
    { "asimddp", "_DOTPROD" },
    { "fcma", "_COMPLEX" },
    { "i8mm", "_MATMUL_INT8" },
    { "bf16", "_BF16_VECTOR_ARITHMETIC" },
    { "sve", "_SVE" },
    { "sve2", "_SVE2" },
    { "sha3", "_SHA3" },
    { "crc32", "_CRC32" },
    { "asimdrdm", "_QRDMX" },
    { "jscvt", "_JCVT" },
    { "frint", "_FRINT" },
};

static bool defines(const char *output, const char *flag)
{
    for (size_t i = 0; i < COUNT_OF(macros); i++)
        if (strcmp(macros[i][0], flag) == 0)
            return strstr(output, text_label("%s 1\n", macros[i][1]).text);
    struct label name = { 0 };
    for (char *to = name.text; *flag; flag++)
        if (*flag != '_')
            *to++ = (char)toupper((unsigned char)*flag);
    return strstr(output, text_label(" __%s__ 1\n", name.text).text);
}

/* Whatever a target switches on, a node must have for the target to be advised. */
static void check_targets(enum isa_family family, const char *compiler)
{
    size_t checked = 0;
    for (const struct march *march = march_list(family); march->name; march++) {
        const struct label option = text_label("-march=%s", march->name);
        const char *const argv[] = { compiler, option.text, "-dM", "-E", "-xc", "/dev/null", NULL };
        struct buffer out = { 0 }, errors = { 0 };
        struct error err;
        const bool has_target = child_run(argv, 60000, &out, &errors, &err) == 0;
        const struct isa_feature *features = isa_features(family);
        size_t enabled = 0;
        for (unsigned i = 0; has_target && features[i].flag; i++) {
            const struct isa without = { .family = family,
                                         .vendor = march->vendor,
                                         .features = ~(UINT64_C(1) << i) };
            /* gcc 11 and 12 credit Sapphire Rapids with this, which it does not have. */
            if (strcmp(features[i].flag, "avx512_vp2intersect") == 0)
                continue;
            const bool on = defines(out.data, features[i].flag);
            const bool needed = !march_fits(march, without);
            if (on && !needed)
                fail_msg("%s switches on %s", option.text, features[i].flag);
            if (needed && !on && family == ISA_X86 && features[i].emitted)
                fail_msg("%s does not need %s", option.text, features[i].flag);
            enabled += on;
        }
        checked += enabled > 0;
        buffer_clear(&out);
        buffer_clear(&errors);
    }
    if (!checked)
        skip();
}

static void x86_targets_agree_with_gcc(void **state)
{
    (void)state;
    check_targets(ISA_X86, "x86_64-linux-gnu-gcc");
}

static void arm_targets_agree_with_gcc(void **state)
{
    (void)state;
    check_targets(ISA_ARM, "aarch64-linux-gnu-gcc");
}

/* A flag spelled wrongly would make its target fit nothing. */
static void every_target_can_fit(void **state)
{
    (void)state;
    for (enum isa_family family = ISA_X86; family < ISA_FAMILY_COUNT; family++) {
        for (const struct march *march = march_list(family); march->name; march++) {
            const struct isa all = { .family = family,
                                     .vendor = march->vendor,
                                     .features = UINT64_MAX };
            assert_true(march_fits(march, all));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(x86_targets_agree_with_gcc),
        cmocka_unit_test(arm_targets_agree_with_gcc),
        cmocka_unit_test(every_target_can_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
