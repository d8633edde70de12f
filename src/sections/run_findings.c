/* Section: a run's findings, each as it was at its worst. */
#include <stdlib.h>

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
    if (answer.result != GATE_PASSED)
        finding.remedy = (struct remedy){ 0 };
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
        json_object_del(object, "cpus"); /* of one node, at one time */
        json_object_set_new(object, "from", data_seconds(summary->findings[i].episode->first));
        json_object_set_new(object, "to", data_seconds(summary->findings[i].episode->last));
        json_array_append_new(list, object);
        free(finding.message);
        free(finding.fix);
    }
    return json_pack("{so sb}", "findings", list, "command_failed", cluster->command_failed);
}

static void show_episode(struct page *page, const struct run *run, size_t index)
{
    const struct episode *episode = run->summary->findings[index].episode;
    const struct finding finding = finding_of(run, index);
    const struct label first = text_duration((double)episode->first / 1000),
                       last = text_duration((double)episode->last / 1000),
                       when = finding.check->is_event
                                  ? text_label(" at %s", first.text)
                                  : text_label(" from %s to %s", first.text, last.text);
    page_notice(page, (struct notice){ &finding, 2, when.text, index + 1 });
    free(finding.message);
    free(finding.fix);
}

static bool is_first_of_its_check(const struct summary *summary, size_t index)
{
    for (size_t i = index; i-- > 0;)
        if (summary->findings[i].finding.check == summary->findings[index].finding.check)
            return false;
    return true;
}

/* A script may make the same mistake in each of a hundred launches. */
static void show_alike(struct page *page, const struct run *run, size_t first)
{
    const struct summary *summary = run->summary;
    const struct check *check = summary->findings[first].finding.check;
    size_t count = 0;
    for (size_t i = first; i < summary->finding_count; i++)
        if (summary->findings[i].finding.check == check && ++count <= MAX_ALIKE_SHOWN)
            show_episode(page, run, i);
    if (count > MAX_ALIKE_SHOWN)
        page_line(page, 2, "and [%s] for %s more", check->id,
                  text_count(count - MAX_ALIKE_SHOWN, "job").text);
}

static void show(struct page *page, const struct subject *subject)
{
    for (size_t i = 0; i < subject->runs->summary->finding_count; i++)
        if (is_first_of_its_check(subject->runs->summary, i))
            show_alike(page, subject->runs, i);
}

const struct section run_findings_section = { data, show };
