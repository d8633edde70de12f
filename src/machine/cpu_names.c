/* The names of CPUs, from the numbers that they report. */
#include "machine/cpu_names.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/buffer.h"
#include "util/text.h"

/* Intel's family 6. Where one model is several CPUs, the later steppings come later. */
static const struct {
    unsigned char models[4];
    unsigned char first_stepping;
    struct cpu_name name;
} intel_chips[] = {
    { { 0x0f, 0x16 }, 0, { "core2", "Core 2" } },
    { { 0x17, 0x1d }, 0, { "core2", "Penryn" } },
    { { 0x1a, 0x1e, 0x1f, 0x2e }, 0, { "nehalem", "Nehalem" } },
    { { 0x25, 0x2c, 0x2f }, 0, { "westmere", "Westmere" } },
    { { 0x2a, 0x2d }, 0, { "sandybridge", "Sandy Bridge" } },
    { { 0x3a, 0x3e }, 0, { "ivybridge", "Ivy Bridge" } },
    { { 0x3c, 0x3f, 0x45, 0x46 }, 0, { "haswell", "Haswell" } },
    { { 0x3d, 0x47, 0x4f, 0x56 }, 0, { "broadwell", "Broadwell" } },
    { { 0x4e, 0x5e }, 0, { "skylake", "Skylake" } },
    { { 0x8e, 0x9e }, 0, { "skylake", "Kaby/Coffee Lake" } },
    { { 0xa5, 0xa6 }, 0, { "skylake", "Comet Lake" } },
    { { 0x55 }, 0, { "skylake_avx512", "Skylake-SP" } },
    { { 0x55 }, 5, { "cascadelake", "Cascade Lake" } },
    { { 0x55 }, 10, { "cooperlake", "Cooper Lake" } },
    { { 0x66 }, 0, { "cannonlake", "Cannon Lake" } },
    { { 0x6a, 0x6c, 0x7d, 0x7e }, 0, { "icelake", "Ice Lake" } },
    { { 0x8c, 0x8d }, 0, { "tigerlake", "Tiger Lake" } },
    { { 0xa7 }, 0, { "rocketlake", "Rocket Lake" } },
    { { 0x8a }, 0, { "lakefield", "Lakefield" } },
    { { 0x97, 0x9a, 0xbe }, 0, { "alderlake", "Alder Lake" } },
    { { 0xb7, 0xba, 0xbf }, 0, { "alderlake", "Raptor Lake" } },
    { { 0xaa, 0xac }, 0, { "meteorlake", "Meteor Lake" } },
    { { 0xb5, 0xc5 }, 0, { "arrowlake", "Arrow Lake" } },
    { { 0xc6 }, 0, { "arrowlake_s", "Arrow Lake" } },
    { { 0xbd }, 0, { "lunarlake", "Lunar Lake" } },
    { { 0x8f }, 0, { "sapphirerapids", "Sapphire Rapids" } },
    { { 0xcf }, 0, { "emeraldrapids", "Emerald Rapids" } },
    { { 0xad, 0xae }, 0, { "graniterapids", "Granite Rapids" } },
    { { 0x57 }, 0, { "mic_knl", "Knights Landing" } },
    { { 0x85 }, 0, { "mic_knm", "Knights Mill" } },
    { { 0x1c, 0x26, 0x36 }, 0, { "bonnell", "Bonnell" } },
    { { 0x37, 0x4c, 0x4d }, 0, { "silvermont", "Silvermont" } },
    { { 0x5c, 0x5f }, 0, { "goldmont", "Goldmont" } },
    { { 0x7a }, 0, { "goldmont_plus", "Goldmont Plus" } },
    { { 0x86, 0x96, 0x9c }, 0, { "tremont", "Tremont" } },
    { { 0xaf }, 0, { "sierraforest", "Sierra Forest" } },
    { { 0xdd }, 0, { "clearwaterforest", "Clearwater Forest" } },
};

struct chip_range {
    long group; /* AMD's family, or Arm's implementer */
    long first, last;
    struct cpu_name name;
};

static const struct chip_range amd_chips[] = {
    { 0x0f, 0x00, 0xff, { "k8", "K8" } },
    { 0x10, 0x00, 0xff, { "k10", "K10" } },
    { 0x12, 0x00, 0xff, { "k10", "K10" } },
    { 0x14, 0x00, 0xff, { "bobcat", "Bobcat" } },
    { 0x15, 0x00, 0x01, { "bulldozer", "Bulldozer" } },
    { 0x15, 0x02, 0x1f, { "piledriver", "Piledriver" } },
    { 0x15, 0x30, 0x3f, { "steamroller", "Steamroller" } },
    { 0x15, 0x60, 0x7f, { "excavator", "Excavator" } },
    { 0x16, 0x00, 0xff, { "jaguar", "Jaguar" } },
    { 0x17, 0x00, 0x2f, { "zen", "Zen" } },
    { 0x17, 0x30, 0x4f, { "zen2", "Zen 2" } },
    { 0x17, 0x50, 0x5f, { "zen", "Zen" } },
    { 0x17, 0x60, 0xaf, { "zen2", "Zen 2" } },
    { 0x19, 0x00, 0x0f, { "zen3", "Zen 3" } },
    { 0x19, 0x10, 0x1f, { "zen4", "Zen 4" } },
    { 0x19, 0x20, 0x5f, { "zen3", "Zen 3" } },
    { 0x19, 0x60, 0xaf, { "zen4", "Zen 4" } },
    { 0x1a, 0x00, 0x2f, { "zen5", "Zen 5" } },
    { 0x1a, 0x40, 0x4f, { "zen5", "Zen 5" } },
    { 0x1a, 0x60, 0x7f, { "zen5", "Zen 5" } },
};

/* Little cores come before the big ones that they may share a processor with. */
static const struct chip_range arm_chips[] = {
    { 0x41, 0xd04, 0xd04, { "cortex_a35", "Cortex-A35" } },
    { 0x41, 0xd03, 0xd03, { "cortex_a53", "Cortex-A53" } },
    { 0x41, 0xd05, 0xd05, { "cortex_a55", "Cortex-A55" } },
    { 0x41, 0xd46, 0xd46, { "cortex_a510", "Cortex-A510" } },
    { 0x41, 0xd80, 0xd80, { "cortex_a520", "Cortex-A520" } },
    { 0x41, 0xd07, 0xd07, { "cortex_a57", "Cortex-A57" } },
    { 0x41, 0xd08, 0xd08, { "cortex_a72", "Cortex-A72" } },
    { 0x41, 0xd09, 0xd09, { "cortex_a73", "Cortex-A73" } },
    { 0x41, 0xd0a, 0xd0a, { "cortex_a75", "Cortex-A75" } },
    { 0x41, 0xd0b, 0xd0b, { "cortex_a76", "Cortex-A76" } },
    { 0x41, 0xd0d, 0xd0d, { "cortex_a77", "Cortex-A77" } },
    { 0x41, 0xd41, 0xd41, { "cortex_a78", "Cortex-A78" } },
    { 0x41, 0xd42, 0xd42, { "cortex_a78ae", "Cortex-A78AE" } },
    { 0x41, 0xd47, 0xd47, { "cortex_a710", "Cortex-A710" } },
    { 0x41, 0xd4d, 0xd4d, { "cortex_a715", "Cortex-A715" } },
    { 0x41, 0xd81, 0xd81, { "cortex_a720", "Cortex-A720" } },
    { 0x41, 0xd87, 0xd87, { "cortex_a725", "Cortex-A725" } },
    { 0x41, 0xd44, 0xd44, { "cortex_x1", "Cortex-X1" } },
    { 0x41, 0xd48, 0xd48, { "cortex_x2", "Cortex-X2" } },
    { 0x41, 0xd4e, 0xd4e, { "cortex_x3", "Cortex-X3" } },
    { 0x41, 0xd82, 0xd82, { "cortex_x4", "Cortex-X4" } },
    { 0x41, 0xd85, 0xd85, { "cortex_x925", "Cortex-X925" } },
    { 0x41, 0xd0c, 0xd0c, { "neoverse_n1", "Neoverse N1" } },
    { 0x41, 0xd49, 0xd49, { "neoverse_n2", "Neoverse N2" } },
    { 0x41, 0xd8e, 0xd8e, { "neoverse_n3", "Neoverse N3" } },
    { 0x41, 0xd40, 0xd40, { "neoverse_v1", "Neoverse V1" } },
    { 0x41, 0xd4f, 0xd4f, { "neoverse_v2", "Neoverse V2" } },
    { 0x41, 0xd84, 0xd84, { "neoverse_v3", "Neoverse V3" } },
    { 0x41, 0xd83, 0xd83, { "neoverse_v3ae", "Neoverse V3AE" } },
    { 0x42, 0x516, 0x516, { "thunderx2", "ThunderX2" } },
    { 0x43, 0x0a0, 0x0a3, { "thunderx", "ThunderX" } },
    { 0x43, 0x0af, 0x0af, { "thunderx2", "ThunderX2" } },
    { 0x46, 0x001, 0x001, { "a64fx", "A64FX" } },
    { 0x46, 0x003, 0x003, { "monaka", "MONAKA" } },
    { 0x48, 0xd01, 0xd01, { "tsv110", "TaiShan v110" } },
    { 0x48, 0xd02, 0xd02, { "tsv120", "TaiShan v120" } },
    { 0x4e, 0x004, 0x004, { "carmel", "Carmel" } },
    { 0x50, 0x000, 0x000, { "xgene", "X-Gene" } },
    { 0x61, 0x022, 0x029, { "m1", "Apple M1" } },
    { 0x61, 0x032, 0x039, { "m2", "Apple M2" } },
    { 0x6d, 0xd49, 0xd49, { "neoverse_n2", "Cobalt 100" } },
    { 0xc0, 0xac3, 0xac3, { "ampere1", "AmpereOne" } },
    { 0xc0, 0xac4, 0xac4, { "ampere1a", "AmpereOne A" } },
};

static const struct {
    unsigned generation;
    struct cpu_name big_endian, little_endian;
} power_chips[] = {
    { 6, { "power6", "POWER6" }, { "power6", "POWER6" } },
    { 7, { "power7", "POWER7" }, { "power7", "POWER7" } },
    { 8, { "power8", "POWER8" }, { "power8le", "POWER8" } },
    { 9, { "power9", "POWER9" }, { "power9le", "POWER9" } },
    { 10, { "power10", "POWER10" }, { "power10le", "POWER10" } },
    { 11, { "power11", "POWER11" }, { "power11le", "POWER11" } },
};

/* The device tree's name for a core, and its mvendorid and marchid. */
static const struct {
    const char *uarch, *vendor, *core;
    struct cpu_name name;
} riscv_chips[] = {
    { "sifive,u74-mc", "0x489", "0x8000000000000007", { "u74mc", "SiFive U74" } },
    { "spacemit,x60", "0x710", "0x8000000058000001", { "x60", "SpacemiT X60" } },
    /* T-Head's cores all give marchid 0. */
    { "thead,c910", "0x5b7", "0x0", { "riscv64", "T-Head C9xx" } },
};

static bool range_holds(const struct chip_range *range, long group, long number)
{
    return range->group == group && range->first <= number && number <= range->last;
}

static const struct cpu_name *name_intel(long model, long stepping)
{
    const struct cpu_name *name = NULL;
    for (size_t i = 0; i < COUNT_OF(intel_chips); i++) {
        const long first = intel_chips[i].first_stepping;
        if (memchr(intel_chips[i].models, (int)model, sizeof intel_chips[i].models) &&
            (first == 0 || stepping >= first))
            name = &intel_chips[i].name;
    }
    return name;
}

const struct cpu_name *cpu_name_x86(const char *vendor, long family, long model, long stepping)
{
    static const struct cpu_name nocona = { "nocona", "NetBurst" };
    static const struct cpu_name dhyana = { "zen", "Dhyana" };
    if (strcmp(vendor, "GenuineIntel") == 0) {
        if (family == 15 && model >= 3 && model <= 6)
            return &nocona;
        return family == 6 && model > 0 && model <= 0xff ? name_intel(model, stepping) : NULL;
    }
    if (strcmp(vendor, "HygonGenuine") == 0)
        return family == 0x18 && model >= 0 && model <= 2 ? &dhyana : NULL;
    if (strcmp(vendor, "AuthenticAMD") == 0)
        for (size_t i = 0; i < COUNT_OF(amd_chips); i++)
            if (range_holds(&amd_chips[i], family, model))
                return &amd_chips[i].name;
    return NULL;
}

const struct cpu_name *cpu_name_arm(long implementer, long part, const struct cpu_name *other)
{
    for (size_t i = COUNT_OF(arm_chips); i-- > 0;)
        if (&arm_chips[i].name == other || range_holds(&arm_chips[i], implementer, part))
            return &arm_chips[i].name;
    return NULL;
}

int cpu_name_arm_grade(long implementer, long part)
{
    for (size_t i = COUNT_OF(arm_chips); i-- > 0;)
        if (range_holds(&arm_chips[i], implementer, part))
            return (int)i + 1;
    return 0;
}

const struct cpu_name *cpu_name_power(unsigned generation, bool little_endian)
{
    for (size_t i = 0; i < COUNT_OF(power_chips); i++)
        if (power_chips[i].generation == generation)
            return little_endian ? &power_chips[i].little_endian : &power_chips[i].big_endian;
    return NULL;
}

static bool is(const char *text, const char *expected)
{
    return text && strcmp(text, expected) == 0;
}

const struct cpu_name *cpu_name_riscv(const char *uarch, const char *vendor, const char *core)
{
    static const struct cpu_name generic = { "riscv64", "RISC-V" };
    for (size_t i = 0; i < COUNT_OF(riscv_chips); i++)
        if (is(uarch, riscv_chips[i].uarch) ||
            (is(vendor, riscv_chips[i].vendor) && is(core, riscv_chips[i].core)))
            return &riscv_chips[i].name;
    return &generic;
}

static bool is_filler(const char *word)
{
    static const char *const fillers[] = { "intel",     "genuine", "amd",  "cpu",
                                           "processor", "xeon",    "core", "*-core",
                                           "[0-9]*th",  "gen",     "0" };
    for (size_t i = 0; i < COUNT_OF(fillers); i++)
        if (fnmatch(fillers[i], word, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

char *cpu_name_shorten(const char *model)
{
    static const char *const marks[] = { "(R)", "(TM)" };
    static const char *const tails[] = { "@*", "with", "w/", NULL };
    AUTO_FREE char *words = alloc_string(model);
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        for (char *mark = words; (mark = strcasestr(mark, marks[i]));)
            memset(mark, ' ', strlen(marks[i]));

    struct buffer kept = { 0 };
    char *rest;
    for (char *word = strtok_r(words, " ", &rest); word && !text_matches(word, tails);
         word = strtok_r(NULL, " ", &rest)) {
        if (is_filler(word))
            continue;
        buffer_append(&kept, " ", "%s", word);
    }
    /* Clouds hide the model number: "Intel(R) Xeon(R) CPU @ 2.20GHz". */
    if (!kept.len)
        buffer_printf(&kept, "%s", strcasestr(model, "Xeon") ? "Xeon" : model);
    return buffer_take(&kept);
}
