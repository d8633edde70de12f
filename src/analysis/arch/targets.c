/* What to build for, which nodes to give up for more, and which hosts are compatible. */
#include <stdlib.h>
#include <string.h>

#include "analysis/arch/march.h"
#include "analysis/arch/stages.h"
#include "util/alloc.h"

static struct label key_known_machine(const struct subject *subject)
{
    return text_label("%s", subject->isa.family == ISA_UNKNOWN ? "" : subject->isa.machine);
}

static const char *find_common_level(const struct survey *survey)
{
    const char *lowest = NULL;
    for (size_t i = 0; i < survey->nodes.count; i++) {
        const char *level = survey->subjects[i].profile.cpu->level;
        if (!level)
            return NULL;
        if (!lowest || strcmp(level, lowest) < 0)
            lowest = level;
    }
    return lowest;
}

/* Part a set by whether its nodes reach a target. A class has one set of emitted features but not
 * of the others, so each different set is tried. */
static void part_by_target(const struct survey *survey, struct subset set,
                           const struct march *target, struct subset *reach, struct subset *rest)
{
    uint64_t tried = 0;
    bool fits = false;
    for (size_t i = 0; i < set.count; i++) {
        const struct isa isa = survey->subjects[set.members[i]].isa;
        if (i == 0 || isa.features != tried)
            fits = march_fits(target, isa);
        tried = isa.features;
        subset_add(fits ? reach : rest, set.members[i]);
    }
}

/* One line for each level that some nodes of one machine type reach and others do not. */
static void advise_next_levels(struct comparison *comparison, const struct survey *survey,
                               struct subset set)
{
    const struct isa common = survey_isa(survey, set);
    const struct march *said = march_best(common, MARCH_ANY_GCC);
    for (const struct march *level = march_list(common.family); level->name; level++) {
        if (level->vendor || (said && level <= said))
            continue;
        struct subset reach = { 0 }, rest = { 0 };
        part_by_target(survey, set, level, &reach, &rest);
        if (reach.count && rest.count) {
            const struct isa isa = survey_isa(survey, reach);
            char *hosts = survey_hosts(survey, rest);
            comparison_advise(comparison,
                              alloc_printf("Without %s: %s (%s).", hosts, march_advise(isa).text,
                                           text_count(reach.count, "node").text));
            free(hosts);
            said = march_best(isa, MARCH_ANY_GCC);
        }
        free(reach.members);
        free(rest.members);
    }
}

static void advise_machine(struct comparison *comparison, const struct survey *survey,
                           struct subset set)
{
    const struct isa isa = survey_isa(survey, set);
    const struct label option = march_advise(isa);
    if (option.text[0] && set.count == survey->nodes.count) {
        comparison_advise(comparison, alloc_printf("Safe on all: %s.", option.text));
    } else if (option.text[0]) {
        char *hosts = survey_hosts(survey, set);
        comparison_advise(comparison,
                          alloc_printf("Safe on %s (%s): %s.", hosts, isa.machine, option.text));
        free(hosts);
    }
    advise_next_levels(comparison, survey, set);
}

static void advise_unknown(struct comparison *comparison, const struct survey *survey)
{
    for (size_t i = 0; i < comparison->class_count; i++)
        if (!comparison->known[i])
            comparison_advise(comparison, alloc_printf("The instruction set of %s is unknown.",
                                                       comparison->classes[i].hosts));
    if (survey->front_end && !comparison->known[comparison->class_count])
        comparison_advise(comparison,
                          alloc_string("The instruction set of the front end is unknown."));
}

/* Keep the nodes that run a column's native code, and count them. */
static size_t keep_runners(struct comparison *comparison, const struct survey *survey, size_t built)
{
    const bool *runs = &comparison->runs[built * comparison->columns];
    size_t kept = 0;
    for (size_t i = 0; i < survey->nodes.count; i++) {
        comparison->keep[i] = runs[comparison->class_of[i]];
        kept += comparison->keep[i];
    }
    return kept;
}

static void advise_kept(struct comparison *comparison, const struct survey *survey, size_t built)
{
    const struct subset kept = survey_select(survey, comparison->keep, true);
    if (kept.count < survey->nodes.count) {
        const struct subject *builder =
            survey_first(survey, comparison_column(comparison, survey, built));
        struct buffer line = { 0 };
        buffer_printf(&line, "Code built with %s=native on %s runs on ", isa_option(builder->isa),
                      builder == survey->front_end ? "the front end" : builder->profile.name);
        survey_say(survey, kept, "", "", &line);
        buffer_printf(&line, " (%zu of %zu nodes).", kept.count, survey->nodes.count);
        comparison_advise(comparison, buffer_take(&line));
    }
    free(kept.members);
}

static void choose_kept(struct comparison *comparison, const struct survey *survey)
{
    const size_t front = comparison->class_count;
    if (survey->front_end && keep_runners(comparison, survey, front)) {
        advise_kept(comparison, survey, front);
        return;
    }
    for (size_t class = 0; class < comparison->class_count; class ++) {
        if (keep_runners(comparison, survey, class)) {
            advise_kept(comparison, survey, class);
            return;
        }
    }
    /* No instruction set is known, so the largest class is all that is known to be alike. */
    for (size_t i = 0; i < survey->nodes.count; i++)
        comparison->keep[i] = comparison->class_of[i] == 0;
}

void targets_advise(struct comparison *comparison, const struct survey *survey,
                    const bool *compatible)
{
    const struct isa common = survey_isa(survey, survey->nodes);
    const struct march *best = march_best(common, MARCH_USUAL_GCC);
    comparison->level = find_common_level(survey);
    comparison->march = best && common.family != ISA_POWER ? best->name : NULL;

    struct grouping machines = survey_group(survey, survey->nodes, key_known_machine);
    for (size_t i = 0; i < machines.count; i++)
        advise_machine(comparison, survey, machines.groups[i]);
    grouping_clear(&machines);
    advise_unknown(comparison, survey);

    if (compatible)
        memcpy(comparison->keep, compatible, survey->nodes.count * sizeof *compatible);
    else
        choose_kept(comparison, survey);
}
