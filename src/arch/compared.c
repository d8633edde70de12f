/* The nodes under comparison, and sets and groups of them. */
#include "arch/compared.h"

#include <stdlib.h>
#include <string.h>

#include "hosts/fold.h"
#include "util/alloc.h"
#include "util/numbers.h"

static int by_cpu(const void *a, const void *b)
{
    const struct compared_node *const *left = a, *const *right = b;
    return COMPARE((uintptr_t)(*left)->profile.cpu, (uintptr_t)(*right)->profile.cpu);
}

static int by_most_memory(const void *a, const void *b)
{
    const struct compared_node *const *left = a, *const *right = b;
    return COMPARE((*right)->profile.memory, (*left)->profile.memory);
}

static void read_isas(struct compared_node **all, size_t count)
{
    qsort(all, count, sizeof *all, by_cpu);
    for (size_t i = 0; i < count; i++) {
        const struct cpuinfo *cpu = all[i]->profile.cpu;
        all[i]->isa = i && cpu == all[i - 1]->profile.cpu ? all[i - 1]->isa : isa_of(cpu);
    }
}

/* Firmware and kernels keep back varying amounts. Rounding would part two sizes on either side of
 * a step, so sizes are joined instead. One lost module of 48 is still more than the tolerance. */
static void join_memory_sizes(struct compared_node **all, size_t count)
{
    enum { TOLERANCE_DIVISOR = 64 };
    qsort(all, count, sizeof *all, by_most_memory);
    for (size_t i = 1; i < count; i++) {
        const uint64_t above = all[i - 1]->profile.memory;
        if (above - all[i]->profile.memory <= above / TOLERANCE_DIVISOR)
            all[i]->profile.memory = above;
    }
}

struct compared_nodes compared_create(const struct profile *profiles, size_t count,
                                      const struct profile *front_end)
{
    const size_t total = front_end ? count + 1 : count;
    struct compared_nodes compared = { .all = alloc_zeroed(total, sizeof *compared.all) };
    for (size_t i = 0; i < count; i++) {
        compared.all[i].profile = profiles[i];
        index_list_add(&compared.nodes, i);
    }
    if (front_end) {
        compared.all[count].profile = *front_end;
        compared.front_end = &compared.all[count];
        index_list_add(&compared.front, count);
    }

    AUTO_FREE struct compared_node **sorted = alloc_zeroed(total, sizeof *sorted);
    for (size_t i = 0; i < total; i++)
        sorted[i] = &compared.all[i];
    read_isas(sorted, total);
    join_memory_sizes(sorted, total);
    return compared;
}

void compared_clear(struct compared_nodes *compared)
{
    free(compared->all);
    free(compared->nodes.items);
    free(compared->front.items);
    *compared = (struct compared_nodes){ 0 };
}

struct label key_machine(const struct compared_node *node)
{
    return text_label("%s", node->isa.machine ? node->isa.machine : "");
}

struct keyed {
    struct label key;
    size_t member;
};

static int by_key(const void *a, const void *b)
{
    const struct keyed *left = a, *right = b;
    const int difference = strcmp(left->key.text, right->key.text);
    return difference ? difference : COMPARE(left->member, right->member);
}

static int by_size(const void *a, const void *b)
{
    const struct index_list *left = a, *right = b;
    return left->count != right->count ? COMPARE(right->count, left->count)
                                       : COMPARE(left->items[0], right->items[0]);
}

struct grouping compared_group(const struct compared_nodes *compared, struct index_list set,
                               compared_key *key)
{
    AUTO_FREE struct keyed *keyed = alloc_zeroed(set.count, sizeof *keyed);
    size_t count = 0;
    for (size_t i = 0; i < set.count; i++) {
        keyed[count] = (struct keyed){ key(&compared->all[set.items[i]]), set.items[i] };
        if (keyed[count].key.text[0])
            count++;
    }
    qsort(keyed, count, sizeof *keyed, by_key);

    struct grouping grouping = { 0 };
    struct index_list *group = NULL;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || strcmp(keyed[i - 1].key.text, keyed[i].key.text) != 0)
            group = ARRAY_PUSH(grouping.groups, grouping.count);
        index_list_add(group, keyed[i].member);
    }
    if (grouping.groups)
        qsort(grouping.groups, grouping.count, sizeof *grouping.groups, by_size);
    return grouping;
}

void grouping_clear(struct grouping *grouping)
{
    for (size_t i = 0; i < grouping->count; i++)
        free(grouping->groups[i].items);
    free(grouping->groups);
    *grouping = (struct grouping){ 0 };
}

struct index_list compared_select(const struct compared_nodes *compared, const bool *marks,
                                  bool wanted)
{
    struct index_list set = { 0 };
    for (size_t i = 0; i < compared->nodes.count; i++)
        if (marks[i] == wanted)
            index_list_add(&set, i);
    return set;
}

const struct compared_node *compared_first(const struct compared_nodes *compared,
                                           struct index_list set)
{
    return &compared->all[set.items[0]];
}

struct isa compared_isa(const struct compared_nodes *compared, struct index_list set)
{
    struct isa isa = compared_first(compared, set)->isa;
    for (size_t i = 1; i < set.count; i++)
        isa = isa_shared(isa, compared->all[set.items[i]].isa);
    return isa;
}

char *compared_hosts(const struct compared_nodes *compared, struct index_list set)
{
    AUTO_FREE const char **names = alloc_zeroed(set.count, sizeof *names);
    for (size_t i = 0; i < set.count; i++)
        names[i] = compared->all[set.items[i]].profile.name;
    return fold_hosts_shortest(names, set.count);
}

void compared_print(const struct compared_nodes *compared, struct index_list set, const char *one,
                    const char *many, struct buffer *text)
{
    AUTO_FREE char *hosts = compared_hosts(compared, set);
    const char *verb = set.count == 1 ? one : many;
    buffer_printf(text, "%s%s%s", hosts, *verb ? " " : "", verb);
}
