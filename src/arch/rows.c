/* The rows of the table, and the nodes for which a class's cell does not hold. */
#include <string.h>

#include "arch/outliers.h"
#include "arch/stages.h"
#include "util/alloc.h"

/* Which members of a class get a line of advice when their value is not the commonest. */
enum mention {
    MENTION_NONE, /* the nodes cannot differ, or a finding or another row names them */
    MENTION_ALL,
    MENTION_SAME_MODEL, /* nodes of the usual model and shape: in others a difference is expected */
};

struct row_spec {
    const char *section, *label;
    compared_key *key;
    enum mention mention;
};

static struct label plain(const char *text)
{
    return text_label("%s", text ? text : "");
}

static struct label number(unsigned value)
{
    return value ? text_label("%u", value) : plain(NULL);
}

static struct label key_cpu(const struct compared_node *node)
{
    return plain(node->profile.cpu->short_model);
}

static struct label key_family(const struct compared_node *node)
{
    return plain(node->profile.cpu->title);
}

static struct label key_isa_version(const struct compared_node *node)
{
    const char *isa_version = node->profile.cpu->isa_version;
    if (isa_version)
        return plain(strrchr(isa_version, '-') + 1);
    return plain(node->isa.family == ISA_UNKNOWN ? NULL : "none");
}

static struct label key_cores(const struct compared_node *node)
{
    const unsigned packages = node->profile.packages, cores = node->profile.cores;
    if (!packages || !cores)
        return plain(NULL);
    return cores % packages ? text_label("%u in %u", cores, packages)
                            : text_label("%u x %u", packages, cores / packages);
}

static struct label key_smt(const struct compared_node *node)
{
    return number(node->profile.smt);
}

static struct label key_numa(const struct compared_node *node)
{
    return number(node->profile.numa);
}

static struct label key_memory(const struct compared_node *node)
{
    return node->profile.memory ? text_bytes(node->profile.memory) : plain(NULL);
}

static struct label cache_text(struct profile_cache cache)
{
    if (!cache.bytes)
        return plain(NULL);
    const struct label size = text_cache_size(cache.bytes);
    return cache.cores ? text_label("%s / %u", size.text, cache.cores) : size;
}

static struct label key_l2(const struct compared_node *node)
{
    return cache_text(node->profile.l2);
}

/* A kernel that shows no L2 either tells nothing about caches. */
static struct label key_l3(const struct compared_node *node)
{
    const struct profile *profile = &node->profile;
    return profile->l2.bytes && !profile->l3.bytes ? plain("none") : cache_text(profile->l3);
}

static struct label key_kernel(const struct compared_node *node)
{
    return plain(node->profile.kernel);
}

/* "Rocky 8.9" of "Rocky Linux 8.9 (Green Obsidian)", so that the version is in a narrow cell. */
static struct label key_os(const struct compared_node *node)
{
    static const char *const shorter[][2] = {
        { "Red Hat Enterprise Linux", "RHEL" },
        { "SUSE Linux Enterprise Server", "SLES" },
        { " GNU/Linux", "" },
        { " Linux", "" },
    };
    struct label os = plain(node->profile.os);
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

static struct label key_glibc(const struct compared_node *node)
{
    return plain(node->profile.glibc);
}

static struct label key_rdma(const struct compared_node *node)
{
    return plain(node->profile.rdma);
}

static struct label key_mpi(const struct compared_node *node)
{
    return plain(node->profile.mpi);
}

static struct label key_gpus(const struct compared_node *node)
{
    return node->profile.gpus;
}

static struct label key_nics(const struct compared_node *node)
{
    return node->profile.nics;
}

static struct label key_same_model(const struct compared_node *node)
{
    return text_label("%s/%s", key_shape(node).text, key_cpu(node).text);
}

static const struct row_spec hardware[] = {
    { "", "Machine", key_machine, MENTION_NONE },
    { "", "CPU", key_cpu, MENTION_ALL },
    { "", "Family", key_family, MENTION_NONE },
    { "Shape", "Cores", key_cores, MENTION_NONE },
    { "Shape", "CPUs per core", key_smt, MENTION_NONE },
    { "Shape", "NUMA nodes", key_numa, MENTION_NONE },
    { "Shape", "Memory", key_memory, MENTION_ALL },
    { "Shape", "L2 / cores", key_l2, MENTION_SAME_MODEL },
    { "Shape", "L3 / cores", key_l3, MENTION_SAME_MODEL },
};

/* Each is there only if some node has such a device. */
static const struct row_spec gpus_row = { "Shape", "GPUs", key_gpus, MENTION_ALL };
static const struct row_spec nics_row = { "Shape", "Fabric cards", key_nics, MENTION_ALL };

static const struct row_spec isa_version_row = { "ISA", "x86-64 level", key_isa_version,
                                                 MENTION_NONE };

static const struct row_spec systems[] = {
    { "System", "Vendor", key_vendor, MENTION_NONE },
    { "System", "Platform", key_product, MENTION_NONE },
    { "System", "Kernel", key_kernel, MENTION_ALL },
    { "System", "OS", key_os, MENTION_ALL },
    { "System", "glibc", key_glibc, MENTION_ALL },
    { "System", "RDMA driver", key_rdma, MENTION_ALL },
    { "System", "MPI library", key_mpi, MENTION_ALL },
};

/* "Kernel: n3 has 5.14; n[1-2,4] have 4.18." */
static void mention_values(struct comparison *comparison, const struct compared_nodes *compared,
                           const struct row_spec *spec, const struct grouping *values)
{
    if (values->count < 2)
        return;
    struct buffer line = { 0 };
    const size_t named = values->count < MAX_GROUPS_NAMED ? values->count : MAX_GROUPS_NAMED;
    buffer_printf(&line, "%s", spec->label);
    for (size_t i = 1; i <= named; i++) {
        const struct index_list set = values->groups[i % named]; /* the odd ones first */
        buffer_printf(&line, "%s", i == 1 ? ": " : "; ");
        compared_print(compared, set, "has", "have", &line);
        buffer_printf(&line, " %s", spec->key(compared_first(compared, set)).text);
    }
    if (values->count > named)
        buffer_printf(&line, "; and %s", text_count(values->count - named, "other value").text);
    buffer_printf(&line, ".");
    comparison_advise(comparison, buffer_take(&line));
}

static void mention_same_model(struct comparison *comparison, const struct compared_nodes *compared,
                               const struct row_spec *spec, struct index_list class)
{
    AUTO_CLEAR(grouping_clear)
    struct grouping same_model = compared_group(compared, class, key_same_model);
    AUTO_CLEAR(grouping_clear)
    struct grouping values = compared_group(compared, same_model.groups[0], spec->key);
    mention_values(comparison, compared, spec, &values);
}

static void add_row(struct comparison *comparison, const struct compared_nodes *compared,
                    const struct row_spec *spec)
{
    struct arch_row *row = comparison_add_row(comparison, spec->section, spec->label);
    const char *known = NULL;
    for (size_t column = 0; column < comparison->columns; column++) {
        const struct index_list set = comparison_column(comparison, column);
        AUTO_CLEAR(grouping_clear)
        struct grouping values = compared_group(compared, set, spec->key);
        struct arch_cell *cell = &row->cells[column];
        *cell = values.count
                    ? (struct arch_cell){ CELL_VALUE,
                                          spec->key(compared_first(compared, values.groups[0])) }
                    : (struct arch_cell){ CELL_UNKNOWN, { "?" } };
        if (values.count && known && strcmp(known, cell->text.text) != 0)
            row->differs = true;
        known = values.count ? cell->text.text : known;
        if (spec->mention == MENTION_ALL)
            mention_values(comparison, compared, spec, &values);
        else if (spec->mention == MENTION_SAME_MODEL && values.count > 1)
            mention_same_model(comparison, compared, spec, set);
    }
}

void rows_add(struct comparison *comparison, const struct compared_nodes *compared)
{
    bool present[ISA_FAMILY_COUNT] = { false };
    for (size_t i = 0; i < compared->nodes.count + compared->front.count; i++)
        present[compared->all[i].isa.family] = true;

    for (size_t i = 0; i < COUNT_OF(hardware); i++)
        add_row(comparison, compared, &hardware[i]);
    size_t gpus = 0, nics = 0;
    for (size_t i = 0; i < compared->nodes.count; i++) {
        gpus += compared->all[i].profile.gpu_count;
        nics += compared->all[i].profile.nic_count;
    }
    if (gpus)
        add_row(comparison, compared, &gpus_row);
    if (nics)
        add_row(comparison, compared, &nics_row);
    if (present[ISA_X86])
        add_row(comparison, compared, &isa_version_row);
    for (enum isa_family family = ISA_X86; family < ISA_FAMILY_COUNT; family++)
        if (present[family])
            feature_rows_add(comparison, compared, family);
    for (size_t i = 0; i < COUNT_OF(systems); i++)
        add_row(comparison, compared, &systems[i]);
}
