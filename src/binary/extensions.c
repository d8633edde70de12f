/* The x86-64 extensions that a binary is checked for. */
#include "binary/extensions.h"

#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

/* Left out: what older CPUs take for a no-op (CET, MPX, PREFETCHW), and what only run-time
 * libraries use, behind a test of their own (XSAVE, RTM, PKU). */
static const struct {
    const char *flag;
    int isa_version;      /* the x86-64 level that brought it, or 0 */
    const char *zydis[4]; /* shell patterns */
} extensions[] = {
    { "pni", 2, { "SSE3", "SSE3X87" } },
    { "cx16", 2, { "CMPXCHG16B" } },
    { "lahf_lm", 2, { "LAHF" } },
    { "ssse3", 2, { "SSSE3*" } },
    { "sse4_1", 2, { "SSE4" } },
    { "sse4_2", 2, { "SSE42" } },
    { "popcnt", 2, { "POPCNT" } },
    { "rdtscp", 0, { "RDTSCP" } },
    { "sse4a", 0, { "SSE4A" } },
    { "aes", 0, { "AES", "AVXAES" } },
    { "pclmulqdq", 0, { "PCLMULQDQ" } },
    { "avx", 3, { "AVX", "AVXAES", "AVX_GFNI" } },
    { "f16c", 3, { "F16C" } },
    { "rdrand", 0, { "RDRAND" } },
    { "fma4", 0, { "FMA4" } },
    { "xop", 0, { "XOP" } },
    { "tbm", 0, { "TBM" } },
    { "abm", 3, { "LZCNT" } },
    { "movbe", 3, { "MOVBE" } },
    { "bmi1", 3, { "BMI1" } },
    { "bmi2", 3, { "BMI2" } },
    { "fma", 3, { "FMA" } },
    { "avx2", 3, { "AVX2*" } },
    { "adx", 0, { "ADOX_ADCX" } },
    { "rdseed", 0, { "RDSEED" } },
    { "clflushopt", 0, { "CLFLUSHOPT" } },
    { "clwb", 0, { "CLWB" } },
    { "sha_ni", 0, { "SHA" } },
    { "avx512f", 4, { "AVX512*" } },
    { "avx512cd", 4, { "AVX512CD_*" } },
    { "avx512er", 0, { "AVX512ER_*" } },
    { "avx512pf", 0, { "AVX512PF_*" } },
    { "avx512dq", 4, { "AVX512DQ_*" } },
    { "avx512bw", 4, { "AVX512BW_*" } },
    { "avx512vl", 4, { "AVX512*_128", "AVX512*_256" } },
    { "avx512_vnni", 0, { "AVX512_VNNI_*" } },
    { "avx512ifma", 0, { "AVX512_IFMA_*" } },
    { "avx512vbmi", 0, { "AVX512_VBMI_*" } },
    { "avx512_vbmi2", 0, { "AVX512_VBMI2_*" } },
    { "avx512_bitalg", 0, { "AVX512_BITALG_*" } },
    { "avx512_vpopcntdq", 0, { "AVX512_VPOPCNTDQ_*" } },
    { "gfni", 0, { "*GFNI*" } },
    { "vaes", 0, { "*VAES*" } },
    { "vpclmulqdq", 0, { "*VPCLMULQDQ*" } },
    { "avx512_bf16", 0, { "AVX512_BF16_*" } },
    { "avx_vnni", 0, { "AVX_VNNI" } },
    { "avx512_fp16", 0, { "AVX512_FP16_*" } },
    { "amx_tile", 0, { "AMX_*" } },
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

extension_set extensions_of_version(int isa_version)
{
    extension_set set = 0;
    for (int i = 0; i < EXTENSION_COUNT; i++)
        if (extensions[i].isa_version && extensions[i].isa_version <= isa_version)
            set |= EXTENSION_BIT(i);
    return set;
}
