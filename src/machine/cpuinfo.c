/* What a node's /proc/cpuinfo says about its CPU. */
#include "machine/cpuinfo.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "machine/cpu_names.h"
#include "protocol/constants.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/text.h"

/* Real CPUs have a few hundred flags, and names of 48 characters. */
enum { MAX_FLAGS_LINE = 16384, MAX_NAME = 64 };

enum field {
    VENDOR,
    FAMILY,
    MODEL,
    STEPPING,
    MODEL_NAME,
    IMPLEMENTER,
    PART,
    POWER_CPU,
    RISCV_ISA,
    RISCV_UARCH,
    RISCV_VENDOR,
    RISCV_CORE,
    FIELD_COUNT
};

static const char *const field_keys[FIELD_COUNT] = {
    [VENDOR] = "vendor_id",  [FAMILY] = "cpu family",      [MODEL] = "model",
    [STEPPING] = "stepping", [MODEL_NAME] = "model name",  [IMPLEMENTER] = "CPU implementer",
    [PART] = "CPU part",     [POWER_CPU] = "cpu",          [RISCV_ISA] = "isa",
    [RISCV_UARCH] = "uarch", [RISCV_VENDOR] = "mvendorid", [RISCV_CORE] = "marchid",
};

struct cpuinfo_parser {
    struct cpuinfo *info;
    const char *first[FIELD_COUNT]; /* the first value of each field */
    const char *last_flags;         /* the flags line of the PU before */
    long pu, implementer;           /* of the block being read, or -1 */
    const struct cpu_name *biggest_core;
};

static bool words_have(char *const *words, size_t count, const char *word)
{
    return count && bsearch(&word, words, count, sizeof *words, text_compare);
}

/* Cut a text into its words, sorted. The caller frees the array. */
static char **split_words(char *text, size_t *count)
{
    char **words = NULL, *rest;
    *count = 0;
    for (char *word = strtok_r(text, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest))
        *ARRAY_PUSH(words, *count) = text_clean(word);
    if (words)
        qsort(words, *count, sizeof *words, text_compare);
    return words;
}

/* "rv64imac_zba" gives "i m a c zba". */
static char *spell_out_riscv(const char *isa)
{
    struct buffer words = { 0 };
    const char *at = isa + strspn(isa, "rv");
    for (at += strspn(at, "0123456789"); *at && !strchr("_sxz", *at); at++)
        buffer_printf(&words, "%c ", *at);
    for (; *at; at++)
        buffer_add(&words, *at == '_' ? " " : at, 1);
    return buffer_take(&words);
}

/* Keep the flags that this PU has too. */
static void read_flags(struct cpuinfo_parser *parser, const char *line, bool is_riscv)
{
    struct cpuinfo *info = parser->info;
    const char *before = parser->last_flags;
    if (before && (!info->flag_count || strcmp(before, line) == 0))
        return;
    parser->last_flags = line;
    if (strlen(line) > MAX_FLAGS_LINE)
        line = "";

    AUTO_FREE char *text = is_riscv ? spell_out_riscv(line) : alloc_string(line);
    size_t count, kept = 0;
    AUTO_FREE char **words = split_words(text, &count);
    if (before) {
        for (size_t i = 0; i < info->flag_count; i++) {
            if (words_have(words, count, info->flags[i]))
                info->flags[kept++] = info->flags[i];
            else
                free(info->flags[i]);
        }
        info->flag_count = kept;
    } else {
        for (size_t i = 0; i < count; i++)
            if (i == 0 || strcmp(words[i - 1], words[i]) != 0)
                *ARRAY_PUSH(info->flags, info->flag_count) = alloc_string(words[i]);
    }
}

static long read_decimal(const char *text, long max)
{
    long value;
    return text && text_to_long(text, 0, max, &value) ? value : -1;
}

static long read_hex(const char *text)
{
    char *end;
    const unsigned long value = strtoul(text, &end, 16);
    return *end || value > 0xfff ? -1 : (long)value;
}

static void read_part(struct cpuinfo_parser *parser, long part)
{
    struct cpuinfo *info = parser->info;
    parser->biggest_core = cpu_name_arm(parser->implementer, part, parser->biggest_core);
    if (parser->pu < 0)
        return;
    while (info->part_count <= (size_t)parser->pu)
        *ARRAY_PUSH(info->parts, info->part_count) = -1;
    info->parts[parser->pu] = (int)part;
    info->implementer = parser->implementer;
}

static char *trim(char *text)
{
    size_t len = strlen(text);
    while (len && isspace((unsigned char)text[len - 1]))
        text[--len] = '\0';
    return text + strspn(text, " \t");
}

static void read_line(struct cpuinfo_parser *parser, char *line)
{
    char *colon = strchr(line, ':');
    if (!colon)
        return;
    *colon = '\0';
    const char *key = trim(line), *value = trim(colon + 1);
    if (!*value)
        return;

    if (strcmp(key, "processor") == 0)
        parser->pu = read_decimal(value, MAX_PUS - 1);
    else if (strcmp(key, "flags") == 0 || strcasecmp(key, "features") == 0)
        read_flags(parser, value, false);
    else if (strcmp(key, field_keys[RISCV_ISA]) == 0)
        read_flags(parser, value, true);
    else if (strcmp(key, field_keys[IMPLEMENTER]) == 0)
        parser->implementer = read_hex(value);
    else if (strcmp(key, field_keys[PART]) == 0)
        read_part(parser, read_hex(value));
    for (size_t i = 0; i < FIELD_COUNT; i++)
        if (!parser->first[i] && strcmp(key, field_keys[i]) == 0)
            parser->first[i] = value;
}

static char *copy_name(const char *text)
{
    return text && *text ? text_clean(alloc_check(strndup(text, MAX_NAME))) : NULL;
}

/* The line is "POWER9 (architected), altivec supported". It names the generation that the machine
 * is set to run as. */
static const struct cpu_name *name_power(struct cpuinfo *info, const char *line)
{
    info->model = copy_name(line);
    info->model[strcspn(info->model, " ,")] = '\0';
    const unsigned long generation = strtoul(line + strlen("POWER"), NULL, 10);
    info->power = generation < 100 ? (unsigned)generation : 0;
    if (strstr(line, "altivec") && !info->flags)
        *ARRAY_PUSH(info->flags, info->flag_count) = alloc_string("altivec");
    return cpu_name_power(info->power, info->machine && strcmp(info->machine, "ppc64le") == 0);
}

/* Set the model, and name the CPU. The fields that are there tell the kind of machine. */
static const struct cpu_name *name_chip(const struct cpuinfo_parser *parser)
{
    struct cpuinfo *info = parser->info;
    const char *const *first = parser->first;
    if (first[IMPLEMENTER] && first[PART]) {
        /* Arm kernels give no model name, or the same one for every CPU. */
        const struct cpu_name *name = parser->biggest_core;
        const struct label numbers = text_label("%s:%s", first[IMPLEMENTER], first[PART]);
        info->model = copy_name(name ? name->title : numbers.text);
        return name;
    }
    if (first[POWER_CPU] && strncasecmp(first[POWER_CPU], "POWER", strlen("POWER")) == 0)
        return name_power(info, first[POWER_CPU]);

    info->model = copy_name(first[MODEL_NAME]);
    if (first[RISCV_ISA] && text_starts(first[RISCV_ISA], "rv64")) {
        if (!info->model)
            info->model = copy_name(first[RISCV_UARCH] ? first[RISCV_UARCH] : first[RISCV_ISA]);
        return cpu_name_riscv(first[RISCV_UARCH], first[RISCV_VENDOR], first[RISCV_CORE]);
    }
    info->vendor = copy_name(first[VENDOR]);
    if (!info->vendor)
        return NULL;
    return cpu_name_x86(info->vendor, read_decimal(first[FAMILY], 0xfff),
                        read_decimal(first[MODEL], 0xff), read_decimal(first[STEPPING], 0xff));
}

/* The versions of the x86-64 psABI. Linux calls SSE3 pni and LZCNT abm, and lists avx only when the
 * system has switched XSAVE on. */
static const struct {
    const char *name;
    const char *flags[9];
} isa_versions[MAX_ISA_VERSION] = {
    { "x86-64-v1", { "sse2" } },
    { "x86-64-v2", { "cx16", "lahf_lm", "popcnt", "pni", "ssse3", "sse4_1", "sse4_2" } },
    { "x86-64-v3", { "avx", "avx2", "bmi1", "bmi2", "f16c", "fma", "abm", "movbe" } },
    { "x86-64-v4", { "avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl" } },
};

const char *const *isa_version_flags(int version)
{
    return isa_versions[version - 1].flags;
}

static const char *find_isa_version(const struct cpuinfo *info)
{
    const char *name = NULL;
    if (!info->machine || strcmp(info->machine, "x86_64") != 0)
        return NULL;
    for (size_t i = 0; i < MAX_ISA_VERSION; i++) {
        for (const char *const *flag = isa_versions[i].flags; *flag; flag++)
            if (!cpuinfo_has(info, *flag))
                return name;
        name = isa_versions[i].name;
    }
    return name;
}

struct cpuinfo *cpuinfo_parse(const char *machine, const char *text, size_t len)
{
    struct cpuinfo *info = alloc_zeroed(1, sizeof *info);
    info->machine = copy_name(machine);

    char *lines = alloc_zeroed(len + 1, 1), *rest;
    for (size_t i = 0; i < len; i++)
        lines[i] = text[i] ? text[i] : '?';
    struct cpuinfo_parser parser = { .info = info, .pu = -1, .implementer = -1 };
    for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        read_line(&parser, line);

    const struct cpu_name *name = name_chip(&parser);
    if (name) {
        info->microarch = name->microarch;
        info->title = name->title;
    }
    if (info->model)
        info->short_model = cpu_name_shorten(info->model);
    info->isa_version = find_isa_version(info);
    free(lines);
    return info;
}

void cpuinfo_destroy(struct cpuinfo *info)
{
    if (!info)
        return;
    for (size_t i = 0; i < info->flag_count; i++)
        free(info->flags[i]);
    free(info->flags);
    free(info->parts);
    free(info->vendor);
    free(info->short_model);
    free(info->model);
    free(info->machine);
    free(info);
}

bool cpuinfo_has(const struct cpuinfo *info, const char *flag)
{
    return words_have(info->flags, info->flag_count, flag);
}

int cpuinfo_part(const struct cpuinfo *info, unsigned pu)
{
    return pu < info->part_count ? info->parts[pu] : -1;
}

/* Designs that the table lacks are taken to be newer, and so bigger, with their part numbers. */
int cpuinfo_core_grade(const struct cpuinfo *info, unsigned pu)
{
    enum { FIRST_UNLISTED = 1024 };
    const int part = cpuinfo_part(info, pu);
    if (part < 0)
        return -1;
    const int grade = cpu_name_arm_grade(info->implementer, part);
    return grade ? grade : FIRST_UNLISTED + part;
}
