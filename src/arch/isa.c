/* Instruction sets, as sets of the features that matter to compiled code. */
#include "arch/isa.h"

#include <string.h>

#include "util/alloc.h"
#include "util/buffer.h"
#include "util/text.h"

/* Left out: what firmware, kernels and hypervisors switch off at will (pku, hle, rtm, sgx, rdrand,
 * rdseed), and 3dnowprefetch, which Haswell does not list but runs. sse4a does not count as
 * emitted: gcc never uses it unasked, and clang only for some shuffles. */
static const struct isa_feature x86_features[] = {
    { "pni", "SSE3 CX16", true },
    { "cx16", "SSE3 CX16", true },
    { "lahf_lm", "SSE3 CX16", true },
    { "ssse3", "SSSE3", true },
    { "sse4_1", "SSE4.1", true },
    { "sse4_2", "SSE4.2", true },
    { "popcnt", "POPCNT", true },
    { "avx", "AVX", true },
    { "f16c", "F16C", true },
    { "avx2", "AVX2 FMA BMI", true },
    { "fma", "AVX2 FMA BMI", true },
    { "bmi1", "AVX2 FMA BMI", true },
    { "bmi2", "AVX2 FMA BMI", true },
    { "abm", "LZCNT MOVBE", true },
    { "movbe", "LZCNT MOVBE", true },
    { "avx512f", "AVX-512", true },
    { "avx512cd", "AVX-512", true },
    { "avx512bw", "AVX-512", true },
    { "avx512dq", "AVX-512", true },
    { "avx512vl", "AVX-512", true },
    { "avx512_vnni", "AVX-512 VNNI", true },
    { "avx512vbmi", "AVX-512 VBMI", true },
    { "avx512ifma", "AVX-512 VBMI", true },
    { "avx512_vbmi2", "AVX-512 VBMI", true },
    { "avx512_bitalg", "AVX-512 VBMI", true },
    { "avx512_vpopcntdq", "AVX-512 VBMI", true },
    { "avx512_bf16", "AVX-512 BF16", true },
    { "avx512_fp16", "AVX-512 FP16", true },
    { "avx512er", "AVX-512 ER PF", true },
    { "avx512pf", "AVX-512 ER PF", true },
    { "avx_vnni", "AVX-VNNI", true },
    { "gfni", "GFNI", true },
    { "sse4a", "SSE4a", false },
    { "xop", "XOP FMA4", true },
    { "fma4", "XOP FMA4", true },
    { "tbm", "TBM", true },
    { "aes", "AES", false },
    { "pclmulqdq", "PCLMUL", false },
    { "vaes", "VAES VPCLMUL", false },
    { "vpclmulqdq", "VAES VPCLMUL", false },
    { "sha_ni", "SHA", false },
    { "adx", "ADX", false },
    { "amx_tile", "AMX", false },
    { "amx_int8", "AMX", false },
    { "amx_bf16", "AMX", false },
    { "3dnow", NULL, false },
    { "clflushopt", NULL, false },
    { "clwb", NULL, false },
    { "clzero", NULL, false },
    { "avx512_vp2intersect", NULL, false },
    { 0 },
};

/* gcc uses SHA3's EOR3 for any three-way XOR of vectors. */
static const struct isa_feature arm_features[] = {
    { "atomics", "LSE atomics", true },
    { "lrcpc", "RCpc", true },
    { "ilrcpc", "RCpc", true },
    { "fphp", "FP16", true },
    { "asimdhp", "FP16", true },
    { "asimdfhm", "FP16 FML", true },
    { "asimddp", "Dot product", true },
    { "fcma", "Complex", true },
    { "i8mm", "I8MM BF16", true },
    { "bf16", "I8MM BF16", true },
    { "sve", "SVE", true },
    { "sve2", "SVE2", true },
    { "sha3", "SHA3 EOR3", true },
    { "crc32", "CRC32", false },
    { "aes", "AES", false },
    { "asimdrdm", NULL, false },
    { "dcpop", NULL, false },
    { "jscvt", NULL, false },
    { "flagm", NULL, false },
    { "flagm2", NULL, false },
    { "frint", NULL, false },
    { 0 },
};

static const struct isa_feature power_features[] = {
    { "power7", "POWER7 ISA", true },
    { "power8", "POWER8 ISA", true },
    { "power9", "POWER9 ISA", true },
    { "power10", "POWER10 ISA", true },
    { 0 },
};

static const struct isa_feature riscv_features[] = {
    { "m", "RV64GC", true },        { "a", "RV64GC", true },        { "f", "RV64GC", true },
    { "d", "RV64GC", true },        { "c", "RV64GC", true },        { "zba", "Zba Zbb Zbs", true },
    { "zbb", "Zba Zbb Zbs", true }, { "zbs", "Zba Zbb Zbs", true }, { "zicond", "Zicond", true },
    { "zfh", "Zfh", true },         { "v", "Vector", true },        { 0 },
};

_Static_assert(COUNT_OF(x86_features) <= 64, "features are the bits of a uint64_t");

const struct isa_feature *isa_features(enum isa_family family)
{
    static const struct isa_feature none[] = { { 0 } };
    static const struct isa_feature *const lists[ISA_FAMILY_COUNT] = {
        [ISA_UNKNOWN] = none,         [ISA_X86] = x86_features,     [ISA_ARM] = arm_features,
        [ISA_POWER] = power_features, [ISA_RISCV] = riscv_features,
    };
    return lists[family];
}

/* A CPU without what every member of its family has was not read properly. */
static enum isa_family find_family(const struct cpuinfo *cpu)
{
    const char *machine = cpu->machine ? cpu->machine : "";
    if (strcmp(machine, "x86_64") == 0 && cpuinfo_has(cpu, "sse2"))
        return ISA_X86;
    if (strcmp(machine, "aarch64") == 0 && cpuinfo_has(cpu, "asimd"))
        return ISA_ARM;
    if (strcmp(machine, "riscv64") == 0 && cpuinfo_has(cpu, "i"))
        return ISA_RISCV;
    return text_starts(machine, "ppc64") && cpu->power ? ISA_POWER : ISA_UNKNOWN;
}

struct isa isa_of(const struct cpuinfo *cpu)
{
    enum { FIRST_POWER = 7 };
    struct isa isa = { .family = find_family(cpu), .machine = cpu->machine, .vendor = cpu->vendor };
    const struct isa_feature *features = isa_features(isa.family);
    for (unsigned i = 0; features[i].flag; i++) {
        const uint64_t has = isa.family == ISA_POWER ? cpu->power >= FIRST_POWER + i
                                                     : cpuinfo_has(cpu, features[i].flag);
        isa.features |= has << i;
        if (features[i].emitted)
            isa.emitted |= has << i;
    }
    return isa;
}

static bool are_comparable(struct isa a, struct isa b)
{
    return a.family != ISA_UNKNOWN && a.family == b.family && !isa_is_foreign(a, b);
}

struct isa isa_shared(struct isa a, struct isa b)
{
    if (!are_comparable(a, b))
        return (struct isa){ .machine = isa_is_foreign(a, b) ? NULL : a.machine };
    if (a.vendor && (!b.vendor || strcmp(a.vendor, b.vendor) != 0))
        a.vendor = NULL;
    a.features &= b.features;
    a.emitted &= b.emitted;
    return a;
}

bool isa_is_foreign(struct isa a, struct isa b)
{
    return a.machine && b.machine && strcmp(a.machine, b.machine) != 0;
}

bool isa_fails_on(struct isa built, struct isa target)
{
    return are_comparable(built, target) ? (built.emitted & ~target.emitted) != 0
                                         : isa_is_foreign(built, target);
}

bool isa_runs_on(struct isa built, struct isa target)
{
    return are_comparable(built, target) && !isa_fails_on(built, target);
}

static bool has_flag(struct isa isa, const char *flag, size_t len)
{
    const struct isa_feature *features = isa_features(isa.family);
    for (unsigned i = 0; features[i].flag; i++)
        if (strncmp(features[i].flag, flag, len) == 0 && !features[i].flag[len])
            return isa.features >> i & 1;
    return false;
}

bool isa_has(struct isa isa, const char *flags)
{
    while (*flags) {
        const size_t len = strcspn(flags, " ");
        if (!has_flag(isa, flags, len))
            return false;
        flags += len + strspn(flags + len, " ");
    }
    return true;
}

/* A family is named for all its flags, if its first is among them. */
static const struct {
    const char *name;
    const char *const *flags; /* patterns */
} x86_families[] = {
    { "SSE3", (const char *const[]){ "pni", "cx16", "lahf_lm", NULL } },
    { "SSSE3", (const char *const[]){ "ssse3", NULL } },
    { "SSE4.1", (const char *const[]){ "sse4_1", NULL } },
    { "SSE4.2", (const char *const[]){ "sse4_2", "popcnt", NULL } },
    { "AVX", (const char *const[]){ "avx", NULL } },
    { "AVX2", (const char *const[]){ "avx2", "fma", "f16c", "bmi?", "abm", "movbe", NULL } },
    { "AVX-512", (const char *const[]){ "avx512f", "avx512*", NULL } },
};

static const char *feature_name(struct isa set, const struct isa_feature *feature)
{
    for (size_t i = 0; set.family == ISA_X86 && i < COUNT_OF(x86_families); i++)
        if (isa_has(set, x86_families[i].flags[0]) &&
            text_matches(feature->flag, x86_families[i].flags))
            return x86_families[i].name;
    if (set.family == ISA_X86 && text_starts(feature->flag, "avx512") && feature->row &&
        strcmp(feature->row, "AVX-512") != 0)
        return feature->row;
    return feature->flag;
}

char *isa_flags_text(enum isa_family family, uint64_t features)
{
    const struct isa set = { .family = family, .features = features };
    const struct isa_feature *all = isa_features(family);
    struct buffer text = { 0 };
    const char *last = "";
    for (unsigned i = 0; all[i].flag; i++) {
        const char *name = feature_name(set, &all[i]);
        if (!(features >> i & 1) || strcmp(name, last) == 0)
            continue;
        buffer_append(&text, ", ", "%s", last = name);
    }
    return buffer_take(&text);
}

const char *isa_option(struct isa isa)
{
    return isa.family == ISA_POWER ? "-mcpu" : "-march";
}
