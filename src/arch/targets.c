/* What to build for, which nodes to give up for more, and which hosts are compatible. */
#include <stdlib.h>
#include <string.h>

#include "arch/march.h"
#include "arch/stages.h"
#include "util/alloc.h"

static struct label key_known_machine(const struct compared_node *node)
{
    return text_label("%s", node->isa.family == ISA_UNKNOWN ? "" : node->isa.machine);
}

static const char *find_common_version(const struct compared_nodes *compared)
{
    const char *lowest = NULL;
    for (size_t i = 0; i < compared->nodes.count; i++) {
        const char *isa_version = compared->all[i].profile.cpu->isa_version;
        if (!isa_version)
            return NULL;
        if (!lowest || strcmp(isa_version, lowest) < 0)
            lowest = isa_version;
    }
    return lowest;
}

/* Part a set by whether its nodes reach a target. A class has one set of emitted features but not
 * of the others, so each different set is tried. */
static void part_by_target(const struct compared_nodes *compared, struct index_list set,
                           const struct march *target, struct index_list *reach,
                           struct index_list *rest)
{
    uint64_t tried = 0;
    bool fits = false;
    for (size_t i = 0; i < set.count; i++) {
        const struct isa isa = compared->all[set.items[i]].isa;
        if (i == 0 || isa.features != tried)
            fits = march_fits(target, isa);
        tried = isa.features;
        index_list_add(fits ? reach : rest, set.items[i]);
    }
}

/* One line for each x86-64 version that some nodes of one machine type reach and others do not. */
static void advise_next_targets(struct comparison *comparison,
                                const struct compared_nodes *compared, struct index_list set)
{
    const struct isa common = compared_isa(compared, set);
    const struct march *said = march_best(common, MARCH_ANY_GCC);
    for (const struct march *target = march_list(common.family); target->name; target++) {
        if (target->vendor || (said && target <= said))
            continue;
        struct index_list reach = { 0 }, rest = { 0 };
        part_by_target(compared, set, target, &reach, &rest);
        if (reach.count && rest.count) {
            const struct isa isa = compared_isa(compared, reach);
            AUTO_FREE char *hosts = compared_hosts(compared, rest);
            comparison_advise(comparison, alloc_printf("Or leave out %s, and build with %s (%s).",
                                                       hosts, march_advise(isa).text,
                                                       text_count(reach.count, "node").text));
            said = march_best(isa, MARCH_ANY_GCC);
        }
        free(reach.items);
        free(rest.items);
    }
}

static void advise_machine(struct comparison *comparison, const struct compared_nodes *compared,
                           struct index_list set)
{
    const struct isa isa = compared_isa(compared, set);
    const struct label option = march_advise(isa);
    if (option.text[0] && set.count == compared->nodes.count) {
        comparison_advise(comparison,
                          alloc_printf("To run on every node, build with %s.", option.text));
    } else if (option.text[0]) {
        AUTO_FREE char *hosts = compared_hosts(compared, set);
        comparison_advise(comparison, alloc_printf("To run on %s (%s), build with %s.", hosts,
                                                   isa.machine, option.text));
    }
    advise_next_targets(comparison, compared, set);
}

static void advise_unknown(struct comparison *comparison, const struct compared_nodes *compared)
{
    for (size_t i = 0; i < comparison->class_count; i++)
        if (!comparison->known[i])
            comparison_advise(comparison, alloc_printf("The instruction set of %s is unknown.",
                                                       comparison->classes[i].hosts));
    if (compared->front_end && !comparison->known[comparison->class_count])
        comparison_advise(comparison,
                          alloc_string("The instruction set of the front end is unknown."));
}

/* Keep the nodes that run a column's native code, and count them. */
static size_t mark_compatible(struct comparison *comparison, const struct compared_nodes *compared,
                              size_t built)
{
    const bool *runs = &comparison->runs[built * comparison->columns];
    size_t kept = 0;
    for (size_t i = 0; i < compared->nodes.count; i++) {
        comparison->compatible[i] = runs[comparison->class_of[i]];
        if (comparison->compatible[i])
            kept++;
    }
    return kept;
}

static void advise_compatible(struct comparison *comparison, const struct compared_nodes *compared,
                              size_t built)
{
    const struct index_list kept = compared_select(compared, comparison->compatible, true);
    if (kept.count < compared->nodes.count) {
        const struct compared_node *builder = comparison_first(comparison, built);
        struct buffer line = { 0 };
        buffer_printf(&line, "Code built with %s=native on %s runs on ", isa_option(builder->isa),
                      builder == compared->front_end ? "the front end" : builder->profile.name);
        compared_print(compared, kept, "", "", &line);
        buffer_printf(&line, " (%zu of %zu nodes).", kept.count, compared->nodes.count);
        comparison_advise(comparison, buffer_take(&line));
    }
    free(kept.items);
}

static void choose_compatible(struct comparison *comparison, const struct compared_nodes *compared)
{
    const size_t front = comparison->class_count;
    if (compared->front_end && mark_compatible(comparison, compared, front)) {
        advise_compatible(comparison, compared, front);
        return;
    }
    for (size_t class = 0; class < comparison->class_count; class ++) {
        if (mark_compatible(comparison, compared, class)) {
            advise_compatible(comparison, compared, class);
            return;
        }
    }
    /* No instruction set is known, so take the largest class, if its CPUs could be read. */
    for (size_t i = 0; i < compared->nodes.count; i++) {
        const struct cpuinfo *cpu = compared->all[i].profile.cpu;
        comparison->compatible[i] = comparison->class_of[i] == 0 && (cpu->model || cpu->vendor);
    }
}

/* The one difference that is no conflict, and yet is not always harmless. */
static void advise_sse4a(struct comparison *comparison, const struct compared_nodes *compared)
{
    bool has = compared->front_end && isa_has(compared->front_end->isa, "sse4a"), lacks = false;
    for (size_t i = 0; i < compared->nodes.count; i++) {
        const struct isa isa = compared->all[i].isa;
        if (isa_has(isa, "sse4a"))
            has = true;
        else if (isa.family == ISA_X86)
            lacks = true;
    }
    if (has && lacks)
        comparison_advise(comparison, alloc_string("Only AMD has SSE4a, which native code rarely "
                                                   "uses. --binary tells whether a program does."));
}

void targets_advise(struct comparison *comparison, const struct compared_nodes *compared,
                    const bool *compatible)
{
    const struct isa common = compared_isa(compared, compared->nodes);
    const struct march *best = march_best(common, MARCH_USUAL_GCC);
    comparison->isa_version = find_common_version(compared);
    comparison->march = best && common.family != ISA_POWER ? best->name : NULL;

    AUTO_CLEAR(grouping_clear)
    struct grouping machines = compared_group(compared, compared->nodes, key_known_machine);
    for (size_t i = 0; i < machines.count; i++)
        advise_machine(comparison, compared, machines.groups[i]);
    comparison->target_count = comparison->advice_count;
    advise_unknown(comparison, compared);

    if (compatible) {
        memcpy(comparison->compatible, compatible, compared->nodes.count * sizeof *compatible);
    } else {
        choose_compatible(comparison, compared);
        advise_sse4a(comparison, compared);
    }
}
