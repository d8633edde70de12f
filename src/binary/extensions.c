/* The x86-64 extensions that a binary is checked for. */
#include "binary/extensions.h"

#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

/* Left out: what older CPUs take for a no-op (CET, MPX, PREFETCHW), and what only run-time
 * libraries use, behind a test of their own (XSAVE, RTM, PKU). */
static const struct {
    const char *flag;
    const char *zydis[4]; /* shell patterns */
} extensions[] = {
    { "pni", { "SSE3", "SSE3X87" } },
    { "cx16", { "CMPXCHG16B" } },
    { "lahf_lm", { "LAHF" } },
    { "ssse3", { "SSSE3*" } },
    { "sse4_1", { "SSE4" } },
    { "sse4_2", { "SSE42" } },
    { "popcnt", { "POPCNT" } },
    { "rdtscp", { "RDTSCP" } },
    { "sse4a", { "SSE4A" } },
    { "aes", { "AES", "AVXAES" } },
    { "pclmulqdq", { "PCLMULQDQ" } },
    { "avx", { "AVX", "AVXAES", "AVX_GFNI" } },
    { "f16c", { "F16C" } },
    { "rdrand", { "RDRAND" } },
    { "fma4", { "FMA4" } },
    { "xop", { "XOP" } },
    { "tbm", { "TBM" } },
    { "abm", { "LZCNT" } },
    { "movbe", { "MOVBE" } },
    { "bmi1", { "BMI1" } },
    { "bmi2", { "BMI2" } },
    { "fma", { "FMA" } },
    { "avx2", { "AVX2*" } },
    { "adx", { "ADOX_ADCX" } },
    { "rdseed", { "RDSEED" } },
    { "clflushopt", { "CLFLUSHOPT" } },
    { "clwb", { "CLWB" } },
    { "sha_ni", { "SHA" } },
    { "avx512f", { "AVX512*" } },
    { "avx512cd", { "AVX512CD_*" } },
    { "avx512er", { "AVX512ER_*" } },
    { "avx512pf", { "AVX512PF_*" } },
    { "avx512dq", { "AVX512DQ_*" } },
    { "avx512bw", { "AVX512BW_*" } },
    { "avx512vl", { "AVX512*_128", "AVX512*_256" } },
    { "avx512_vnni", { "AVX512_VNNI_*" } },
    { "avx512ifma", { "AVX512_IFMA_*" } },
    { "avx512vbmi", { "AVX512_VBMI_*" } },
    { "avx512_vbmi2", { "AVX512_VBMI2_*" } },
    { "avx512_bitalg", { "AVX512_BITALG_*" } },
    { "avx512_vpopcntdq", { "AVX512_VPOPCNTDQ_*" } },
    { "gfni", { "*GFNI*" } },
    { "vaes", { "*VAES*" } },
    { "vpclmulqdq", { "*VPCLMULQDQ*" } },
    { "avx512_bf16", { "AVX512_BF16_*" } },
    { "avx_vnni", { "AVX_VNNI" } },
    { "avx512_fp16", { "AVX512_FP16_*" } },
    { "amx_tile", { "AMX_*" } },
};

_Static_assert(COUNT_OF(extensions) == EXTENSION_COUNT, "ISA_COUNT is the length of the table");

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
