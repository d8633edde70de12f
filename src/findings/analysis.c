/* Keeps the conclusions up to date. */
#include "findings/analysis.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "arch/profiles.h"
#include "findings/job_checks.h"
#include "util/alloc.h"

struct analysis *analysis_create(struct cluster *cluster, unsigned hold)
{
    struct analysis *analysis = alloc_zeroed(1, sizeof *analysis);
    analysis->cluster = cluster;
    analysis->hold = hold;
    analysis->nodes = alloc_zeroed(cluster->count, sizeof *analysis->nodes);
    analysis->first_seen = alloc_check(json_object());
    analysis->generation = cluster->generation - 1;
    analysis->comparing.slurm =
        cluster->info->scheduler && strcmp(cluster->info->scheduler, "slurm") == 0;
    return analysis;
}

static void clear_node(struct node_analysis *state)
{
    free(state->patterns);
    state->patterns = NULL;
    state->pattern_count = 0;
    faults_clear(&state->of_binding);
    faults_clear(&state->of_load);
}

static void clear_jobs(struct analysis *analysis)
{
    for (size_t j = 0; j < analysis->job_count; j++) {
        placement_clear(&analysis->placements[j]);
        free(analysis->verdicts[j].words);
        findings_clear(&analysis->verdicts[j].setup);
    }
    free(analysis->placements);
    free(analysis->verdicts);
    analysis->job_count = analysis->rank_count = 0;
}

void analysis_destroy(struct analysis *analysis)
{
    if (!analysis)
        return;
    for (size_t i = 0; i < analysis->cluster->count; i++)
        clear_node(&analysis->nodes[i]);
    clear_jobs(analysis);
    comparison_destroy(analysis->comparison);
    free(analysis->compared);
    findings_clear(&analysis->findings);
    json_decref(analysis->first_seen);
    free(analysis->nodes);
    free(analysis);
}

/* Besides the masks, how many threads are busy decides when a domain is full. */
static uint64_t key_of(const struct node *node)
{
    uint64_t key =
        (uint64_t)node->binding_generation << 2 | (node->same_as ? 2 : 0) | node_has_data(node);
    for (size_t i = 0; i < node->rank_count; i++)
        if (node->ranks[i].busy_threads > 1)
            key = key * 1000003 + i * 8191 + (uint64_t)node->ranks[i].busy_threads;
    return key;
}

static void count_held(struct node_analysis *state, unsigned samples)
{
    bool present[FAULT_KINDS] = { false };
    for (size_t i = 0; i < state->of_binding.count; i++)
        present[state->of_binding.items[i].kind] = true;
    for (size_t i = 0; i < state->of_load.count; i++)
        present[state->of_load.items[i].kind] = true;
    for (enum fault_kind kind = 0; kind < FAULT_KINDS; kind++)
        state->held[kind] = present[kind] ? state->held[kind] + (samples != state->samples) : 0;
    state->samples = samples;
}

/* Returns whether its patterns have changed. */
static bool update_node(const struct cluster *cluster, const struct node *node,
                        struct node_analysis *state)
{
    const uint64_t key = key_of(node);
    const bool changed = key != state->key;
    if (!changed && node->samples == state->samples)
        return false;
    if (changed) {
        clear_node(state);
        for (size_t next = 0; node_has_data(node) && !node->same_as && next < node->rank_count;
             next += state->patterns[state->pattern_count - 1].count) {
            const struct node_placement placement = node_placement_of(node, next);
            *ARRAY_PUSH(state->patterns, state->pattern_count) = placement;
        }
        if (state->pattern_count)
            faults_of_binding(&state->of_binding, cluster, node, state->patterns,
                              state->pattern_count);
    }
    state->key = key;
    faults_clear(&state->of_load);
    for (const struct node_placement *placement = state->patterns;
         placement && placement < state->patterns + state->pattern_count; placement++)
        faults_of_load(&state->of_load,
                       &(struct site){ cluster, node, placement, node->ranks + placement->first });
    count_held(state, node->samples);
    return changed;
}

/* A launch through ssh may lose the scheduler's variable. It is then taken for the watched job's,
 * unless another launch is known to be. */
static void mark_other_jobs(struct analysis *analysis)
{
    const char *watched = analysis->cluster->info->batch_job;
    bool found = false;
    for (size_t j = 0; watched && j < analysis->job_count; j++) {
        const char *batch = analysis->placements[j].batch_job;
        found |= batch && strcmp(batch, watched) == 0;
    }
    for (size_t j = 0; watched && j < analysis->job_count; j++) {
        struct placement *placement = &analysis->placements[j];
        placement->is_other =
            placement->batch_job ? strcmp(placement->batch_job, watched) != 0 : found;
    }
}

static void judge_jobs(struct analysis *analysis)
{
    const struct cluster *cluster = analysis->cluster;
    struct placement **of_job = alloc_zeroed(cluster->jobs.count, sizeof *of_job);
    clear_jobs(analysis);
    analysis->placements = alloc_zeroed(cluster->jobs.count, sizeof *analysis->placements);
    analysis->verdicts = alloc_zeroed(cluster->jobs.count, sizeof *analysis->verdicts);

    for (size_t i = 0; i < cluster->count; i++) {
        for (size_t p = 0; p < analysis->nodes[i].pattern_count; p++) {
            const struct node_placement *on_node = &analysis->nodes[i].patterns[p];
            struct placement **slot = &of_job[on_node->job->index];
            if (!*slot)
                *slot = &analysis->placements[analysis->job_count++];
            (*slot)->job = on_node->job;
            struct placement *placement = *slot;
            *ARRAY_PUSH(placement->shares, placement->share_count) =
                (struct node_share){ i, *on_node };
            analysis->rank_count += on_node->count;
        }
    }
    free(of_job);
    for (size_t j = 0; j < analysis->job_count; j++)
        placement_judge(&analysis->placements[j], cluster);
    mark_other_jobs(analysis);
    for (size_t j = 0; j < analysis->job_count; j++) {
        const struct placement *placement = &analysis->placements[j];
        cluster->jobs.jobs[placement->job->index]->was_whole |=
            placement->size == (long)placement->rank_count;
        analysis->verdicts[j].words = placement_text(&analysis->placements[j], cluster);
        job_check_setup(&analysis->verdicts[j].setup, cluster, &analysis->placements[j]);
    }
}

static void compare_nodes(struct analysis *analysis)
{
    const struct cluster *cluster = analysis->cluster;
    size_t *compared, count;
    comparison_destroy(analysis->comparison);
    free(analysis->compared);
    analysis->comparison =
        profiles_compare(cluster, analysis->compares_front_end ? cluster->front_end : NULL,
                         &analysis->comparing, &compared, &count);
    analysis->compared = compared;
    analysis->compared_count = count;
    for (size_t i = 0; i < cluster->count; i++)
        analysis->nodes[i].odd = false;
    for (size_t i = 0; i < analysis->compared_count; i++)
        analysis->nodes[analysis->compared[i]].odd = analysis->comparison->odd[i];
}

static bool is_watched(const struct analysis *analysis, const struct job *job)
{
    const struct placement *placement = analysis_placement_of(analysis, job);
    return placement && !placement->is_other;
}

static bool is_shown(const struct analysis *analysis, size_t node, const struct fault *fault)
{
    return (is_watched(analysis, fault->job) || is_watched(analysis, fault->rival)) &&
           analysis->cluster->nodes[node].state == NODE_UP &&
           (analysis->hold <= 1 || analysis->nodes[node].held[fault->kind] >= analysis->hold);
}

/* The faults of one kind and job become one finding, with the first node's as its example. */
static void merge_faults(struct analysis *analysis)
{
    const struct cluster *cluster = analysis->cluster;
    struct findings *findings = &analysis->findings;
    size_t(*finding_of)[FAULT_KINDS] = alloc_zeroed(cluster->jobs.count, sizeof *finding_of);
    for (size_t i = 0; i < cluster->count; i++) {
        const struct node_analysis *state = &analysis->nodes[i];
        for (size_t f = 0; f < state->of_binding.count + state->of_load.count; f++) {
            const struct fault *fault = f < state->of_binding.count
                                            ? &state->of_binding.items[f]
                                            : &state->of_load.items[f - state->of_binding.count];
            size_t *number = &finding_of[fault->job->index][fault->kind];
            if (!is_shown(analysis, i, fault))
                continue;
            if (!*number) {
                const bool names_job = state->pattern_count > 1 && !fault->rival;
                findings_add(findings, fault_ids[fault->kind], SEVERITY_WARNING,
                             names_job
                                 ? alloc_printf("in job %s, %s", fault->job->id, fault->message)
                                 : alloc_string(fault->message),
                             alloc_string(fault->fix))
                    ->pu = hwloc_bitmap_first(fault->pus);
                *number = findings->count;
            }
            finding_add_node(&findings->items[*number - 1], i);
        }
    }
    for (struct finding *finding = findings->items;
         finding && finding < findings->items + findings->count; finding++) {
        char *rest = cluster_fold(cluster, finding->nodes + 1, finding->node_count - 1);
        char *message = alloc_printf("On %s, %s%s%s%s", cluster->nodes[finding->nodes[0]].name,
                                     finding->message, *rest ? " Likewise on " : "",
                                     text_shorten(rest, 60).text, *rest ? "." : "");
        free(finding->message);
        finding->message = message;
        free(rest);
    }
    free(finding_of);
}

/* Move on those of a job's findings that have held for long enough. */
static void add_held(struct analysis *analysis, json_t *seen, const char *job,
                     const struct findings *found)
{
    const json_int_t now = (json_int_t)analysis->cluster->intervals;
    for (size_t i = 0; i < found->count; i++) {
        char *key = alloc_printf("%s %s", found->items[i].id, job);
        const json_t *before = json_object_get(analysis->first_seen, key);
        const json_int_t first =
            before && json_integer_value(before) <= now ? json_integer_value(before) : now;
        json_object_set_new_nocheck(seen, key, json_integer(first));
        if (now - first + 1 >= analysis->hold)
            findings_append(&analysis->findings, &(struct findings){ &found->items[i], 1 });
        free(key);
    }
}

static void check_jobs(struct analysis *analysis)
{
    json_t *seen = alloc_check(json_object());
    struct findings found = { 0 };
    for (size_t j = 0; j < analysis->job_count; j++) {
        const struct placement *placement = &analysis->placements[j];
        if (placement->is_other)
            continue;
        job_check_progress(&found, analysis->cluster, placement);
        add_held(analysis, seen, placement->job->id, &analysis->verdicts[j].setup);
        add_held(analysis, seen, placement->job->id, &found);
        findings_clear(&found);
    }
    job_check_nodes(&found, analysis->cluster, analysis->placements, analysis->job_count);
    add_held(analysis, seen, "", &found);
    findings_clear(&found);
    json_decref(analysis->first_seen);
    analysis->first_seen = seen;
}

void analysis_update(struct analysis *analysis)
{
    struct cluster *cluster = analysis->cluster;
    cluster_settle(cluster);
    bool changed = analysis->generation != cluster->generation;
    analysis->generation = cluster->generation;
    for (size_t i = 0; i < cluster->count; i++) {
        changed |= update_node(cluster, &cluster->nodes[i], &analysis->nodes[i]);
        analysis->nodes[i].warnings = 0;
    }
    if (changed) {
        judge_jobs(analysis);
        compare_nodes(analysis);
    }
    struct findings *findings = &analysis->findings;
    findings_clear(findings);
    merge_faults(analysis);
    findings_append(findings, &analysis->comparison->findings);
    check_jobs(analysis);
    findings_sort(findings);
    for (size_t f = 0; f < findings_warnings(findings); f++)
        for (size_t n = 0; n < findings->items[f].node_count; n++)
            analysis->nodes[findings->items[f].nodes[n]].warnings++;
}

void analysis_marked_pus(const struct analysis *analysis, size_t node, hwloc_bitmap_t pus)
{
    const struct faults *const lists[] = { &analysis->nodes[node].of_binding,
                                           &analysis->nodes[node].of_load };
    hwloc_bitmap_zero(pus);
    for (size_t l = 0; l < COUNT_OF(lists); l++)
        for (size_t f = 0; f < lists[l]->count; f++)
            if (is_shown(analysis, node, &lists[l]->items[f]))
                hwloc_bitmap_or(pus, pus, lists[l]->items[f].pus);
}

const struct placement *analysis_placement_of(const struct analysis *analysis,
                                              const struct job *job)
{
    for (size_t j = 0; j < analysis->job_count; j++)
        if (analysis->placements[j].job == job)
            return &analysis->placements[j];
    return NULL;
}

char *analysis_job_line(const struct analysis *analysis, const struct placement *placement)
{
    return alloc_printf("job %s (%s, %s%s): %s", placement->job->id, job_title(placement->job),
                        text_count(placement->rank_count, "rank").text,
                        placement->is_other ? ", another batch job" : "",
                        analysis->verdicts[placement - analysis->placements].words);
}
