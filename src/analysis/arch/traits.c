/* The rows of the table, and the nodes for which a class's cell does not hold. */
#include <stdlib.h>
#include <string.h>

#include "analysis/arch/stages.h"
#include "analysis/arch/strays.h"
#include "util/alloc.h"

/* Which members of a class get a line of advice when their value is not the commonest. */
enum mention {
    MENTION_NONE, /* they cannot differ, or a finding or another row names them */
    MENTION_ALL,
    MENTION_TWINS, /* those of the usual model and shape: in others a difference is no news */
};

struct trait {
    const char *section, *label;
    survey_key *key;
    enum mention mention;
};

static struct label plain(const char *text)
{
    struct label label = text_label("%s", text ? text : "");
    text_clean(label.text); /* a cut may fall within a character */
    return label;
}

static struct label number(unsigned value)
{
    return value ? text_label("%u", value) : plain(NULL);
}

static struct label key_machine(const struct subject *subject)
{
    return plain(subject->profile.cpu->machine);
}

static struct label key_cpu(const struct subject *subject)
{
    return plain(subject->profile.cpu->short_model);
}

static struct label key_family(const struct subject *subject)
{
    return plain(subject->profile.cpu->title);
}

static struct label key_level(const struct subject *subject)
{
    const char *level = subject->profile.cpu->level;
    if (level)
        return plain(strrchr(level, '-') + 1);
    return plain(subject->isa.family == ISA_UNKNOWN ? NULL : "none");
}

static struct label key_cores(const struct subject *subject)
{
    const unsigned packages = subject->profile.packages, cores = subject->profile.cores;
    if (!packages || !cores)
        return plain(NULL);
    return cores % packages ? text_label("%u in %u", cores, packages)
                            : text_label("%u x %u", packages, cores / packages);
}

static struct label key_smt(const struct subject *subject)
{
    return number(subject->profile.smt);
}

static struct label key_numa(const struct subject *subject)
{
    return number(subject->profile.numa);
}

static struct label key_memory(const struct subject *subject)
{
    return subject->profile.memory ? text_bytes(subject->profile.memory) : plain(NULL);
}

static struct label spell_cache(struct profile_cache cache)
{
    const double kib = (double)cache.bytes / 1024;
    if (!cache.bytes)
        return plain(NULL);
    const struct label size =
        kib < 1024 ? text_label("%.0fK", kib) : text_label("%.4gM", kib / 1024);
    return cache.cores ? text_label("%s / %u", size.text, cache.cores) : size;
}

static struct label key_l2(const struct subject *subject)
{
    return spell_cache(subject->profile.l2);
}

/* A kernel that shows no L2 either tells nothing about caches. */
static struct label key_l3(const struct subject *subject)
{
    const struct profile *profile = &subject->profile;
    return profile->l2.bytes && !profile->l3.bytes ? plain("none") : spell_cache(profile->l3);
}

static struct label key_kernel(const struct subject *subject)
{
    return plain(subject->profile.kernel);
}

/* "Rocky 8.9" of "Rocky Linux 8.9 (Green Obsidian)", so that the version is in a narrow cell. */
static struct label key_os(const struct subject *subject)
{
    static const char *const shorter[][2] = {
        { "Red Hat Enterprise Linux", "RHEL" },
        { "SUSE Linux Enterprise Server", "SLES" },
        { " GNU/Linux", "" },
        { " Linux", "" },
    };
    struct label os = plain(subject->profile.os);
    char *code_name = strstr(os.text, " (");
    if (code_name)
        *code_name = '\0';
    for (size_t i = 0; i < COUNT_OF(shorter); i++) {
        const char *at = strstr(os.text, shorter[i][0]);
        if (at)
            return text_label("%.*s%s%s", (int)(at - os.text), os.text, shorter[i][1],
                              at + strlen(shorter[i][0]));
    }
    return os;
}

static struct label key_glibc(const struct subject *subject)
{
    return plain(subject->profile.glibc);
}

static struct label key_rdma(const struct subject *subject)
{
    return plain(subject->profile.rdma);
}

static struct label key_mpi(const struct subject *subject)
{
    return plain(subject->profile.mpi);
}

static struct label key_twin(const struct subject *subject)
{
    return text_label("%s/%s", strays_shape(subject).text, key_cpu(subject).text);
}

static const struct trait hardware[] = {
    { "", "Machine", key_machine, MENTION_NONE },
    { "", "CPU", key_cpu, MENTION_ALL },
    { "", "Family", key_family, MENTION_NONE },
    { "Shape", "Sock x core", key_cores, MENTION_NONE },
    { "Shape", "PUs per core", key_smt, MENTION_NONE },
    { "Shape", "NUMA nodes", key_numa, MENTION_NONE },
    { "Shape", "Memory", key_memory, MENTION_ALL },
    { "Shape", "L2 / cores", key_l2, MENTION_TWINS },
    { "Shape", "L3 / cores", key_l3, MENTION_TWINS },
};

static const struct trait x86_level = { "ISA", "x86-64 level", key_level, MENTION_NONE };

static const struct trait systems[] = {
    { "System", "Vendor", strays_vendor, MENTION_NONE },
    { "System", "Platform", strays_product, MENTION_NONE },
    { "System", "Kernel", key_kernel, MENTION_ALL },
    { "System", "OS", key_os, MENTION_ALL },
    { "System", "glibc", key_glibc, MENTION_ALL },
    { "System", "RDMA driver", key_rdma, MENTION_ALL },
    { "System", "MPI library", key_mpi, MENTION_ALL },
};

static bool cells_differ(char *const *cells, size_t count)
{
    const char *seen = NULL;
    for (size_t i = 0; i < count; i++) {
        if (strcmp(cells[i], "?") == 0)
            continue;
        if (seen && strcmp(seen, cells[i]) != 0)
            return true;
        seen = cells[i];
    }
    return false;
}

/* "Kernel: n3 has 5.14; n[1-2,4] have 4.18." */
static void mention_values(struct comparison *comparison, const struct survey *survey,
                           const struct trait *trait, const struct grouping *values)
{
    if (values->count < 2)
        return;
    struct buffer line = { 0 };
    const size_t named = values->count < SURVEY_GROUPS_NAMED ? values->count : SURVEY_GROUPS_NAMED;
    buffer_printf(&line, "%s", trait->label);
    for (size_t i = 1; i <= named; i++) {
        const struct subset set = values->groups[i % named]; /* the odd ones first */
        buffer_printf(&line, "%s", i == 1 ? ": " : "; ");
        survey_say(survey, set, "has", "have", &line);
        buffer_printf(&line, " %s", trait->key(survey_first(survey, set)).text);
    }
    if (values->count > named)
        buffer_printf(&line, "; and %s", text_count(values->count - named, "other value").text);
    buffer_printf(&line, ".");
    comparison_advise(comparison, buffer_take(&line));
}

static void mention_twins(struct comparison *comparison, const struct survey *survey,
                          const struct trait *trait, struct subset class)
{
    struct grouping twins = survey_group(survey, class, key_twin);
    struct grouping values = survey_group(survey, twins.groups[0], trait->key);
    mention_values(comparison, survey, trait, &values);
    grouping_clear(&values);
    grouping_clear(&twins);
}

static void add_trait(struct comparison *comparison, const struct survey *survey,
                      const struct trait *trait)
{
    struct arch_row *row = comparison_add_row(comparison, trait->section, trait->label);
    for (size_t column = 0; column < comparison->columns; column++) {
        const struct subset set = comparison_column(comparison, survey, column);
        struct grouping values = survey_group(survey, set, trait->key);
        const struct label cell =
            values.count ? trait->key(survey_first(survey, values.groups[0])) : plain("?");
        row->cells[column] = alloc_string(plain(cell.text).text);
        if (trait->mention == MENTION_ALL)
            mention_values(comparison, survey, trait, &values);
        else if (trait->mention == MENTION_TWINS && values.count > 1)
            mention_twins(comparison, survey, trait, set);
        grouping_clear(&values);
    }
    row->differs = cells_differ(row->cells, comparison->columns);
}

void traits_tabulate(struct comparison *comparison, const struct survey *survey)
{
    bool present[ISA_FAMILY_COUNT] = { false };
    for (size_t i = 0; i < survey->nodes.count + survey->front.count; i++)
        present[survey->subjects[i].isa.family] = true;

    for (size_t i = 0; i < COUNT_OF(hardware); i++)
        add_trait(comparison, survey, &hardware[i]);
    if (present[ISA_X86])
        add_trait(comparison, survey, &x86_level);
    for (enum isa_family family = ISA_X86; family < ISA_FAMILY_COUNT; family++)
        if (present[family])
            feature_rows_add(comparison, survey, family);
    for (size_t i = 0; i < COUNT_OF(systems); i++)
        add_trait(comparison, survey, &systems[i]);
}
