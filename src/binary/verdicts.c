/* A program's verdict on each node of a cluster. */
#include "binary/verdicts.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

static bool are_alike(const struct binary_judgement *a, const struct binary_judgement *b)
{
    bool alike = a->verdict == b->verdict && a->gap_count == b->gap_count &&
                 strcmp(a->reason, b->reason) == 0;
    for (size_t i = 0; alike && i < a->gap_count; i++)
        alike = strcmp(a->gaps[i].flag, b->gaps[i].flag) == 0;
    return alike;
}

static size_t judge_node(struct verdicts *verdicts, const struct node *node)
{
    struct binary_judgement judgement;
    binary_judge(verdicts->binary,
                 (struct binary_target){ node->machine.topo->cpu, node->machine.system.glibc,
                                         &node->machine.libraries },
                 &judgement);
    for (size_t i = 0; i < verdicts->outcome_count; i++) {
        if (are_alike(&judgement, &verdicts->outcomes[i].judgement)) {
            binary_judgement_clear(&judgement);
            return i;
        }
    }
    ARRAY_PUSH(verdicts->outcomes, verdicts->outcome_count)->judgement = judgement;
    return verdicts->outcome_count - 1;
}

static bool is_like_previous(const struct node *node)
{
    const struct node *previous = node - 1;
    return node_has_data(previous) && previous->machine.topo == node->machine.topo &&
           previous->machine.libraries.hash == node->machine.libraries.hash &&
           node->machine.system.glibc && previous->machine.system.glibc &&
           strcmp(previous->machine.system.glibc, node->machine.system.glibc) == 0;
}

struct verdicts verdicts_create(const struct binary *binary, const struct cluster *cluster)
{
    struct verdicts verdicts = { binary, cluster,
                                 .outcome_of = alloc_zeroed(cluster->count, sizeof(size_t)),
                                 .compatible = alloc_zeroed(cluster->count, sizeof(bool)) };
    for (size_t i = 0; i < cluster->count; i++) {
        verdicts.outcome_of[i] = SIZE_MAX;
        if (!node_has_data(&cluster->nodes[i]))
            continue;
        verdicts.outcome_of[i] = i && is_like_previous(&cluster->nodes[i])
                                     ? verdicts.outcome_of[i - 1]
                                     : judge_node(&verdicts, &cluster->nodes[i]);
        struct outcome *outcome = &verdicts.outcomes[verdicts.outcome_of[i]];
        index_list_add(&outcome->nodes, i);
        verdicts.compatible[i] = outcome->judgement.verdict < VERDICT_UNKNOWN;
        if (outcome->judgement.verdict > VERDICT_UNKNOWN)
            verdicts.fails = true;
        if (outcome->judgement.verdict == VERDICT_UNKNOWN)
            verdicts.is_unknown = true;
    }
    return verdicts;
}

void verdicts_clear(struct verdicts *verdicts)
{
    for (size_t i = 0; i < verdicts->outcome_count; i++) {
        binary_judgement_clear(&verdicts->outcomes[i].judgement);
        index_list_clear(&verdicts->outcomes[i].nodes);
    }
    free(verdicts->outcomes);
    free(verdicts->outcome_of);
    free(verdicts->compatible);
}
