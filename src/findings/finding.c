/* Merges facts into a finding. */
#include "findings/finding.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

struct finding *finding_create(const struct fact *first, const struct check_settings *settings,
                               struct cost cost)
{
    struct finding *finding = alloc_zeroed(1, sizeof *finding);
    finding->check = first->check;
    finding->id = first->check->id;
    finding->severity = first->is_mild ? SEVERITY_INFO : check_severity(first->check, settings);
    if (first->check->grading != GRADE_FIXED)
        finding->severity = cost.severity;
    finding->cost = cost;
    finding->key = alloc_string(first->key);
    finding->references = 1;
    finding->job = first->job;
    finding->job_id = alloc_string(first->job ? first->job->id : NULL);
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

enum verdict_state finding_state(const struct finding *finding)
{
    if (finding->severity != SEVERITY_WARNING)
        return STATE_OK;
    if (finding->check->ends_job || finding->check->stops_job)
        return finding->check->ends_job ? STATE_FAILED : STATE_HUNG;
    return finding->check->slows_ranks || finding->cost.percent > 0 ? STATE_SLOW : STATE_AT_RISK;
}

char *finding_headline(const struct finding *finding, const struct cluster *cluster)
{
    char *text =
        finding->headline ? alloc_printf("%s.", finding->headline)
        : finding->check->headline
            ? alloc_printf("%s on %s.", finding->check->headline,
                           cluster_names(cluster, finding->nodes.items, finding->nodes.count).text)
            : alloc_string(finding->message);
    /* A rank gets a capital; a program's name does not. */
    if (text_matches(text, (const char *const[]){ "rank *", "ranks *", "process *", NULL }))
        *text = (char)toupper((unsigned char)*text);
    return text;
}

struct label finding_cost_text(const struct finding *finding)
{
    return finding->cost.percent >= 1
               ? text_label(" Cost: %.0f%% of the core time.", finding->cost.percent)
               : text_label("%s", "");
}

int finding_compare(const struct finding *first, const struct finding *second)
{
    if (finding_state(first) != finding_state(second))
        return COMPARE(finding_state(first), finding_state(second));
    const int by_cost =
        COMPARE(fmax(round(second->cost.percent), 0), fmax(round(first->cost.percent), 0));
    return by_cost ? by_cost
                   : check_gravity(second->check, second->severity) -
                         check_gravity(first->check, first->severity);
}

const struct number_list *finding_suspects(const struct finding *finding)
{
    return finding->suspects.count ? &finding->suspects : &finding->ranks;
}

struct finding *finding_acquire(struct finding *finding)
{
    finding->references++;
    return finding;
}

void finding_release(struct finding *finding)
{
    if (!finding || --finding->references)
        return;
    free(finding->job_id);
    free(finding->key);
    number_list_clear(&finding->ranks);
    number_list_clear(&finding->suspects);
    index_list_clear(&finding->nodes);
    hwloc_bitmap_free(finding->cpus);
    free(finding->message);
    free(finding->headline);
    free(finding->advice.text);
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
    EACH_FINDING (finding, findings)
        if (finding->severity == SEVERITY_WARNING)
            count++;
    return count;
}

void findings_clear(struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        finding_release(findings->items[i]);
    free(findings->items);
    *findings = (struct findings){ 0 };
}
