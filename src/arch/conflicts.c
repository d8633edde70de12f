/* Nodes on which code that was built on another may not run. */
#include "arch/conflicts.h"

#include <assert.h>
#include <inttypes.h>

#include "arch/march.h"
#include "util/alloc.h"

static struct label key_emitted(const struct compared_node *node)
{
    const struct isa *isa = &node->isa;
    return text_label("%d %" PRIx64 " %s", isa->family, isa->emitted, key_machine(node).text);
}

static struct label key_title(const struct compared_node *node)
{
    const struct cpuinfo *cpu = node->profile.cpu;
    const char *title = cpu->title ? cpu->title : cpu->short_model;
    return text_label("%s", title ? title : "");
}

/* "n[1-4] (Haswell, Broadwell)" */
static void print_nodes(const struct compared_nodes *compared, struct index_list set,
                        struct buffer *text)
{
    AUTO_CLEAR(grouping_clear) struct grouping titles = compared_group(compared, set, key_title);
    compared_print(compared, set, "", "", text);
    for (size_t i = 0; i < titles.count && i < MAX_GROUPS_NAMED; i++)
        buffer_printf(text, "%s%s", i ? ", " : " (",
                      key_title(compared_first(compared, titles.groups[i])).text);
    if (titles.count)
        buffer_printf(text, "%s)", titles.count > MAX_GROUPS_NAMED ? ", others" : "");
}

static void print_features(const char *verb, enum isa_family family, uint64_t features,
                           struct buffer *text)
{
    AUTO_FREE char *flags = isa_flags_text(family, features);
    buffer_printf(text, " %s %s", verb, flags);
}

static void print_difference(const struct compared_nodes *compared, struct index_list set,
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

char *conflicts_fix_text(const struct compared_nodes *compared, enum conflict_kind kind)
{
    const struct compared_node *builder =
        kind == CONFLICT_WITH_FRONT_END ? compared->front_end : NULL;
    const struct isa common = compared_isa(compared, compared->nodes);
    const struct label option = march_advise(common);
    const char *const select = "'ranktop arch --hostfile-out FILE' writes. 'ranktop arch PROGRAM' "
                               "tells whether a program is affected";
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
static const struct index_list *find_majority(const struct compared_nodes *compared,
                                              const struct grouping *kinds)
{
    AUTO_CLEAR(grouping_clear)
    struct grouping machines = compared_group(compared, compared->nodes, key_machine);
    const struct index_list *best = NULL;
    int most = -1;
    for (size_t i = 0; machines.count && i < kinds->count; i++) {
        const struct index_list *kind = &kinds->groups[i];
        const struct isa isa = compared_first(compared, *kind)->isa;
        if (!isa.machine || isa_is_foreign(isa, compared_first(compared, machines.groups[0])->isa))
            continue;
        const int features = isa.family == ISA_UNKNOWN ? -1 : __builtin_popcountll(isa.emitted);
        if (!best || (features > most && (most < 0 || kind->count == best->count))) {
            best = kind;
            most = features;
        }
    }
    return best;
}

/* The nodes by kind, and the one that they are held against: NULL if there is none. */
struct conflict_search {
    struct grouping kinds;
    const struct index_list *reference;
    bool both_ways;
};

static struct conflict_search search_begin(const struct compared_nodes *compared,
                                           enum conflict_kind kind)
{
    struct conflict_search search = { .kinds =
                                          compared_group(compared, compared->nodes, key_emitted),
                                      .both_ways = kind == CONFLICT_WITH_MAJORITY };
    if (kind == CONFLICT_WITH_MAJORITY)
        search.reference = find_majority(compared, &search.kinds);
    else if (compared->front_end)
        search.reference = &compared->front;
    return search;
}

static bool conflicts(const struct compared_nodes *compared, const struct conflict_search *search,
                      struct index_list kind)
{
    const struct isa reference = compared_first(compared, *search->reference)->isa;
    const struct isa isa = compared_first(compared, kind)->isa;
    return isa_fails_on(reference, isa) || (search->both_ways && isa_fails_on(isa, reference));
}

void conflicts_mark(const struct compared_nodes *compared, enum conflict_kind kind, bool *marks)
{
    struct conflict_search search = search_begin(compared, kind);
    for (size_t i = 0; search.reference && i < search.kinds.count; i++) {
        const struct index_list group = search.kinds.groups[i];
        if (!conflicts(compared, &search, group))
            continue;
        for (size_t n = 0; n < group.count; n++)
            marks[group.items[n]] = true;
    }
    grouping_clear(&search.kinds);
}

static void print_reference(const struct compared_nodes *compared,
                            const struct conflict_search *search, struct buffer *text)
{
    if (search->both_ways) {
        buffer_printf(text,
                      "The nodes have %zu instruction sets, so code built for one may not run on "
                      "another. Compared with ",
                      search->kinds.count);
        print_nodes(compared, *search->reference, text);
        buffer_printf(text, ": ");
        return;
    }
    const struct label title = key_title(compared->front_end);
    buffer_printf(text, "Code built with %s=native on the front end",
                  isa_option(compared->front_end->isa));
    if (title.text[0])
        buffer_printf(text, " (%s)", title.text);
    buffer_printf(text, " may not run: ");
}

char *conflicts_text(const struct compared_nodes *compared, enum conflict_kind kind)
{
    struct conflict_search search = search_begin(compared, kind);
    assert(search.reference);
    const struct isa reference = compared_first(compared, *search.reference)->isa;
    struct buffer text = { 0 };
    size_t named = 0, unnamed = 0;
    print_reference(compared, &search, &text);
    for (size_t i = 0; i < search.kinds.count; i++) {
        const struct index_list group = search.kinds.groups[i];
        if (!conflicts(compared, &search, group))
            continue;
        if (named == MAX_GROUPS_NAMED) {
            unnamed += group.count;
            continue;
        }
        buffer_printf(&text, "%s", named++ ? "; " : "");
        print_difference(compared, group, reference, search.both_ways, &text);
    }
    if (unnamed)
        buffer_printf(&text, "; and %s", text_count(unnamed, "other node").text);
    buffer_printf(&text, ".");
    grouping_clear(&search.kinds);
    return buffer_take(&text);
}
