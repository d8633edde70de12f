/* `arch --binary`: a program's verdict on each node. */
#include "cli/arch_binary.h"

#include <stdlib.h>
#include <string.h>

#include "binary/binary.h"
#include "findings/libraries.h"
#include "util/alloc.h"

/* The nodes that get one judgement. */
struct outcome {
    struct binary_judgement judgement;
    size_t *nodes;
    size_t count;
};

struct arch_binary {
    struct binary *binary;
    char *requests;
    const struct cluster *cluster;
    struct outcome *outcomes;
    size_t outcome_count;
    size_t *outcome_of; /* by node; SIZE_MAX if it was not read */
    bool *compatible;
};

struct arch_binary *arch_binary_open(const char *path, struct error *err)
{
    struct binary *binary = binary_open(path, err);
    if (!binary)
        return NULL;
    struct arch_binary *check = alloc_zeroed(1, sizeof *check);
    check->binary = binary;
    check->requests = libraries_requests(binary);
    return check;
}

void arch_binary_destroy(struct arch_binary *check)
{
    if (!check)
        return;
    for (size_t i = 0; i < check->outcome_count; i++) {
        binary_judgement_clear(&check->outcomes[i].judgement);
        free(check->outcomes[i].nodes);
    }
    binary_destroy(check->binary);
    free(check->requests);
    free(check->outcomes);
    free(check->outcome_of);
    free(check->compatible);
    free(check);
}

const char *arch_binary_requests(const struct arch_binary *check)
{
    return check->requests;
}

static bool are_alike(const struct binary_judgement *a, const struct binary_judgement *b)
{
    bool alike = a->verdict == b->verdict && a->gap_count == b->gap_count &&
                 strcmp(a->reason, b->reason) == 0;
    for (size_t i = 0; alike && i < a->gap_count; i++)
        alike = strcmp(a->gaps[i].flag, b->gaps[i].flag) == 0;
    return alike;
}

static size_t judge_node(struct arch_binary *check, const struct node *node)
{
    struct binary_judgement judgement;
    binary_judge(check->binary, node->topo->cpu, node->system.glibc, &judgement);
    for (size_t i = 0; i < check->outcome_count; i++) {
        if (are_alike(&judgement, &check->outcomes[i].judgement)) {
            binary_judgement_clear(&judgement);
            return i;
        }
    }
    ARRAY_PUSH(check->outcomes, check->outcome_count)->judgement = judgement;
    return check->outcome_count - 1;
}

const bool *arch_binary_judge(struct arch_binary *check, const struct cluster *cluster)
{
    check->cluster = cluster;
    check->outcome_of = alloc_zeroed(cluster->count, sizeof *check->outcome_of);
    check->compatible = alloc_zeroed(cluster->count, sizeof *check->compatible);
    for (size_t i = 0; i < cluster->count; i++) {
        check->outcome_of[i] =
            node_has_data(&cluster->nodes[i]) ? judge_node(check, &cluster->nodes[i]) : SIZE_MAX;
        if (check->outcome_of[i] == SIZE_MAX)
            continue;
        struct outcome *outcome = &check->outcomes[check->outcome_of[i]];
        *ARRAY_PUSH(outcome->nodes, outcome->count) = i;
        check->compatible[i] = outcome->judgement.verdict < VERDICT_LIKELY_FAILS;
    }
    return check->compatible;
}

bool arch_binary_add_findings(const struct arch_binary *check, struct findings *findings,
                              bool asked)
{
    if (asked)
        libraries_compare(findings, check->binary, check->cluster);
    bool fails = false;
    for (size_t i = 0; i < check->outcome_count; i++)
        fails |= check->outcomes[i].judgement.verdict >= VERDICT_LIKELY_FAILS;
    return fails;
}

static struct error cleaned(const char *text)
{
    struct error copy;
    error_set(&copy, "%s", text);
    return copy;
}

static json_t *node_json(const char *name, const struct binary_judgement *judgement)
{
    if (!judgement)
        return json_pack("{ss sn sn sn sn}", "name", name, "verdict", "missing", "reason", "uses");
    json_t *missing = json_array(), *uses = json_array();
    for (const struct binary_gap *gap = judgement->gaps;
         gap && gap < judgement->gaps + judgement->gap_count; gap++) {
        json_array_append_new(missing, json_string(gap->flag));
        json_array_append_new(uses, json_pack("{ss ss ss}", "flag", gap->flag, "file",
                                              cleaned(gap->file).text, "function",
                                              cleaned(gap->function).text));
    }
    return json_pack("{ss ss so ss so}", "name", name, "verdict",
                     binary_verdict_name(judgement->verdict), "missing", missing, "reason",
                     cleaned(judgement->reason).text, "uses", uses);
}

json_t *arch_binary_json(const struct arch_binary *check)
{
    json_t *nodes = json_array();
    for (size_t i = 0; i < check->cluster->count; i++)
        json_array_append_new(nodes,
                              node_json(check->cluster->nodes[i].name,
                                        check->outcome_of[i] == SIZE_MAX
                                            ? NULL
                                            : &check->outcomes[check->outcome_of[i]].judgement));
    return json_pack("{ss ss sb so}", "path", cleaned(check->binary->path).text, "machine",
                     check->binary->machine, "scanned", check->binary->scanned, "nodes", nodes);
}

void arch_binary_print(const struct arch_binary *check)
{
    printf("\n%s (%s):\n", cleaned(check->binary->path).text, check->binary->machine);
    for (const struct outcome *outcome = check->outcomes;
         outcome && outcome < check->outcomes + check->outcome_count; outcome++) {
        const struct binary_judgement *judgement = &outcome->judgement;
        char *names = cluster_fold(check->cluster, outcome->nodes, outcome->count);
        printf("  %s on %s: %s\n", binary_verdict_name(judgement->verdict), names,
               judgement->reason);
        for (size_t i = 0; judgement->verdict >= VERDICT_LIKELY_FAILS && i < judgement->gap_count;
             i++)
            printf("    %-12s %s in %s\n", judgement->gaps[i].flag, judgement->gaps[i].function,
                   cleaned(judgement->gaps[i].file).text);
        free(names);
    }
}
