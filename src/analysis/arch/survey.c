/* The nodes under comparison, and sets and groups of them. */
#include "analysis/arch/survey.h"

#include <stdlib.h>
#include <string.h>

#include "hosts/fold.h"
#include "util/alloc.h"

static int order(uintmax_t a, uintmax_t b)
{
    return (a > b) - (a < b);
}

static int by_cpu(const void *a, const void *b)
{
    const struct subject *const *left = a, *const *right = b;
    return order((uintptr_t)(*left)->profile.cpu, (uintptr_t)(*right)->profile.cpu);
}

static int by_most_memory(const void *a, const void *b)
{
    const struct subject *const *left = a, *const *right = b;
    return order((*right)->profile.memory, (*left)->profile.memory);
}

static void read_isas(struct subject **subjects, size_t count)
{
    qsort(subjects, count, sizeof *subjects, by_cpu);
    for (size_t i = 0; i < count; i++) {
        const struct cpuinfo *cpu = subjects[i]->profile.cpu;
        subjects[i]->isa =
            i && cpu == subjects[i - 1]->profile.cpu ? subjects[i - 1]->isa : isa_of(cpu);
    }
}

/* Firmware and kernels keep back varying amounts. Rounding would part two sizes on either side of
 * a step, so sizes are joined instead. One lost module of 48 is still more than the tolerance. */
static void level_memory(struct subject **subjects, size_t count)
{
    enum { TOLERANCE_DIVISOR = 64 };
    qsort(subjects, count, sizeof *subjects, by_most_memory);
    for (size_t i = 1; i < count; i++) {
        const uint64_t above = subjects[i - 1]->profile.memory;
        if (above - subjects[i]->profile.memory <= above / TOLERANCE_DIVISOR)
            subjects[i]->profile.memory = above;
    }
}

struct survey survey_take(const struct profile *profiles, size_t count,
                          const struct profile *front_end)
{
    const size_t total = count + (front_end != NULL);
    struct survey survey = { .subjects = alloc_zeroed(total, sizeof *survey.subjects) };
    for (size_t i = 0; i < count; i++) {
        survey.subjects[i].profile = profiles[i];
        subset_add(&survey.nodes, i);
    }
    if (front_end) {
        survey.subjects[count].profile = *front_end;
        survey.front_end = &survey.subjects[count];
        subset_add(&survey.front, count);
    }

    struct subject **sorted = alloc_zeroed(total, sizeof *sorted);
    for (size_t i = 0; i < total; i++)
        sorted[i] = &survey.subjects[i];
    read_isas(sorted, total);
    level_memory(sorted, total);
    free(sorted);
    return survey;
}

void survey_clear(struct survey *survey)
{
    free(survey->subjects);
    free(survey->nodes.members);
    free(survey->front.members);
    *survey = (struct survey){ 0 };
}

struct keyed {
    struct label key;
    size_t member;
};

static int by_key(const void *a, const void *b)
{
    const struct keyed *left = a, *right = b;
    const int difference = strcmp(left->key.text, right->key.text);
    return difference ? difference : order(left->member, right->member);
}

static int by_size(const void *a, const void *b)
{
    const struct subset *left = a, *right = b;
    return left->count != right->count ? order(right->count, left->count)
                                       : order(left->members[0], right->members[0]);
}

struct grouping survey_group(const struct survey *survey, struct subset set, survey_key *key)
{
    struct keyed *keyed = alloc_zeroed(set.count, sizeof *keyed);
    size_t count = 0;
    for (size_t i = 0; i < set.count; i++) {
        keyed[count] = (struct keyed){ key(&survey->subjects[set.members[i]]), set.members[i] };
        count += keyed[count].key.text[0] != '\0';
    }
    qsort(keyed, count, sizeof *keyed, by_key);

    struct grouping grouping = { 0 };
    struct subset *group = NULL;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || strcmp(keyed[i - 1].key.text, keyed[i].key.text) != 0)
            group = ARRAY_PUSH(grouping.groups, grouping.count);
        subset_add(group, keyed[i].member);
    }
    if (grouping.groups)
        qsort(grouping.groups, grouping.count, sizeof *grouping.groups, by_size);
    free(keyed);
    return grouping;
}

void grouping_clear(struct grouping *grouping)
{
    for (size_t i = 0; i < grouping->count; i++)
        free(grouping->groups[i].members);
    free(grouping->groups);
    *grouping = (struct grouping){ 0 };
}

struct subset survey_select(const struct survey *survey, const bool *marks, bool wanted)
{
    struct subset set = { 0 };
    for (size_t i = 0; i < survey->nodes.count; i++)
        if (marks[i] == wanted)
            subset_add(&set, i);
    return set;
}

void subset_add(struct subset *set, size_t member)
{
    *ARRAY_PUSH(set->members, set->count) = member;
}

const struct subject *survey_first(const struct survey *survey, struct subset set)
{
    return &survey->subjects[set.members[0]];
}

struct isa survey_isa(const struct survey *survey, struct subset set)
{
    struct isa isa = survey_first(survey, set)->isa;
    for (size_t i = 1; i < set.count; i++)
        isa = isa_shared(isa, survey->subjects[set.members[i]].isa);
    return isa;
}

char *survey_hosts(const struct survey *survey, struct subset set)
{
    const char **names = alloc_zeroed(set.count, sizeof *names);
    for (size_t i = 0; i < set.count; i++)
        names[i] = survey->subjects[set.members[i]].profile.name;
    char *hosts = fold_hosts_shortest(names, set.count);
    free(names);
    return hosts;
}

void survey_say(const struct survey *survey, struct subset set, const char *one, const char *many,
                struct buffer *text)
{
    char *hosts = survey_hosts(survey, set);
    const char *verb = set.count == 1 ? one : many;
    buffer_printf(text, "%s%s%s", hosts, *verb ? " " : "", verb);
    free(hosts);
}
