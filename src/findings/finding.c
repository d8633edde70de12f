/* Merges facts into a finding. */
#include "findings/finding.h"

#include <stdlib.h>
#include <string.h>

#include "findings/fix.h"
#include "util/alloc.h"

struct finding *finding_create(const struct fact *first, const struct check_settings *settings)
{
    struct finding *finding = alloc_zeroed(1, sizeof *finding);
    finding->check = first->check;
    finding->id = first->check->id;
    finding->severity = first->is_mild ? SEVERITY_INFO : check_severity(first->check, settings);
    finding->key = alloc_string(first->key);
    finding->job = first->job;
    finding->cpus = alloc_check(hwloc_bitmap_dup(first->cpus));
    finding->value = first->value;
    finding->first = first;
    number_list_add_all(&finding->suspects, &first->suspects);
    return finding;
}

void finding_add_fact(struct finding *finding, const struct fact *fact)
{
    index_list_add_all(&finding->nodes, &fact->nodes);
    for (size_t i = 0; i < fact->job_count; i++)
        if (fact->jobs[i].job == finding->job)
            number_list_add_all(&finding->ranks, &fact->jobs[i].ranks);
}

void finding_name_nodes(struct finding *finding, const struct finding *before,
                        const struct cluster *cluster)
{
    const struct index_list *nodes = &finding->nodes;
    if (!check_is_of_node(finding->check) || nodes->count < 2)
        return;
    const bool is_unchanged =
        before && before->nodes.count == nodes->count &&
        memcmp(before->nodes.items, nodes->items, nodes->count * sizeof *nodes->items) == 0;
    finding->others =
        is_unchanged ? before->others : cluster_names(cluster, nodes->items + 1, nodes->count - 1);
}

static const struct fix *fix_of(const struct check_input *input, enum check_remedy kind,
                                struct map *fixes)
{
    const bool must_bind = kind == REMEDY_OF_BINDING;
    const struct label key = text_label("%p %d", (const void *)input->placement->job, must_bind);
    if (!map_get(fixes, key.text))
        map_set(fixes, key.text, fix_create(input, must_bind));
    return map_get(fixes, key.text);
}

/* A change to one job is a fix only if no job of the user's is left in a collision. */
static bool needs_more_jobs(const struct check_input *input, const struct fact *fact)
{
    size_t ours = 0;
    for (size_t i = 0; i < fact->job_count; i++)
        if (!placements_is_other(input->placements, fact->jobs[i].job))
            ours++;
    return fact->job_count > 2 && ours > 1;
}

/* A failed expectation is one line, with no more than what to paste. */
static void add_fix(struct finding *finding, const struct fix *fix)
{
    const bool is_tested = remedy_is_change(&fix->remedy);
    if (is_tested)
        finding->remedy = remedy_copy(&fix->remedy);
    if (is_tested && finding->check->topic == ABOUT_EXPECTATION) {
        free(finding->fix);
        finding->fix = remedy_text(&fix->remedy, NULL);
    } else if (is_tested || !fix->is_vague || !finding->fix) {
        alloc_replace(&finding->fix, fix->text);
    }
}

void finding_complete(struct finding *finding, struct check_input input, struct map *fixes)
{
    const struct wording *wording = &finding->first->wording;
    const enum check_remedy remedy = finding->check->remedy;
    const char *cause = "";
    finding->fix = alloc_string(wording->fix);
    finding->script = alloc_string(wording->script);
    if (remedy != REMEDY_NONE && (remedy != REMEDY_IF_NO_FIX || !wording->fix) &&
        !needs_more_jobs(&input, finding->first)) {
        input.placement = placements_find(input.placements, finding->job);
        const struct fix *fix = fix_of(&input, remedy, fixes);
        add_fix(finding, fix);
        if (check_is_of_node(finding->check) && remedy == REMEDY_OF_PLACEMENT)
            cause = fix->cause;
    }
    finding->message =
        *finding->others.text
            ? alloc_printf("%s%s Likewise on %s.", wording->message, cause, finding->others.text)
            : alloc_printf("%s%s", wording->message, cause);
    finding->first = NULL;
}

const struct number_list *finding_suspects(const struct finding *finding)
{
    return finding->suspects.count ? &finding->suspects : &finding->ranks;
}

static void finding_destroy(struct finding *finding)
{
    free(finding->key);
    number_list_clear(&finding->ranks);
    number_list_clear(&finding->suspects);
    index_list_clear(&finding->nodes);
    hwloc_bitmap_free(finding->cpus);
    free(finding->message);
    free(finding->fix);
    free(finding->script);
    remedy_clear(&finding->remedy);
    free(finding);
}

void findings_add(struct findings *findings, struct finding *finding)
{
    *ARRAY_PUSH(findings->items, findings->count) = finding;
}

int findings_position(const struct findings *findings, const char *key)
{
    for (size_t i = 0; i < findings->count; i++)
        if (strcmp(findings->items[i]->key, key) == 0)
            return (int)i;
    return -1;
}

size_t findings_warnings(const struct findings *findings)
{
    size_t count = 0;
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i]->severity == SEVERITY_WARNING)
            count++;
    return count;
}

void findings_clear(struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        finding_destroy(findings->items[i]);
    free(findings->items);
    *findings = (struct findings){ 0 };
}
