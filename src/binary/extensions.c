/* The x86-64 extensions that a binary is checked for. */
#include "binary/extensions.h"

#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

static const char *const since_sierra_forest[] = { "sierraforest", "arrowlake*", "lunarlake",
                                                   "clearwaterforest", NULL };
static const char *const since_lunar_lake[] = { "arrowlake_s", "lunarlake", "clearwaterforest",
                                                NULL };
static const char *const since_granite_rapids[] = { "graniterapids", NULL };

/* Left out: what older CPUs take for a no-op (CET, MPX, PREFETCHW), and what only run-time
 * libraries use, behind a test of their own (XSAVE, RTM, PKU). */
static const struct {
    const char *flag;
    const char *zydis[4]; /* shell patterns */
    /* For what /proc/cpuinfo never lists: the microarchitectures that have it. */
    const char *const *hidden_on;
} extensions[] = {
    { "pni", .zydis = { "SSE3", "SSE3X87" } },
    { "cx16", .zydis = { "CMPXCHG16B" } },
    { "lahf_lm", .zydis = { "LAHF" } },
    { "ssse3", .zydis = { "SSSE3*" } },
    { "sse4_1", .zydis = { "SSE4" } },
    { "sse4_2", .zydis = { "SSE42" } },
    { "popcnt", .zydis = { "POPCNT" } },
    { "rdtscp", .zydis = { "RDTSCP" } },
    { "sse4a", .zydis = { "SSE4A" } },
    { "aes", .zydis = { "AES", "AVXAES" } },
    { "pclmulqdq", .zydis = { "PCLMULQDQ" } },
    { "avx", .zydis = { "AVX", "AVXAES", "AVX_GFNI" } },
    { "f16c", .zydis = { "F16C" } },
    { "rdrand", .zydis = { "RDRAND" } },
    { "fma4", .zydis = { "FMA4" } },
    { "xop", .zydis = { "XOP" } },
    { "tbm", .zydis = { "TBM" } },
    { "abm", .zydis = { "LZCNT" } },
    { "movbe", .zydis = { "MOVBE" } },
    { "bmi1", .zydis = { "BMI1" } },
    { "bmi2", .zydis = { "BMI2" } },
    { "fma", .zydis = { "FMA" } },
    { "avx2", .zydis = { "AVX2*" } },
    { "adx", .zydis = { "ADOX_ADCX" } },
    { "rdseed", .zydis = { "RDSEED" } },
    { "clflushopt", .zydis = { "CLFLUSHOPT" } },
    { "clwb", .zydis = { "CLWB" } },
    { "sha_ni", .zydis = { "SHA" } },
    { "avx512f", .zydis = { "AVX512*" } },
    { "avx512cd", .zydis = { "AVX512CD_*" } },
    { "avx512er", .zydis = { "AVX512ER_*" } },
    { "avx512pf", .zydis = { "AVX512PF_*" } },
    { "avx512dq", .zydis = { "AVX512DQ_*" } },
    { "avx512bw", .zydis = { "AVX512BW_*" } },
    { "avx512vl", .zydis = { "AVX512*_128", "AVX512*_256" } },
    { "avx512_vnni", .zydis = { "AVX512_VNNI_*" } },
    { "avx512ifma", .zydis = { "AVX512_IFMA_*" } },
    { "avx512vbmi", .zydis = { "AVX512_VBMI_*" } },
    { "avx512_vbmi2", .zydis = { "AVX512_VBMI2_*" } },
    { "avx512_bitalg", .zydis = { "AVX512_BITALG_*" } },
    { "avx512_vpopcntdq", .zydis = { "AVX512_VPOPCNTDQ_*" } },
    { "gfni", .zydis = { "*GFNI*" } },
    { "vaes", .zydis = { "*VAES*" } },
    { "vpclmulqdq", .zydis = { "*VPCLMULQDQ*" } },
    { "avx512_bf16", .zydis = { "AVX512_BF16_*" } },
    { "avx_vnni", .zydis = { "AVX_VNNI" } },
    { "avx512_fp16", .zydis = { "AVX512_FP16_*" } },
    { "amx_tile", .zydis = { "AMX_*" } },
    { "amx_fp16", .hidden_on = since_granite_rapids },
    { "avx_ifma", .hidden_on = since_sierra_forest },
    { "avx_ne_convert", .hidden_on = since_sierra_forest },
    { "avx_vnni_int8", .hidden_on = since_sierra_forest },
    { "cmpccxadd", .hidden_on = since_sierra_forest },
    { "avx_vnni_int16", .hidden_on = since_lunar_lake },
    { "sha512", .hidden_on = since_lunar_lake },
    { "sm3", .hidden_on = since_lunar_lake },
    { "sm4", .hidden_on = since_lunar_lake },
    { .flag = "unknown" },
};

_Static_assert(COUNT_OF(extensions) == EXTENSION_COUNT,
               "EXTENSION_COUNT is the length of the table");

const char *extension_flag(int index)
{
    return extensions[index].flag;
}

extension_set extension_named(const char *flag)
{
    for (int i = 0; i < EXTENSION_COUNT; i++)
        if (strcmp(extensions[i].flag, flag) == 0)
            return EXTENSION_BIT(i);
    return 0;
}

extension_set extensions_of_zydis(const char *name)
{
    extension_set set = 0;
    for (int i = 0; i < EXTENSION_COUNT; i++)
        if (text_matches(name, extensions[i].zydis))
            set |= EXTENSION_BIT(i);
    return set;
}

extension_set extensions_of_version(int version)
{
    extension_set set = 0;
    for (; version > 0; version--)
        for (const char *const *flag = isa_version_flags(version); *flag; flag++)
            set |= extension_named(*flag);
    return set;
}

extension_set extensions_of_opcode(struct vex_opcode opcode)
{
    enum { NONE = 1, X66 = 2, XF3 = 4, XF2 = 8 }; /* bit 1 << prefix */
    enum { MAP_0F38 = 2, MAP_0F3A };
    static const struct {
        int map, prefixes, first, last;
        const char *flag;
    } opcodes[] = {
        { MAP_0F38, NONE | XF3 | XF2, 0x50, 0x51, "avx_vnni_int8" },
        { MAP_0F38, XF2, 0x5c, 0x5c, "amx_fp16" },
        { MAP_0F38, XF3, 0x72, 0x72, "avx_ne_convert" },
        { MAP_0F38, NONE | X66 | XF3 | XF2, 0xb0, 0xb1, "avx_ne_convert" },
        { MAP_0F38, X66, 0xb4, 0xb5, "avx_ifma" },
        { MAP_0F38, XF2, 0xcb, 0xcd, "sha512" },
        { MAP_0F38, NONE | X66 | XF3, 0xd2, 0xd3, "avx_vnni_int16" },
        { MAP_0F38, NONE | X66, 0xda, 0xda, "sm3" },
        { MAP_0F38, XF3 | XF2, 0xda, 0xda, "sm4" },
        { MAP_0F38, X66, 0xe0, 0xef, "cmpccxadd" },
        { MAP_0F3A, X66, 0xde, 0xde, "sm3" },
    };
    for (size_t i = 0; i < COUNT_OF(opcodes); i++)
        if (opcodes[i].map == opcode.map && opcodes[i].prefixes & 1 << opcode.prefix &&
            opcodes[i].first <= opcode.opcode && opcode.opcode <= opcodes[i].last)
            return extension_named(opcodes[i].flag);
    return 0;
}

/* Every CPU with a hidden feature lists avx_vnni, unless a hypervisor passes it off as older. */
extension_set extensions_lacking(const struct cpuinfo *cpu, extension_set *unsure)
{
    extension_set lacking = 0;
    const bool is_recent = cpuinfo_has(cpu, "avx_vnni");
    *unsure = EXTENSION_UNKNOWN;
    for (int i = 0; EXTENSION_BIT(i) != EXTENSION_UNKNOWN; i++) {
        const bool may_hide = extensions[i].hidden_on && is_recent;
        if (cpuinfo_has(cpu, extensions[i].flag))
            continue;
        if (may_hide && !cpu->microarch)
            *unsure |= EXTENSION_BIT(i);
        else if (!may_hide || !text_matches(cpu->microarch, extensions[i].hidden_on))
            lacking |= EXTENSION_BIT(i);
    }
    return lacking;
}
