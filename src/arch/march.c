/* gcc's targets, and the best of them for an instruction set. */
#include "arch/march.h"

#include <string.h>

#define INTEL "GenuineIntel"
#define AMD "AuthenticAMD"

/* A target needs also the features that compilers do not emit, such as aes: it defines their
 * macros, and sources choose intrinsics by those. */
static const struct march x86_targets[] = {
    { "x86-64", NULL, "", .vendor = NULL },
    { "nocona", NULL, "pni cx16", .vendor = INTEL },
    { "core2", "nocona", "ssse3 lahf_lm", .vendor = INTEL },
    { "amdfam10", "nocona", "lahf_lm popcnt abm sse4a 3dnow", .vendor = AMD },
    { "x86-64-v2", NULL, "", .isa_version = 2 },
    { "nehalem", "x86-64-v2", "", .vendor = INTEL },
    { "westmere", "nehalem", "pclmulqdq", .vendor = INTEL },
    { "sandybridge", "westmere", "avx", .vendor = INTEL },
    { "ivybridge", "sandybridge", "f16c", .vendor = INTEL },
    { "bdver1", "sandybridge", "aes abm sse4a xop fma4", .vendor = AMD },
    { "bdver2", "bdver1", "bmi1 f16c fma tbm", .vendor = AMD },
    { "x86-64-v3", "x86-64-v2", "", .isa_version = 3 },
    { "haswell", "x86-64-v3", "pclmulqdq", .vendor = INTEL },
    { "broadwell", "haswell", "adx", .vendor = INTEL },
    { "skylake", "broadwell", "aes clflushopt", .vendor = INTEL },
    { "alderlake", "skylake", "avx_vnni clwb gfni sha_ni vaes vpclmulqdq", .vendor = INTEL },
    { "knl", "broadwell", "avx512f avx512cd avx512er avx512pf", .vendor = INTEL },
    { "bdver4", "bdver2", "avx2 bmi2 movbe", .vendor = AMD },
    { "znver1", "skylake", "clzero sha_ni sse4a", .vendor = AMD },
    { "znver2", "znver1", "clwb", .vendor = AMD },
    { "znver3", "znver2", "vaes vpclmulqdq", .vendor = AMD },
    { "x86-64-v4", "x86-64-v3", "", .isa_version = 4 },
    { "skylake-avx512", "x86-64-v4", "pclmulqdq adx aes clflushopt clwb", .vendor = INTEL },
    { "cascadelake", "skylake-avx512", "avx512_vnni", .vendor = INTEL },
    { "cooperlake", "cascadelake", "avx512_bf16", .vendor = INTEL },
    { "icelake-client", "x86-64-v4",
      "pclmulqdq adx aes clflushopt sha_ni gfni vaes vpclmulqdq avx512_vnni avx512ifma avx512vbmi "
      "avx512_vbmi2 avx512_bitalg avx512_vpopcntdq",
      .vendor = INTEL },
    { "icelake-server", "icelake-client", "clwb", .vendor = INTEL },
    { "tigerlake", "icelake-server", "avx512_vp2intersect", .vendor = INTEL },
    { "sapphirerapids", "icelake-server",
      "avx_vnni avx512_bf16 avx512_fp16 amx_tile amx_int8 amx_bf16", .vendor = INTEL },
    { "znver4", "icelake-server", "clzero sse4a avx512_bf16", .vendor = AMD, .gcc = 13 },
    { "znver5", "znver4", "avx_vnni avx512_vp2intersect", .vendor = AMD, .gcc = 14 },
    { 0 },
};

static const struct march arm_targets[] = {
    { "armv8-a", NULL, "", .vendor = NULL },
    { "armv8-a+crc", NULL, "crc32", .vendor = NULL },
    { "armv8.1-a", "armv8-a+crc", "atomics asimdrdm", .vendor = NULL },
    { "armv8.2-a+fp16", "armv8.1-a", "dcpop fphp asimdhp", .vendor = NULL },
    { "armv8.2-a+fp16+dotprod", "armv8.2-a+fp16", "asimddp", .vendor = NULL },
    { "armv8.4-a+fp16", "armv8.2-a+fp16+dotprod", "jscvt fcma lrcpc ilrcpc flagm asimdfhm",
      .vendor = NULL },
    { "armv8.6-a+fp16", "armv8.4-a+fp16", "flagm2 frint i8mm bf16", .vendor = NULL },
    { "armv8.2-a+sve", "armv8.2-a+fp16", "fcma sve", .vendor = NULL },
    { "armv8.4-a+sve+i8mm+bf16", "armv8.4-a+fp16", "sve i8mm bf16", .vendor = NULL },
    { "armv8.6-a+sve2", "armv8.6-a+fp16", "sve sve2", .vendor = NULL },
    { 0 },
};

static const struct march power_targets[] = {
    { "power7", NULL, "power7", .vendor = NULL },
    { "power8", NULL, "power8", .vendor = NULL },
    { "power9", NULL, "power9", .vendor = NULL },
    { "power10", NULL, "power10", .vendor = NULL },
    { 0 },
};

/* `v` alone is not trusted: T-Head's cores list it for a draft that gcc's code does not run on. */
static const struct march riscv_targets[] = {
    { "rv64gc", NULL, "m a f d c", .vendor = NULL },
    { "rv64gc_zba_zbb_zbs", "rv64gc", "zba zbb zbs", .vendor = NULL, .gcc = 12 },
    { "rv64gcv_zba_zbb_zbs", "rv64gc_zba_zbb_zbs", "v", .vendor = NULL, .gcc = 14 },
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

static bool has_own_flags(const struct march *march, struct isa isa)
{
    if (!march->isa_version)
        return isa_has(isa, march->flags);
    for (const char *const *flag = isa_version_flags(march->isa_version); *flag; flag++)
        if (!isa_has(isa, *flag))
            return false;
    return true;
}

bool march_fits(const struct march *march, struct isa isa)
{
    if (march->vendor && (!isa.vendor || strcmp(march->vendor, isa.vendor) != 0))
        return false;
    while (has_own_flags(march, isa)) {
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
