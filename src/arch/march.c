/* gcc's targets, and the best of them for an instruction set. */
#include "arch/march.h"

#include <string.h>

#define INTEL "GenuineIntel"
#define AMD "AuthenticAMD"

/* A target needs also the features that compilers do not emit, such as aes: it defines their
 * macros, and sources choose intrinsics by those. */
static const struct march x86_targets[] = {
    { "x86-64", NULL, "", NULL, 0 },
    { "nocona", NULL, "pni cx16", INTEL, 0 },
    { "core2", "nocona", "ssse3 lahf_lm", INTEL, 0 },
    { "amdfam10", "nocona", "lahf_lm popcnt abm sse4a 3dnow", AMD, 0 },
    { "x86-64-v2", "core2", "sse4_1 sse4_2 popcnt", NULL, 0 },
    { "nehalem", "x86-64-v2", "", INTEL, 0 },
    { "westmere", "nehalem", "pclmulqdq", INTEL, 0 },
    { "sandybridge", "westmere", "avx", INTEL, 0 },
    { "ivybridge", "sandybridge", "f16c", INTEL, 0 },
    { "bdver1", "sandybridge", "aes abm sse4a xop fma4", AMD, 0 },
    { "bdver2", "bdver1", "bmi1 f16c fma tbm", AMD, 0 },
    { "x86-64-v3", "x86-64-v2", "avx avx2 bmi1 bmi2 f16c fma abm movbe", NULL, 0 },
    { "haswell", "x86-64-v3", "pclmulqdq", INTEL, 0 },
    { "broadwell", "haswell", "adx", INTEL, 0 },
    { "skylake", "broadwell", "aes clflushopt", INTEL, 0 },
    { "alderlake", "skylake", "avx_vnni clwb gfni sha_ni vaes vpclmulqdq", INTEL, 0 },
    { "knl", "broadwell", "avx512f avx512cd avx512er avx512pf", INTEL, 0 },
    { "bdver4", "bdver2", "avx2 bmi2 movbe", AMD, 0 },
    { "znver1", "skylake", "clzero sha_ni sse4a", AMD, 0 },
    { "znver2", "znver1", "clwb", AMD, 0 },
    { "znver3", "znver2", "vaes vpclmulqdq", AMD, 0 },
    { "x86-64-v4", "x86-64-v3", "avx512f avx512bw avx512cd avx512dq avx512vl", NULL, 0 },
    { "skylake-avx512", "x86-64-v4", "pclmulqdq adx aes clflushopt clwb", INTEL, 0 },
    { "cascadelake", "skylake-avx512", "avx512_vnni", INTEL, 0 },
    { "cooperlake", "cascadelake", "avx512_bf16", INTEL, 0 },
    { "icelake-client", "x86-64-v4",
      "pclmulqdq adx aes clflushopt sha_ni gfni vaes vpclmulqdq avx512_vnni avx512ifma avx512vbmi "
      "avx512_vbmi2 avx512_bitalg avx512_vpopcntdq",
      INTEL, 0 },
    { "icelake-server", "icelake-client", "clwb", INTEL, 0 },
    { "tigerlake", "icelake-server", "avx512_vp2intersect", INTEL, 0 },
    { "sapphirerapids", "icelake-server",
      "avx_vnni avx512_bf16 avx512_fp16 amx_tile amx_int8 amx_bf16", INTEL, 0 },
    { "znver4", "icelake-server", "clzero sse4a avx512_bf16", AMD, 13 },
    { "znver5", "znver4", "avx_vnni avx512_vp2intersect", AMD, 14 },
    { 0 },
};

static const struct march arm_targets[] = {
    { "armv8-a", NULL, "", NULL, 0 },
    { "armv8-a+crc", NULL, "crc32", NULL, 0 },
    { "armv8.1-a", "armv8-a+crc", "atomics asimdrdm", NULL, 0 },
    { "armv8.2-a+fp16", "armv8.1-a", "dcpop fphp asimdhp", NULL, 0 },
    { "armv8.2-a+fp16+dotprod", "armv8.2-a+fp16", "asimddp", NULL, 0 },
    { "armv8.4-a+fp16", "armv8.2-a+fp16+dotprod", "jscvt fcma lrcpc ilrcpc flagm asimdfhm", NULL,
      0 },
    { "armv8.6-a+fp16", "armv8.4-a+fp16", "flagm2 frint i8mm bf16", NULL, 0 },
    { "armv8.2-a+sve", "armv8.2-a+fp16", "fcma sve", NULL, 0 },
    { "armv8.4-a+sve+i8mm+bf16", "armv8.4-a+fp16", "sve i8mm bf16", NULL, 0 },
    { "armv8.6-a+sve2", "armv8.6-a+fp16", "sve sve2", NULL, 0 },
    { 0 },
};

static const struct march power_targets[] = {
    { "power7", NULL, "power7", NULL, 0 },
    { "power8", NULL, "power8", NULL, 0 },
    { "power9", NULL, "power9", NULL, 0 },
    { "power10", NULL, "power10", NULL, 0 },
    { 0 },
};

/* `v` alone is not trusted: T-Head's cores list it for a draft that gcc's code does not run on. */
static const struct march riscv_targets[] = {
    { "rv64gc", NULL, "m a f d c", NULL, 0 },
    { "rv64gc_zba_zbb_zbs", "rv64gc", "zba zbb zbs", NULL, 12 },
    { "rv64gcv_zba_zbb_zbs", "rv64gc_zba_zbb_zbs", "v", NULL, 14 },
    { 0 },
};

const struct march *march_list(enum isa_family family)
{
    static const struct march none[] = { { 0 } };
    static const struct march *const lists[ISA_FAMILY_COUNT] = {
        [ISA_UNKNOWN] = none,        [ISA_X86] = x86_targets,     [ISA_ARM] = arm_targets,
        [ISA_POWER] = power_targets, [ISA_RISCV] = riscv_targets,
    };
    return lists[family];
}

bool march_fits(const struct march *march, struct isa isa)
{
    if (march->vendor && (!isa.vendor || strcmp(march->vendor, isa.vendor) != 0))
        return false;
    while (isa_has(isa, march->flags)) {
        const char *parent = march->parent;
        if (!parent)
            return true;
        while (strcmp(march->name, parent) != 0) /* a parent is earlier in the list */
            march--;
    }
    return false;
}

const struct march *march_best(struct isa isa, int gcc)
{
    const struct march *best = NULL;
    for (const struct march *march = march_list(isa.family); march->name; march++)
        if (march->gcc <= gcc && march_fits(march, isa))
            best = march;
    return best;
}

struct label march_advise(struct isa isa)
{
    const struct march *usual = march_best(isa, MARCH_USUAL_GCC);
    const struct march *newest = march_best(isa, MARCH_ANY_GCC);
    const char *option = isa_option(isa);
    if (!usual)
        return (struct label){ 0 };
    if (usual == newest)
        return text_label("%s=%s", option, usual->name);
    return text_label("%s=%s (from gcc %d, %s=%s)", option, usual->name, newest->gcc, option,
                      newest->name);
}
