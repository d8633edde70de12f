/* A program's verdicts, as JSON and as text. Names from the program may hold any byte. */
#include "report/verdicts_binary.h"

#include <stdlib.h>

#include "report/document.h"
#include "util/alloc.h"

static json_t *node_json(const char *name, const struct binary_judgement *judgement)
{
    if (!judgement)
        return json_pack("{ss sn sn sn sn}", "name", name, "verdict", "missing", "reason", "uses");
    json_t *missing = json_array(), *uses = json_array();
    for (size_t i = 0; i < judgement->gap_count; i++) {
        const struct binary_gap *gap = &judgement->gaps[i];
        json_array_append_new(missing, json_string(gap->flag));
        json_array_append_new(uses, json_pack("{ss so so}", "flag", gap->flag, "file",
                                              document_text(gap->file), "function",
                                              document_text(gap->function)));
    }
    return json_pack("{ss ss so so so}", "name", name, "verdict",
                     binary_verdict_name(judgement->verdict), "missing", missing, "reason",
                     document_text(judgement->reason), "uses", uses);
}

json_t *verdicts_json(const struct verdicts *verdicts)
{
    json_t *nodes = json_array();
    for (size_t i = 0; i < verdicts->cluster->count; i++) {
        const size_t outcome = verdicts->outcome_of[i];
        json_array_append_new(
            nodes, node_json(verdicts->cluster->nodes[i].name,
                             outcome == SIZE_MAX ? NULL : &verdicts->outcomes[outcome].judgement));
    }
    return json_pack("{so ss sb so}", "path", document_text(verdicts->binary->path), "machine",
                     verdicts->binary->machine, "scanned", verdicts->binary->scanned, "nodes",
                     nodes);
}

/* Frees the line. */
static void print_clean(FILE *out, char *line)
{
    fprintf(out, "%s\n", text_clean(line));
    free(line);
}

static size_t count_nodes(const struct verdicts *verdicts, enum verdict least, enum verdict most)
{
    size_t count = 0;
    for (size_t o = 0; o < verdicts->outcome_count; o++)
        if (verdicts->outcomes[o].judgement.verdict >= least &&
            verdicts->outcomes[o].judgement.verdict <= most)
            count += verdicts->outcomes[o].nodes.count;
    return count;
}

static struct label answer_text(const struct verdicts *verdicts, size_t lacking)
{
    const size_t all = verdicts->cluster->count,
                 failing = count_nodes(verdicts, VERDICT_LIKELY_FAILS, VERDICT_CANNOT_RUN),
                 fine = count_nodes(verdicts, VERDICT_NO_CONFLICT, VERDICT_DISPATCHES);
    const struct label nodes = text_count(all, "node");
    if (failing)
        return text_label("is expected to fail on %zu of %s", failing, nodes.text);
    if (lacking)
        return text_label("lacks a library on %zu of %s", lacking, nodes.text);
    if (fine < all)
        return text_label("could not be judged on %zu of %s", all - fine, nodes.text);
    if (all <= 2)
        return text_label("should run on %s", all == 1 ? "this node" : "both nodes");
    return text_label("should run on all %s", nodes.text);
}

static void print_outcome(FILE *out, const struct cluster *cluster, const struct outcome *outcome)
{
    const struct binary_judgement *judgement = &outcome->judgement;
    char *names = cluster_fold(cluster, outcome->nodes.items, outcome->nodes.count);
    fprintf(out, "  %s on %s: %s\n", binary_verdict_name(judgement->verdict), names,
            judgement->reason);
    free(names);
    for (size_t i = 0; judgement->verdict >= VERDICT_LIKELY_FAILS && i < judgement->gap_count; i++)
        print_clean(out, alloc_printf("    %-12s %s in %s", judgement->gaps[i].flag,
                                      judgement->gaps[i].function, judgement->gaps[i].file));
}

void verdicts_print(FILE *out, const struct verdicts *verdicts, size_t lacking)
{
    print_clean(out, alloc_printf("%s (%s) %s.", verdicts->binary->path, verdicts->binary->machine,
                                  answer_text(verdicts, lacking).text));
    for (int verdict = VERDICT_CANNOT_RUN; verdict >= VERDICT_NO_CONFLICT; verdict--)
        for (size_t o = 0; o < verdicts->outcome_count; o++)
            if ((int)verdicts->outcomes[o].judgement.verdict == verdict)
                print_outcome(out, verdicts->cluster, &verdicts->outcomes[o]);
}
