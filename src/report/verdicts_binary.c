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

void verdicts_print(FILE *out, const struct verdicts *verdicts)
{
    fputc('\n', out);
    print_clean(out, alloc_printf("%s (%s):", verdicts->binary->path, verdicts->binary->machine));
    for (size_t o = 0; o < verdicts->outcome_count; o++) {
        const struct outcome *outcome = &verdicts->outcomes[o];
        const struct binary_judgement *judgement = &outcome->judgement;
        char *names = cluster_fold(verdicts->cluster, outcome->nodes.items, outcome->nodes.count);
        fprintf(out, "  %s on %s: %s\n", binary_verdict_name(judgement->verdict), names,
                judgement->reason);
        free(names);
        for (size_t i = 0; judgement->verdict >= VERDICT_LIKELY_FAILS && i < judgement->gap_count;
             i++)
            print_clean(out, alloc_printf("    %-12s %s in %s", judgement->gaps[i].flag,
                                          judgement->gaps[i].function, judgement->gaps[i].file));
    }
}
