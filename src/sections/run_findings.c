/* Section: a run's findings, each as it was at its worst. */
#include <stdlib.h>

#include "checks/table.h"
#include "sections/brief.h"
#include "sections/section.h"
#include "summary/next_request.h"
#include "util/alloc.h"

enum { MAX_ALIKE_SHOWN = 3 };

/* The worst state's, and the nodes that were named at other times. */
static char *message_of(const struct episode *episode, const struct cluster *cluster)
{
    AUTO_CLEAR(index_list_clear) struct index_list others = { 0 };
    for (size_t i = 0; i < episode->nodes.count; i++)
        if (!index_list_has(&episode->worst->nodes, episode->nodes.items[i]))
            index_list_add(&others, episode->nodes.items[i]);
    return others.count ? alloc_printf("%s At other times on %s.", episode->worst->message,
                                       cluster_names(cluster, others.items, others.count).text)
                        : alloc_string(episode->worst->message);
}

/* The fix passes the gate again, now that the whole run is known. The caller frees the message and
 * the fix; the rest is borrowed. */
static struct finding finding_of(const struct run *run, size_t index)
{
    const struct episode *episode = run->summary->findings[index].episode;
    const struct gate_answer answer = next_request_judge_fix(run->summary, run->cluster, episode);
    struct finding finding = run->summary->findings[index].finding;
    finding.nodes = episode->nodes;
    finding.message = message_of(episode, run->cluster);
    finding.fix =
        gate_text(&answer, &finding.advice.promise, finding.advice.text, finding.advice.look);
    if (answer.result != GATE_PASSED) {
        finding.remedy = (struct remedy){ 0 };
        finding.script = NULL;
    }
    return finding;
}

static json_t *data(const struct subject *subject)
{
    const struct summary *summary = subject->runs->summary;
    const struct cluster *cluster = subject->runs->cluster;
    json_t *list = json_array();
    for (size_t i = 0; i < summary->finding_count; i++) {
        const struct finding finding = finding_of(subject->runs, i);
        json_t *object = data_finding(cluster, &finding);
        const unsigned charged = phases_charged_with(&summary->phases, finding.cost.losses);
        json_t *phases = json_array();
        for (size_t phase = 0; phase < summary->phases.count; phase++)
            if (charged >> phase & 1)
                json_array_append_new(phases, json_integer((json_int_t)phase));
        json_object_set_new(object, "cpus", json_null()); /* of one node, at one time */
        json_object_set_new(object, "phases", phases);
        json_object_set_new(object, "from", data_seconds(summary->findings[i].episode->first));
        json_object_set_new(object, "to", data_seconds(summary->findings[i].episode->last));
        json_array_append_new(list, object);
        free(finding.message);
        free(finding.fix);
    }
    return json_pack("{so sb}", "findings", list, "command_failed", cluster->command_failed);
}

static struct label when_text(const struct episode *episode, const struct check *check)
{
    const struct label first = text_duration((double)episode->first / 1000),
                       last = text_duration((double)episode->last / 1000);
    return check->is_event ? text_label(" at %s", first.text)
                           : text_label(" from %s to %s", first.text, last.text);
}

static size_t count_of_check(const struct summary *summary, const struct check *check)
{
    size_t count = 0;
    for (size_t i = 0; i < summary->finding_count; i++)
        count += summary->findings[i].finding.check == check;
    return count;
}

/* A script may make the same mistake in each of a hundred launches. */
void run_findings_show(struct page *page, const struct run *run, size_t most)
{
    enum { MOST = MAX_CHECKS * MAX_ALIKE_SHOWN };
    const struct summary *summary = run->summary;
    AUTO_FREE struct finding *findings = alloc_zeroed(MOST, sizeof *findings);
    struct label whens[MOST];
    struct notice notices[MOST];
    size_t count = 0;
    for (size_t i = 0; i < summary->finding_count; i++) {
        size_t alike = 0;
        for (size_t shown = 0; shown < count; shown++)
            alike += findings[shown].check == summary->findings[i].finding.check;
        if (alike == MAX_ALIKE_SHOWN)
            continue;
        findings[count] = finding_of(run, i);
        whens[count] = when_text(summary->findings[i].episode, findings[count].check);
        const unsigned charged = phases_charged_with(&summary->phases, findings[count].cost.losses);
        if (charged)
            whens[count] = text_label(" in %s", phases_text(&summary->phases, charged).text);
        notices[count] = (struct notice){ &findings[count], 2, whens[count].text, .number = i + 1 };
        count++;
    }
    page_notices(page, notices, count, most);
    for (const struct check *const *check = checks; *check; check++) {
        const size_t all = count_of_check(summary, *check);
        if (all > MAX_ALIKE_SHOWN)
            page_line(page, 2, "and [%s] for %s more", (*check)->id,
                      text_count(all - MAX_ALIKE_SHOWN, "job").text);
    }
    for (size_t i = 0; i < count; i++) {
        free(findings[i].message);
        free(findings[i].fix);
    }
}

static void show(struct page *page, const struct subject *subject)
{
    run_findings_show(page, subject->runs, SIZE_MAX);
}

const struct section run_findings_section = { data, show };
