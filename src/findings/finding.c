/* Merges facts into a finding, and words it. */
#include "findings/finding.h"

#include <stdlib.h>
#include <string.h>

#include "findings/fix.h"
#include "util/alloc.h"
#include "util/hash.h"

char *finding_key(const struct fact *fact)
{
    struct buffer key = { 0 };
    buffer_printf(&key, "%s", fact->check->id);
    for (size_t i = 0; i < fact->job_count; i++) {
        char *job = job_key(fact->jobs[i].job);
        buffer_printf(&key, "\n%s", job);
        free(job);
    }
    return buffer_take(&key);
}

struct finding *finding_create(char *key, struct fact *fact, const struct job *job,
                               const struct check_settings *settings)
{
    struct finding *finding = alloc_zeroed(1, sizeof *finding);
    finding->check = fact->check;
    finding->id = fact->check->id;
    finding->severity = fact->is_mild ? SEVERITY_INFO : check_severity(fact->check, settings);
    finding->key = key;
    finding->job = job;
    finding->cpus = cpus_create();
    finding->value = fact->value;
    number_list_add_all(&finding->suspects, &fact->suspects);
    finding_add_fact(finding, fact);
    return finding;
}

bool finding_is_on_node(const struct finding *finding)
{
    return finding->check->scope == SCOPE_NODE || finding->check->scope == SCOPE_JOB_ON_NODE;
}

void finding_add_fact(struct finding *finding, struct fact *fact)
{
    index_list_add_all(&finding->nodes, &fact->nodes);
    if (!finding_is_on_node(finding) || finding->nodes.count == 1) {
        *ARRAY_PUSH(finding->facts.items, finding->facts.count) = fact;
        hwloc_bitmap_or(finding->cpus, finding->cpus, fact->cpus);
    }
    for (size_t i = 0; i < fact->job_count; i++)
        if (fact->jobs[i].job == finding->job)
            number_list_add_all(&finding->ranks, &fact->jobs[i].ranks);
    finding->facts_hash = hash_add(finding->facts_hash, fact->serial);
}

/* The first node is the example for all. */
static char *name_nodes(const struct finding *finding, const struct check_input *input,
                        const char *message)
{
    const struct index_list *nodes = &finding->nodes;
    struct buffer text = { 0 };
    buffer_printf(&text, "On %s, ", input->node->name);
    if (input->on_node->count > 1 && finding->facts.items[0]->job_count == 1)
        buffer_printf(&text, "in job %s, ", finding->job->id);
    buffer_printf(&text, "%s", message);
    if (nodes->count > 1)
        buffer_printf(&text, " Likewise on %s.",
                      cluster_names(input->cluster, nodes->items + 1, nodes->count - 1).text);
    return buffer_take(&text);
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
static void add_fix(struct finding *finding, const struct fix *fix, struct wording *wording)
{
    const bool is_tested = remedy_is_change(&fix->remedy);
    if (is_tested)
        finding->remedy = remedy_copy(&fix->remedy);
    if (is_tested && finding->check->topic == ABOUT_EXPECTATION) {
        free(wording->fix);
        wording->fix = remedy_text(&fix->remedy, NULL);
    } else if (is_tested || !fix->is_vague || !wording->fix) {
        alloc_replace(&wording->fix, fix->text);
    }
    if (finding_is_on_node(finding) && finding->check->remedy == REMEDY_OF_PLACEMENT) {
        char *message = alloc_printf("%s%s", wording->message, fix->cause);
        free(wording->message);
        wording->message = message;
    }
}

void finding_word(struct finding *finding, struct check_input input, struct map *fixes)
{
    if (finding->job)
        input.placement = placements_find(input.placements, finding->job);
    if (finding_is_on_node(finding)) {
        input.node = &input.cluster->nodes[finding->nodes.items[0]];
        input.on_node = &input.placements->nodes[finding->nodes.items[0]];
        input.job = check_job_on_node(&input, finding->job);
    }
    struct wording wording = finding->check->describe(&input, &finding->facts);
    const enum check_remedy remedy = finding->check->remedy;
    if (remedy != REMEDY_NONE && (remedy != REMEDY_IF_NO_FIX || !wording.fix) &&
        !needs_more_jobs(&input, finding->facts.items[0]))
        add_fix(finding, fix_of(&input, remedy, fixes), &wording);
    finding->fix = wording.fix;
    finding->script = wording.script;
    finding->message = wording.message;
    if (finding_is_on_node(finding)) {
        finding->message = name_nodes(finding, &input, wording.message);
        free(wording.message);
    }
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
    free(finding->facts.items);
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
