/* Merges facts into a finding, and words it. */
#include "findings/finding.h"

#include <stdlib.h>
#include <string.h>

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
    finding->severity = check_severity(fact->check, settings);
    finding->key = key;
    finding->job = job;
    finding->cpus = cpus_create();
    finding->value = fact->value;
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

void finding_word(struct finding *finding, struct check_input input)
{
    if (finding->job)
        input.placement = placements_find(input.placements, finding->job);
    if (finding_is_on_node(finding)) {
        input.node = &input.cluster->nodes[finding->nodes.items[0]];
        input.on_node = &input.placements->nodes[finding->nodes.items[0]];
        input.job = check_job_on_node(&input, finding->job);
    }
    const struct wording wording = finding->check->describe(&input, &finding->facts);
    finding->fix = wording.fix;
    finding->message = wording.message;
    if (finding_is_on_node(finding)) {
        finding->message = name_nodes(finding, &input, wording.message);
        free(wording.message);
    }
}

void finding_destroy(struct finding *finding)
{
    free(finding->key);
    number_list_clear(&finding->ranks);
    index_list_clear(&finding->nodes);
    hwloc_bitmap_free(finding->cpus);
    free(finding->facts.items);
    free(finding->message);
    free(finding->fix);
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
