/* Section: whether a program will run on each node. */

#include "sections/section.h"
#include "util/alloc.h"

static json_t *node_json(const char *name, const struct binary_judgement *judgement)
{
    if (!judgement)
        return json_pack("{ss sn sn sn sn sn}", "name", name, "verdict", "missing", "reason", "fix",
                         "uses");
    json_t *missing = json_array(), *uses = json_array();
    EACH_ITEM (struct binary_gap, gap, judgement->gaps, judgement->gap_count) {
        json_array_append_new(missing, json_string(gap->flag));
        json_array_append_new(uses, json_pack("{ss so so}", "flag", gap->flag, "file",
                                              data_text(gap->file), "function",
                                              data_text(gap->function)));
    }
    return json_pack("{ss ss so so so so}", "name", name, "verdict",
                     binary_verdict_name(judgement->verdict), "missing", missing, "reason",
                     data_text(judgement->reason), "fix", data_text(judgement->fix), "uses", uses);
}

static json_t *data(const struct subject *subject)
{
    const struct verdicts *verdicts = subject->verdicts;
    if (!verdicts)
        return json_pack("{sn}", "binary");
    json_t *nodes = json_array();
    for (size_t i = 0; i < verdicts->cluster->count; i++) {
        const size_t outcome = verdicts->outcome_of[i];
        json_array_append_new(
            nodes, node_json(verdicts->cluster->nodes[i].name,
                             outcome == SIZE_MAX ? NULL : &verdicts->outcomes[outcome].judgement));
    }
    return json_pack("{s{so ss sb so}}", "binary", "path", data_text(verdicts->binary->path),
                     "machine", verdicts->binary->machine, "scanned", verdicts->binary->scanned,
                     "nodes", nodes);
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

static struct label program_answer(const struct verdicts *verdicts, size_t lacking)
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

static void show_outcome(struct page *page, const struct cluster *cluster,
                         const struct outcome *outcome)
{
    const struct binary_judgement *judgement = &outcome->judgement;
    AUTO_FREE char *names = cluster_fold(cluster, outcome->nodes.items, outcome->nodes.count);
    page_line(page, 2, "%s on %s: %s", binary_verdict_name(judgement->verdict), names,
              judgement->reason);
    for (size_t i = 0; judgement->verdict >= VERDICT_LIKELY_FAILS && i < judgement->gap_count; i++)
        page_line(page, 4, "%-12s %s in %s", judgement->gaps[i].flag, judgement->gaps[i].function,
                  judgement->gaps[i].file);
    if (judgement->fix)
        page_line(page, 4, "fix: %s", judgement->fix);
}

static void show(struct page *page, const struct subject *subject)
{
    const struct verdicts *verdicts = subject->verdicts;
    const struct findings *findings = &subject->analysis->engine.findings;
    const int missing = findings_position(findings, "library-missing");
    if (!verdicts)
        return;
    page_sentence(
        page, 0, (verdicts->fails || missing >= 0 ? ROLE_WARNING : ROLE_TEXT) | STYLE_BOLD,
        alloc_printf(
            "%s (%s) %s.", verdicts->binary->path, verdicts->binary->machine,
            program_answer(verdicts, missing < 0 ? 0 : findings->items[missing]->nodes.count)
                .text));
    for (int verdict = VERDICT_CANNOT_RUN; verdict >= VERDICT_NO_CONFLICT; verdict--)
        for (size_t o = 0; o < verdicts->outcome_count; o++)
            if ((int)verdicts->outcomes[o].judgement.verdict == verdict)
                show_outcome(page, verdicts->cluster, &verdicts->outcomes[o]);
}

const struct section program_section = { data, show };
