/* Every AArch64 instruction is one word, so a mask tells its extension. No decoder that RHEL 8 and
 * Debian 12 package is small and also knows SVE. The tests hold this table against LLVM's. */
#include "binary/arm_extensions.h"

#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

/* Older ones first, and in the order of `flags`. */
enum {
    CRC = 1 << 0,
    AES = 1 << 1,
    PMULL = 1 << 2,
    SHA1 = 1 << 3,
    SHA2 = 1 << 4,
    LSE = 1 << 5,
    RDM = 1 << 6,
    FP16 = 1 << 7,
    VECTOR_FP16 = 1 << 8,
    DOT = 1 << 9,
    RCPC = 1 << 10,
    JSCVT = 1 << 11,
    FCMA = 1 << 12,
    PAUTH = 1 << 13,
    RCPC2 = 1 << 14,
    FHM = 1 << 15,
    SHA3 = 1 << 16,
    SHA512 = 1 << 17,
    SM3 = 1 << 18,
    SM4 = 1 << 19,
    FRINT = 1 << 20,
    I8MM = 1 << 21,
    BF16 = 1 << 22,
    SVE = 1 << 23,
    SVE_I8MM = 1 << 24,
    SVE_BF16 = 1 << 25,
    SVE2 = 1 << 26,
    MOPS = 1 << 27,
    SME = 1 << 28,
};

static const char *const flags[] = { "crc32",    "aes",      "pmull",  "sha1",    "sha2",
                                     "atomics",  "asimdrdm", "fphp",   "asimdhp", "asimddp",
                                     "lrcpc",    "jscvt",    "fcma",   "paca",    "ilrcpc",
                                     "asimdfhm", "sha3",     "sha512", "sm3",     "sm4",
                                     "frint",    "i8mm",     "bf16",   "sve",     "svei8mm",
                                     "svebf16",  "sve2",     "mops",   "sme" };

/* The first row that matches counts. */
static const struct {
    uint32_t mask, value, needs;
} encodings[] = {
    /* SME; then its instructions in the space of SVE and of the system */
    { 0x9e000000, 0x80000000, SME },
    { 0xfffff800, 0x04bf5800, SME },
    { 0xffa0f800, 0x04205800, SME },
    { 0xfffff8ff, 0xd503407f, SME },
    /* SVE's matrices and BF16 */
    { 0xff20fc00, 0x45009800, SVE | SVE_I8MM },
    { 0xffe0fc00, 0x44807800, SVE | SVE_I8MM },
    { 0xffe0f800, 0x44a01800, SVE | SVE_I8MM },
    { 0xffe0fc00, 0x64608000, SVE | SVE_BF16 },
    { 0xffe0fc00, 0x64604000, SVE | SVE_BF16 },
    { 0xffe0fc00, 0x6460e400, SVE | SVE_BF16 },
    { 0xffe0f800, 0x64e08000, SVE | SVE_BF16 },
    { 0xffe0f000, 0x64e04000, SVE | SVE_BF16 },
    { 0xfeffe000, 0x648aa000, SVE | SVE_BF16 },
    /* SVE's dot products lie within SVE2 */
    { 0xff80f800, 0x44800000, SVE },
    /* SVE2 */
    { 0xfe000000, 0x44000000, SVE | SVE2 },
    { 0xff20e000, 0x04206000, SVE | SVE2 },
    { 0xff20f800, 0x04203800, SVE | SVE2 },
    { 0xff20fc00, 0x04203400, SVE | SVE2 },
    { 0xff3ee000, 0x04068000, SVE | SVE2 },
    { 0xff3ce000, 0x040c8000, SVE | SVE2 },
    { 0xffe0e000, 0x05600000, SVE | SVE2 },
    { 0xff3fe000, 0x052d8000, SVE | SVE2 },
    { 0xff20f800, 0x05202800, SVE | SVE2 },
    { 0xff20e400, 0x25200000, SVE | SVE2 },
    { 0xff20fc00, 0x25203000, SVE | SVE2 },
    { 0xff38e000, 0x64108000, SVE | SVE2 },
    { 0xff3ce000, 0x6408a000, SVE | SVE2 },
    { 0xffe0d800, 0x64a08000, SVE | SVE2 },
    { 0xffe0d000, 0x64a04000, SVE | SVE2 },
    { 0xfff9e000, 0x6518a000, SVE | SVE2 },
    { 0xffffe000, 0x650aa000, SVE | SVE2 },
    { 0xfe60c000, 0x84008000, SVE | SVE2 },
    { 0xfe60a000, 0xc4008000, SVE | SVE2 },
    { 0xfe20e000, 0xe4002000, SVE | SVE2 },
    /* The rest of SVE */
    { 0x1e000000, 0x04000000, SVE },
    /* Atomics, and loads and stores with weaker order */
    { 0x3ffffc00, 0x38bfc000, RCPC },
    { 0x3f200c00, 0x38200000, LSE },
    { 0x3fa07c00, 0x08a07c00, LSE },
    { 0xbfa07c00, 0x08207c00, LSE },
    { 0x3f200c00, 0x19000000, RCPC2 },
    { 0x3b200c00, 0x19000400, MOPS },
    /* Scalar floating point. Every CPU converts from FP16, and has the rest. */
    { 0xfffffc00, 0x1e634000, BF16 },
    { 0xfffffc00, 0x1e7e0000, JSCVT },
    { 0xffbe7c00, 0x1e284000, FRINT },
    { 0xffff7c00, 0x1ee24000, 0 },
    { 0x5ec00000, 0x1ec00000, FP16 },
    { 0x5e000000, 0x1e000000, 0 },
    /* Integer vectors */
    { 0xaf20f400, 0x2e008400, RDM },
    { 0xaf00d400, 0x2f00d000, RDM },
    { 0x9fe0fc00, 0x0e809400, DOT },
    { 0x9fc0f400, 0x0f80e000, DOT },
    { 0xbfe0fc00, 0x0e809c00, I8MM },
    { 0xbf40f400, 0x0f00f000, I8MM },
    { 0xdfe0f400, 0x4e80a400, I8MM },
    /* BF16 */
    { 0xbf60fc00, 0x2e40fc00, BF16 },
    { 0xbf40f400, 0x0f40f000, BF16 },
    { 0xffe0fc00, 0x6e40ec00, BF16 },
    { 0xbffffc00, 0x0ea16800, BF16 },
    /* Complex numbers, and rounding */
    { 0xbf20e400, 0x2e00c400, FCMA },
    { 0xbf20ec00, 0x2e00e400, FCMA },
    { 0xbf009400, 0x2f001000, FCMA },
    { 0x9fbfec00, 0x0e21e800, FRINT },
    /* FP16 */
    { 0xbf60fc00, 0x0e20ec00, FHM },
    { 0xbf60fc00, 0x2e20cc00, FHM },
    { 0xbfc0b400, 0x0f800000, FHM },
    { 0xbfc0b400, 0x2f808000, FHM },
    { 0x8f60c400, 0x0e400400, VECTOR_FP16 },
    { 0x8f7e0c00, 0x0e780800, VECTOR_FP16 },
    { 0xafc0b400, 0x0f001000, VECTOR_FP16 },
    { 0x8fc0f400, 0x0f009000, VECTOR_FP16 },
    { 0xaf7fcc00, 0x0e30c800, VECTOR_FP16 },
    { 0xbff8fc00, 0x0f00fc00, VECTOR_FP16 },
    { 0x8ff0fc00, 0x0f10e400, VECTOR_FP16 },
    { 0x8ff0fc00, 0x0f10fc00, VECTOR_FP16 },
    /* Checksums and ciphers */
    { 0x7fe0e000, 0x1ac04000, CRC },
    { 0xffffcc00, 0x4e284800, AES },
    { 0xbfe0fc00, 0x0ee0e000, PMULL },
    { 0xffe0cc00, 0x5e000000, SHA1 },
    { 0xffffec00, 0x5e280800, SHA1 },
    { 0xffe0cc00, 0x5e004000, SHA2 },
    { 0xfffffc00, 0x5e282800, SHA2 },
    { 0xffc08000, 0xce000000, SHA3 },
    { 0xffe00000, 0xce800000, SHA3 },
    { 0xffe0fc00, 0xce608c00, SHA3 },
    { 0xffe0f000, 0xce608000, SHA512 },
    { 0xfffffc00, 0xcec08000, SHA512 },
    { 0xfffffc00, 0xcec08400, SM4 },
    { 0xffe0fc00, 0xce60c800, SM4 },
    { 0xffc00000, 0xce400000, SM3 },
    /* Pointer authentication, but for the forms that older CPUs take for no-ops */
    { 0xfe1ff800, 0xd61f0800, PAUTH },
    { 0xffff8000, 0xdac10000, PAUTH },
    { 0xff200400, 0xf8200400, PAUTH },
    { 0xffe0fc00, 0x9ac03000, PAUTH },
};

const char *arm_extension_flag(int index)
{
    return flags[index];
}

extension_set arm_extension_named(const char *flag)
{
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (strcmp(flags[i], flag) == 0)
            return EXTENSION_BIT(i);
    return 0;
}

extension_set arm_extensions_of(uint32_t instruction)
{
    enum {
        IMMEDIATE_MASK = 0x1c000000,
        IMMEDIATE = 0x10000000
    }; /* the commonest, with none to find */
    for (size_t i = 0; (instruction & IMMEDIATE_MASK) != IMMEDIATE && i < COUNT_OF(encodings); i++)
        if ((instruction & encodings[i].mask) == encodings[i].value)
            return encodings[i].needs;
    return 0;
}

extension_set arm_extensions_lacking(const struct cpuinfo *cpu)
{
    extension_set lacking = 0;
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        lacking |= cpuinfo_has(cpu, flags[i]) ? 0 : EXTENSION_BIT(i);
    return lacking;
}
