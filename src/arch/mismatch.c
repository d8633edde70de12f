/* The findings about instruction sets: isa-mismatch and front-end-newer. */
#include <inttypes.h>
#include <stdlib.h>

#include "arch/march.h"
#include "arch/stages.h"
#include "util/alloc.h"

static struct label key_machine(const struct compared_node *node)
{
    return text_label("%s", node->isa.machine ? node->isa.machine : "");
}

static struct label key_emitted(const struct compared_node *node)
{
    const struct isa *isa = &node->isa;
    return text_label("%d %" PRIx64 " %s", isa->family, isa->emitted, key_machine(node).text);
}

static struct label key_title(const struct compared_node *node)
{
    const struct cpuinfo *cpu = node->profile.cpu;
    return text_label("%s", cpu->title ? cpu->title : cpu->short_model ? cpu->short_model : "");
}

/* "n[1-4] (Haswell, Broadwell)" */
static void print_nodes(const struct compared_nodes *compared, struct subset set,
                        struct buffer *text)
{
    struct grouping titles = compared_group(compared, set, key_title);
    compared_print(compared, set, "", "", text);
    for (size_t i = 0; i < titles.count && i < MAX_GROUPS_NAMED; i++)
        buffer_printf(text, "%s%s", i ? ", " : " (",
                      key_title(compared_first(compared, titles.groups[i])).text);
    if (titles.count)
        buffer_printf(text, "%s)", titles.count > MAX_GROUPS_NAMED ? ", others" : "");
    grouping_clear(&titles);
}

static void print_features(const char *verb, enum isa_family family, uint64_t features,
                           struct buffer *text)
{
    char *flags = isa_flags_text(family, features);
    buffer_printf(text, " %s %s", verb, flags);
    free(flags);
}

static void print_difference(const struct compared_nodes *compared, struct subset set,
                             struct isa reference, bool with_extras, struct buffer *text)
{
    const struct isa isa = compared_first(compared, set)->isa;
    const uint64_t lacks = reference.emitted & ~isa.emitted;
    const uint64_t extras = with_extras ? isa.emitted & ~reference.emitted : 0;
    const bool one = set.count == 1;
    print_nodes(compared, set, text);
    if (isa_is_foreign(reference, isa)) {
        buffer_printf(text, " %s %s, not %s", one ? "is" : "are", isa.machine, reference.machine);
        return;
    }
    if (lacks)
        print_features(one ? "lacks" : "lack", isa.family, lacks, text);
    if (lacks && extras)
        buffer_printf(text, " but");
    if (extras)
        print_features(one ? "adds" : "add", isa.family, extras, text);
}

/* Mark and describe the kinds of node on which the reference's code fails or, with `both_ways`,
 * whose code fails on the reference. False if there are none. */
static bool print_conflicts(const struct compared_nodes *compared, const struct grouping *kinds,
                            struct isa reference, bool both_ways, bool *marks, struct buffer *text)
{
    size_t named = 0, unnamed = 0;
    for (size_t i = 0; i < kinds->count; i++) {
        const struct subset kind = kinds->groups[i];
        const struct isa isa = compared_first(compared, kind)->isa;
        if (!isa_fails_on(reference, isa) && !(both_ways && isa_fails_on(isa, reference)))
            continue;
        for (size_t n = 0; n < kind.count; n++)
            marks[kind.members[n]] = true;
        if (named == MAX_GROUPS_NAMED) {
            unnamed += kind.count;
            continue;
        }
        buffer_printf(text, "%s", named++ ? "; " : "");
        print_difference(compared, kind, reference, both_ways, text);
    }
    if (unnamed)
        buffer_printf(text, "; and %s", text_count(unnamed, "other node").text);
    buffer_printf(text, ".");
    return named > 0;
}

/* How to build for all nodes. `builder` is where that would be done, or NULL. */
static char *fix_text(const struct compared_nodes *compared, const struct compared_node *builder)
{
    const struct isa common = compared_isa(compared, compared->nodes);
    const struct label option = march_advise(common);
    const char *const select = "`ranktop arch --hostfile-out FILE` writes";
    if (builder && isa_is_foreign(builder->isa, common))
        return alloc_printf("Build on one of the nodes, or cross-compile for %s.", common.machine);
    if (option.text[0])
        return alloc_printf("Build with %s, which runs on every node, or keep to the compatible "
                            "hosts that %s.",
                            option.text, select);
    return alloc_printf(
        "Build once for each kind of node, or keep to the compatible hosts that %s.", select);
}

/* The largest kind of the commonest machine type. Of equals it is the one with most features, so
 * that the nodes on which a program dies are the odd ones. NULL if no machine type is known. */
static const struct subset *find_majority(const struct compared_nodes *compared,
                                          const struct grouping *kinds)
{
    struct grouping machines = compared_group(compared, compared->nodes, key_machine);
    const struct subset *best = NULL;
    int most = -1;
    for (size_t i = 0; machines.count && i < kinds->count; i++) {
        const struct subset *kind = &kinds->groups[i];
        const struct isa isa = compared_first(compared, *kind)->isa;
        if (!isa.machine || isa_is_foreign(isa, compared_first(compared, machines.groups[0])->isa))
            continue;
        const int features = isa.family == ISA_UNKNOWN ? -1 : __builtin_popcountll(isa.emitted);
        if (!best || (features > most && (most < 0 || kind->count == best->count))) {
            best = kind;
            most = features;
        }
    }
    grouping_clear(&machines);
    return best;
}

static void find_odd_nodes(struct comparison *comparison, const struct compared_nodes *compared,
                           const struct grouping *kinds)
{
    const struct subset *majority = find_majority(compared, kinds);
    if (!majority)
        return;
    struct buffer text = { 0 };
    buffer_printf(&text, "Code built for one node may not run on another. Compared with ");
    print_nodes(compared, *majority, &text);
    buffer_printf(&text, ": ");
    if (print_conflicts(compared, kinds, compared_first(compared, *majority)->isa, true,
                        comparison->odd, &text))
        comparison_find(comparison, compared, "isa-mismatch", SEVERITY_WARNING, comparison->odd,
                        buffer_take(&text), fix_text(compared, NULL));
    buffer_clear(&text);
}

static void find_older_nodes(struct comparison *comparison, const struct compared_nodes *compared,
                             const struct grouping *kinds, enum severity severity)
{
    const struct compared_node *front_end = compared->front_end;
    const struct label title = key_title(front_end);
    bool *marks = alloc_zeroed(compared->nodes.count, sizeof *marks);
    struct buffer text = { 0 };
    buffer_printf(&text, "Code built with %s=native on the front end", isa_option(front_end->isa));
    if (title.text[0])
        buffer_printf(&text, " (%s)", title.text);
    buffer_printf(&text, " may not run: ");
    if (print_conflicts(compared, kinds, front_end->isa, false, marks, &text))
        comparison_find(comparison, compared, "front-end-newer", severity, marks,
                        buffer_take(&text), fix_text(compared, front_end));
    buffer_clear(&text);
    free(marks);
}

void mismatch_find(struct comparison *comparison, const struct compared_nodes *compared,
                   enum severity front_end_newer)
{
    struct grouping kinds = compared_group(compared, compared->nodes, key_emitted);
    find_odd_nodes(comparison, compared, &kinds);
    if (compared->front_end)
        find_older_nodes(comparison, compared, &kinds, front_end_newer);
    grouping_clear(&kinds);
}
