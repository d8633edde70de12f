/* Nodes unlike others with their CPU: in their shape, or in their platform. */
#include "arch/outliers.h"

#include <string.h>

#include "arch/stages.h"
#include "util/alloc.h"

/* One way to be unlike. */
struct aspect {
    compared_key *key;
    /* Whether the two are known to differ. If so, say how in an empty text. */
    bool (*differs)(const struct compared_node *odd, const struct compared_node *usual,
                    struct buffer *text);
    const char *one, *many; /* the verb */
};

struct label key_shape(const struct compared_node *node)
{
    const struct profile *p = &node->profile;
    if (!p->cores)
        return (struct label){ 0 };
    return text_label("%u %u %u %u %u", p->packages, p->cores, p->smt, p->pus, p->numa);
}

static struct label read_dmi(const char *text)
{
    static const char *const placeholders[] = {
        "[Tt]o [Bb]e [Ff]illed*",
        "Default string",
        "System [Mm]anufacturer",
        "System Product Name",
        "Not Specified",
        "Not Applicable",
        "None",
        "N/A",
        "[Uu]nknown",
        "empty",
        NULL,
    };
    return text_label("%s", text && !text_matches(text, placeholders) ? text : "");
}

struct label key_vendor(const struct compared_node *node)
{
    return read_dmi(node->profile.vendor);
}

struct label key_product(const struct compared_node *node)
{
    return read_dmi(node->profile.platform);
}

static struct label key_platform(const struct compared_node *node)
{
    const struct label vendor = key_vendor(node), product = key_product(node);
    if (!vendor.text[0] || !product.text[0])
        return product;
    return text_label("%s %s", vendor.text, product.text);
}

static struct label key_model(const struct compared_node *node)
{
    const struct cpuinfo *cpu = node->profile.cpu;
    if (!cpu->model)
        return (struct label){ 0 };
    return text_label("%s %s", cpu->model, cpu->microarch ? cpu->microarch : "");
}

static bool count_differs(unsigned odd, unsigned usual, const char *noun, struct buffer *text)
{
    if (!odd || !usual || odd == usual)
        return false;
    buffer_append(text, ", ", "%s (not %u)", text_count(odd, noun).text, usual);
    return true;
}

static bool shape_differs(const struct compared_node *odd_node,
                          const struct compared_node *usual_node, struct buffer *text)
{
    const struct profile *odd = &odd_node->profile, *usual = &usual_node->profile;
    count_differs(odd->packages, usual->packages, "socket", text);
    const bool cores = count_differs(odd->cores, usual->cores, "core", text);
    const bool smt = odd->smt && usual->smt && odd->smt != usual->smt;
    if (smt) {
        buffer_separate(text, ", ");
        if (odd->smt == 1 || usual->smt == 1)
            buffer_printf(text, "SMT %s", odd->smt == 1 ? "off" : "on");
        else
            buffer_printf(text, "SMT%u (not SMT%u)", odd->smt, usual->smt);
    }
    if (smt || !cores)
        count_differs(odd->pus, usual->pus, "CPU", text);
    count_differs(odd->numa, usual->numa, "NUMA node", text);
    return text->len > 0;
}

static bool platform_differs(const struct compared_node *odd, const struct compared_node *usual,
                             struct buffer *text)
{
    const struct label vendor = key_vendor(odd), usual_vendor = key_vendor(usual);
    if (strcmp(key_product(odd).text, key_product(usual).text) == 0 &&
        (!vendor.text[0] || !usual_vendor.text[0] || strcmp(vendor.text, usual_vendor.text) == 0))
        return false;
    buffer_printf(text, "%s (not %s)", key_platform(odd).text, key_platform(usual).text);
    return true;
}

static const struct aspect topology = {
    .key = key_shape,
    .differs = shape_differs,
    .one = "has",
    .many = "have",
};

static const struct aspect platform = {
    .key = key_platform,
    .differs = platform_differs,
    .one = "is",
    .many = "are",
};

/* Mark and count the nodes of a set that are unlike its commonest, or all of them if no kind is the
 * commonest. Describe them too, unless `text` is NULL. */
static size_t mark_unlike(const struct compared_nodes *compared, struct index_list set,
                          const struct aspect *aspect, bool *marks, struct buffer *text)
{
    AUTO_CLEAR(grouping_clear) struct grouping kinds = compared_group(compared, set, aspect->key);
    size_t named = 0, marked = 0, unnamed = 0;
    for (size_t i = 1; i < kinds.count; i++) {
        const struct index_list kind = kinds.groups[i];
        struct buffer how = { 0 };
        if (!aspect->differs(compared_first(compared, kind),
                             compared_first(compared, kinds.groups[0]), &how))
            continue;
        for (size_t n = 0; n < kind.count; n++)
            marks[kind.items[n]] = true;
        marked += kind.count;
        if (!text || named == MAX_GROUPS_NAMED) {
            unnamed += kind.count;
        } else {
            buffer_separate(text, named++ ? "; " : " ");
            compared_print(compared, kind, aspect->one, aspect->many, text);
            buffer_printf(text, " %s", how.data);
        }
        buffer_clear(&how);
    }
    const bool is_tie = marked && kinds.groups[1].count == kinds.groups[0].count;
    for (size_t n = 0; is_tie && n < kinds.groups[0].count; n++)
        marks[kinds.groups[0].items[n]] = true;
    if (text && unnamed)
        buffer_printf(text, "; and %s", text_count(unnamed, "other node").text);
    if (text && marked) {
        buffer_printf(text, ", unlike ");
        compared_print(compared, kinds.groups[0], "", "", text);
    }
    return is_tie ? set.count : marked;
}

/* Compare the nodes of a set that have one CPU model. */
static void compare_models(const struct compared_nodes *compared, struct index_list set,
                           const struct aspect *aspect, bool *marks, struct buffer *text)
{
    AUTO_CLEAR(grouping_clear) struct grouping models = compared_group(compared, set, key_model);
    for (size_t i = 0; i < models.count; i++)
        if (mark_unlike(compared, models.groups[i], aspect, marks, text) && text)
            buffer_printf(text, " with the same CPU (%s).",
                          compared_first(compared, models.groups[i])->profile.cpu->short_model);
}

void outliers_by_topology(const struct comparison *comparison, bool *marks, struct buffer *text)
{
    compare_models(&comparison->compared, comparison->compared.nodes, &topology, marks, text);
}

/* Class by class, since only there is the same model surely binary compatible. */
void outliers_by_platform(const struct comparison *comparison, bool *marks, struct buffer *text)
{
    const struct compared_nodes *compared = &comparison->compared;
    for (size_t i = 0; i < comparison->class_count; i++)
        if (comparison->known[i])
            compare_models(compared, comparison_column(comparison, i), &platform, marks, text);
}

void outliers_find(struct comparison *comparison, const struct compared_nodes *compared)
{
    AUTO_FREE bool *other_topology = alloc_zeroed(compared->nodes.count, sizeof *other_topology);
    AUTO_FREE bool *outlier = alloc_zeroed(compared->nodes.count, sizeof *outlier);
    outliers_by_topology(comparison, other_topology, NULL);
    for (size_t i = 0; i < comparison->class_count; i++) {
        const struct index_list class = comparison_column(comparison, i);
        AUTO_CLEAR(buffer_clear) struct buffer line = { 0 };
        comparison->classes[i].outliers = mark_unlike(compared, class, &topology, outlier, &line);
        /* Another model may well have another shape. That is no finding, but worth a line. */
        bool in_finding = true;
        for (size_t n = 0; n < class.count; n++)
            if (outlier[class.items[n]] && !other_topology[class.items[n]])
                in_finding = false;
        if (!in_finding)
            comparison_advise(comparison, alloc_printf("Shape: %s.", line.data));
    }
}
