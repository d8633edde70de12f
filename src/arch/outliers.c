/* Nodes unlike others with their CPU: strays, topology-mismatch and platform-differs. */
#include "arch/outliers.h"

#include <stdlib.h>
#include <string.h>

#include "arch/stages.h"
#include "util/alloc.h"

/* One way to be unlike. */
struct aspect {
    const char *id;
    enum severity severity;
    compared_key *key;
    /* Whether the two are known to differ. If so, say how in an empty text. */
    bool (*differs)(const struct compared_node *odd, const struct compared_node *usual,
                    struct buffer *text);
    const char *one, *many; /* the verb */
    const char *ending, *fix;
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
    struct label both = text_label("%.30s %s", vendor.text, product.text);
    text_clean(both.text); /* a cut may fall within a character */
    return both;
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
    buffer_separate(text, ", ");
    buffer_printf(text, "%s (not %u)", text_count(odd, noun).text, usual);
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
        count_differs(odd->pus, usual->pus, "PU", text);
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
    .id = "topology-mismatch",
    .severity = SEVERITY_WARNING,
    .key = key_shape,
    .differs = shape_differs,
    .one = "has",
    .many = "have",
    .ending = "",
    .fix = "One rank count or binding will not suit both. Leave the odd nodes out, or ask the "
           "administrators to check their firmware settings (SMT, NUMA) and offline CPUs.",
};

static const struct aspect platform = {
    .id = "platform-differs",
    .severity = SEVERITY_INFO,
    .key = key_platform,
    .differs = platform_differs,
    .one = "is",
    .many = "are",
    .ending = " They are binary compatible.",
    .fix = "No need to rebuild. For timings that can be compared, keep to one platform.",
};

/* Mark, describe and count the nodes of a set that are unlike its commonest. */
static size_t mark_unlike(const struct compared_nodes *compared, struct subset set,
                          const struct aspect *aspect, bool *marks, struct buffer *text)
{
    struct grouping kinds = compared_group(compared, set, aspect->key);
    size_t named = 0, marked = 0, unnamed = 0;
    for (size_t i = 1; i < kinds.count; i++) {
        const struct subset kind = kinds.groups[i];
        struct buffer how = { 0 };
        if (!aspect->differs(compared_first(compared, kind),
                             compared_first(compared, kinds.groups[0]), &how))
            continue;
        for (size_t n = 0; n < kind.count; n++)
            marks[kind.members[n]] = true;
        marked += kind.count;
        if (named == MAX_GROUPS_NAMED) {
            unnamed += kind.count;
        } else {
            buffer_separate(text, named++ ? "; " : " ");
            compared_print(compared, kind, aspect->one, aspect->many, text);
            buffer_printf(text, " %s", how.data);
        }
        buffer_clear(&how);
    }
    if (unnamed)
        buffer_printf(text, "; and %s", text_count(unnamed, "other node").text);
    if (marked) {
        buffer_printf(text, ", unlike ");
        compared_print(compared, kinds.groups[0], "", "", text);
    }
    grouping_clear(&kinds);
    return marked;
}

/* Compare the nodes of a set that have one CPU model. */
static void compare_models(const struct compared_nodes *compared, struct subset set,
                           const struct aspect *aspect, bool *marks, struct buffer *text)
{
    struct grouping models = compared_group(compared, set, key_model);
    for (size_t i = 0; i < models.count; i++)
        if (mark_unlike(compared, models.groups[i], aspect, marks, text))
            buffer_printf(text, " with the same CPU (%s).",
                          compared_first(compared, models.groups[i])->profile.cpu->short_model);
    grouping_clear(&models);
}

static void report(struct comparison *comparison, const struct compared_nodes *compared,
                   const struct aspect *aspect, const bool *marks, struct buffer *text)
{
    if (!text->len)
        return;
    buffer_printf(text, "%s", aspect->ending);
    comparison_find(comparison, compared, aspect->id, aspect->severity, marks, buffer_take(text),
                    alloc_string(aspect->fix));
}

void outliers_find(struct comparison *comparison, const struct compared_nodes *compared)
{
    bool *other_topology = alloc_zeroed(compared->nodes.count, sizeof *other_topology);
    bool *outlier = alloc_zeroed(compared->nodes.count, sizeof *outlier);
    bool *other_platform = alloc_zeroed(compared->nodes.count, sizeof *other_platform);
    struct buffer text = { 0 };
    compare_models(compared, compared->nodes, &topology, other_topology, &text);
    report(comparison, compared, &topology, other_topology, &text);

    for (size_t i = 0; i < comparison->class_count; i++) {
        const struct subset class = comparison_column(comparison, compared, i);
        struct buffer line = { 0 };
        comparison->classes[i].outliers = mark_unlike(compared, class, &topology, outlier, &line);
        /* Another model may well have another shape. That is no finding, but worth a line. */
        bool in_finding = true;
        for (size_t n = 0; n < class.count; n++)
            in_finding &= !outlier[class.members[n]] || other_topology[class.members[n]];
        if (!in_finding)
            comparison_advise(comparison, alloc_printf("Shape: %s.", line.data));
        buffer_clear(&line);
        /* Class by class, since only there is the same model surely binary compatible. */
        if (comparison->known[i])
            compare_models(compared, class, &platform, other_platform, &text);
    }
    report(comparison, compared, &platform, other_platform, &text);
    free(other_topology);
    free(outlier);
    free(other_platform);
}
