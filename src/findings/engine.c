/* Makes findings, in five steps:
 *
 *   run     the checks whose input has changed; the facts of the others are kept, with their words
 *   charge  each loss of a job to the check that explains it
 *   filter  out the facts of lost nodes, and those that another fact explains
 *   hold    back a fact until it has been there for long enough, by check, job and node
 *   merge   the facts of one check about the same jobs, and give each finding its fix */
#include "findings/engine.h"

#include <stdlib.h>
#include <string.h>

#include "checks/table.h"
#include "findings/check_run.h"
#include "findings/complete.h"
#include "findings/costs.h"
#include "remedy/fix.h"
#include "util/alloc.h"

/* The facts of one node, or of everything else. */
struct fact_cache {
    struct facts by_trigger[TRIGGER_COUNT];
    unsigned binding_version, hardware_version; /* of the inputs that they were made from */
    bool had_figures;                           /* the node, at that time */
    /* So many had been measured: the node's samples, or the cluster's intervals. */
    uint64_t intervals;
    bool has_new_interval; /* since the update before */
};

/* One update's work. */
struct engine_pass {
    struct engine *engine;
    const struct check_input *input;
    struct map held, by_key;
    struct findings merged;
    struct node_findings *nodes;
};

struct engine engine_create(size_t node_count, unsigned hold)
{
    return (struct engine){ .nodes = alloc_zeroed(node_count, sizeof(struct node_findings)),
                            .hold = hold,
                            .node_count = node_count,
                            .node_facts = alloc_zeroed(node_count, sizeof(struct fact_cache)),
                            .job_facts = alloc_zeroed(1, sizeof(struct fact_cache)) };
}

/* The checks of one scope and trigger that the user wants and that can run, ending with NULL. */
struct check_list {
    const struct check *items[MAX_CHECKS + 1];
};

/* An obstacle may read all ranks of the node, so this is asked once and not for each job. */
static bool can_run(const struct check *check, const struct check_input *input)
{
    return !input->node || ((input->node->machine.devices.count || !check->needs_devices) &&
                            (input->node->ranks.may_queue || !check->needs_queue) &&
                            !check_obstacle(check, input->cluster, input->node));
}

static struct check_list list_checks(const struct check_input *input, enum check_scope scope,
                                     enum check_trigger trigger)
{
    struct check_list list = { { NULL } };
    const struct check **next = list.items;
    for (const struct check *const *check = checks; *check; check++)
        if ((*check)->scope == scope && (*check)->trigger == trigger &&
            check_is_wanted(*check, input->settings) && can_run(*check, input))
            *next++ = *check;
    return list;
}

static void run_checks(const struct check_input *input, const struct check_list *list,
                       struct facts *into)
{
    for (const struct check *const *check = list->items; *check; check++)
        check_run(*check, input, into);
}

static void run_on_node(struct engine *engine, struct check_input input, size_t index,
                        enum check_trigger trigger)
{
    struct facts *facts = &engine->node_facts[index].by_trigger[trigger];
    facts_clear(facts);
    input.node = &input.cluster->nodes[index];
    input.on_node = &input.placements->nodes[index];
    if (!input.on_node->count)
        return;
    input.binding_facts = &engine->node_facts[index].by_trigger[ON_BINDING];
    const struct check_list of_node = list_checks(&input, SCOPE_NODE, trigger),
                            of_job = list_checks(&input, SCOPE_JOB_ON_NODE, trigger);
    run_checks(&input, &of_node, facts);
    for (size_t i = 0; i < input.on_node->count; i++) {
        input.job = job_on_node_of(input.cluster, input.node, &input.on_node->jobs[i]);
        run_checks(&input, &of_job, facts);
    }
}

static void run_on_jobs(struct engine *engine, struct check_input input, enum check_trigger trigger)
{
    struct facts *facts = &engine->job_facts->by_trigger[trigger];
    facts_clear(facts);
    const struct check_list of_job = list_checks(&input, SCOPE_JOB, trigger),
                            of_cluster = list_checks(&input, SCOPE_CLUSTER, trigger);
    EACH_PLACEMENT (placement, input.placements) {
        input.placement = placement;
        input.account = &input.accounts->jobs[placement - input.placements->jobs];
        run_checks(&input, &of_job, facts);
    }
    input.placement = NULL;
    input.account = NULL;
    run_checks(&input, &of_cluster, facts);
}

static void note_intervals(struct fact_cache *cache, uint64_t intervals)
{
    cache->has_new_interval = cache->intervals != intervals;
    cache->intervals = intervals;
}

static void run_changed(struct engine *engine, const struct check_input *input,
                        unsigned hardware_version)
{
    for (size_t i = 0; i < engine->node_count; i++) {
        struct fact_cache *cache = &engine->node_facts[i];
        const struct node *node = &input->cluster->nodes[i];
        const bool rebound =
            version_is_new(&cache->binding_version, input->placements->nodes[i].version);
        note_intervals(cache, node->sample.version);
        if (rebound)
            run_on_node(engine, *input, i, ON_BINDING);
        if (rebound || cache->has_new_interval || cache->had_figures != node_has_figures(node))
            run_on_node(engine, *input, i, ON_SAMPLE);
        cache->had_figures = node_has_figures(node);
    }
    struct fact_cache *cache = engine->job_facts;
    if (version_is_new(&cache->hardware_version, hardware_version))
        run_on_jobs(engine, *input, ON_HARDWARE);
    if (version_is_new(&cache->binding_version, input->placements->version))
        run_on_jobs(engine, *input, ON_BINDING);
    run_on_jobs(engine, *input, ON_SAMPLE);
    note_intervals(cache, input->cluster->intervals);
}

static void charge_losses(struct engine *engine, const struct check_input *input)
{
    for (enum check_trigger trigger = 0; trigger < ON_LOSSES; trigger++) {
        for (size_t i = 0; i < engine->node_count; i++)
            if (input->cluster->nodes[i].link.state == NODE_UP)
                costs_claim(input, &engine->node_facts[i].by_trigger[trigger]);
        costs_claim(input, &engine->job_facts->by_trigger[trigger]);
    }
    costs_release_small(input->accounts);
    run_on_jobs(engine, *input, ON_LOSSES);
    costs_claim(input, &engine->job_facts->by_trigger[ON_LOSSES]);
}

/* Counted by the watched job alone, so that it goes on while those it collides with come and go. */
static bool has_held(struct engine_pass *pass, const struct fact_cache *cache,
                     const struct fact *fact)
{
    const struct engine *engine = pass->engine;
    if (engine->hold <= 1 || fact->check->trigger == ON_HARDWARE || fact->check->is_urgent)
        return true;
    const long node = cache == engine->job_facts ? -1 : cache - engine->node_facts;
    AUTO_FREE char *key =
        alloc_printf("%s %ld %s", fact->check->id, node, fact->job ? fact->job->id : "");
    struct held_fact *held = map_get(&pass->held, key);
    if (!held) {
        const struct held_fact *before = map_get(&engine->held, key);
        held = alloc_zeroed(1, sizeof *held);
        *held = (struct held_fact){ node, cache->intervals, cache->intervals };
        if (before && before->last <= held->last) /* else a replay has gone back */
            held->since = before->since;
        else if (cache->has_new_interval && held->since)
            held->since--;
        map_set(&pass->held, key, held);
    }
    return held->last - held->since >= engine->hold;
}

/* A node that is lost, or has just come back, does not show that a fact has gone. */
static void keep_if_unmeasured(void *context, const char *key, void *value)
{
    struct engine_pass *pass = context;
    const struct held_fact *held = value;
    const struct node *node = held->node < 0 ? NULL : &pass->input->cluster->nodes[held->node];
    if (node && !node_has_figures(node) && node->sample.version == held->last &&
        !map_get(&pass->held, key))
        map_set(&pass->held, key, memcpy(alloc_zeroed(1, sizeof *held), held, sizeof *held));
}

static void merge(struct engine_pass *pass, const struct fact *fact)
{
    struct finding *finding = map_get(&pass->by_key, fact->key);
    if (!finding) {
        finding = finding_create(fact, pass->input->settings, cost_of_fact(pass->input, fact));
        finding->order = pass->merged.count;
        map_set(&pass->by_key, fact->key, finding);
        findings_add(&pass->merged, finding);
    }
    finding_add_fact(finding, fact);
    if (check_is_of_node(fact->check) && finding->severity == SEVERITY_WARNING) {
        struct node_findings *node = &pass->nodes[fact->nodes.items[0]];
        if (!node->marked)
            node->marked = cpus_create();
        hwloc_bitmap_or(node->marked, node->marked, fact->cpus);
    }
}

static bool is_explained(const struct engine_pass *pass, const struct fact_cache *cache,
                         const struct fact *fact)
{
    if (fact->check->grading == GRADE_OF_LOSS && !cost_of_fact(pass->input, fact).losses)
        return true;
    for (enum check_trigger t = 0; fact->check->is_last_resort && t < TRIGGER_COUNT; t++)
        for (size_t i = 0; i < cache->by_trigger[t].count; i++)
            if (cache->by_trigger[t].items[i]->check->explains_waiting &&
                fact_has_job(cache->by_trigger[t].items[i], fact->job))
                return true;
    return false;
}

static void take_facts(struct engine_pass *pass, const struct fact_cache *cache)
{
    static const enum check_trigger order[] = { ON_HARDWARE, ON_BINDING, ON_SAMPLE, ON_LOSSES };
    for (size_t t = 0; t < COUNT_OF(order); t++) {
        const struct facts *facts = &cache->by_trigger[order[t]];
        for (size_t i = 0; i < facts->count; i++)
            if (!is_explained(pass, cache, facts->items[i]) &&
                has_held(pass, cache, facts->items[i]))
                merge(pass, facts->items[i]);
    }
}

static void free_fix(void *fix)
{
    fix_destroy(fix);
}

static int worst_first(const void *a, const void *b)
{
    const struct finding *first = *(struct finding *const *)a,
                         *second = *(struct finding *const *)b;
    const int order = finding_compare(first, second);
    return order ? order : COMPARE(first->order, second->order);
}

static void add_findings(struct engine *engine, const struct findings *merged)
{
    for (size_t i = 0; i < merged->count; i++) {
        struct finding *finding = merged->items[i];
        if (finding->check->topic == ABOUT_EXPECTATION) {
            findings_add(&engine->failures, finding);
            continue;
        }
        findings_add(&engine->findings, finding);
        for (size_t n = 0; finding->severity == SEVERITY_WARNING && n < finding->nodes.count; n++)
            engine->nodes[finding->nodes.items[n]].warnings++;
    }
}

static void clear_results(struct engine *engine)
{
    for (size_t i = 0; i < engine->node_count; i++)
        hwloc_bitmap_free(engine->nodes[i].marked);
    free(engine->nodes);
    findings_clear(&engine->findings);
    findings_clear(&engine->failures);
    map_clear(&engine->held, free);
    map_clear(&engine->by_key, NULL);
}

void engine_prepare(struct engine *engine, const struct check_input *input,
                    unsigned hardware_version)
{
    struct engine_pass *pass = engine->prepared = alloc_zeroed(1, sizeof *pass);
    *pass = (struct engine_pass){ engine, input,
                                  .nodes = alloc_zeroed(engine->node_count, sizeof *pass->nodes) };
    if (engine->job_facts->binding_version != input->placements->version)
        map_clear(&engine->fixes, free_fix);
    run_changed(engine, input, hardware_version);
    charge_losses(engine, input);
    for (size_t i = 0; i < engine->node_count; i++)
        if (input->cluster->nodes[i].link.state == NODE_UP)
            take_facts(pass, &engine->node_facts[i]);
    take_facts(pass, engine->job_facts);
    map_each(&engine->held, keep_if_unmeasured, pass);
    for (size_t i = 0; i < pass->merged.count; i++) {
        struct finding *finding = pass->merged.items[i];
        number_list_sort(&finding->ranks);
        finding_name_nodes(finding, map_get(&engine->by_key, finding->key), input->cluster);
    }
    complete_findings(&pass->merged, input, &engine->fixes);
    if (pass->merged.count)
        qsort(pass->merged.items, pass->merged.count, sizeof(struct finding *), worst_first);
}

const struct findings *engine_prepared_findings(const struct engine *engine)
{
    return &engine->prepared->merged;
}

void engine_publish(struct engine *engine)
{
    struct engine_pass *pass = engine->prepared;
    clear_results(engine);
    engine->held = pass->held;
    engine->by_key = pass->by_key;
    engine->nodes = pass->nodes;
    engine->prepared = NULL;
    add_findings(engine, &pass->merged);
    free(pass->merged.items);
    free(pass);
}

static void cache_clear(struct fact_cache *cache)
{
    for (enum check_trigger trigger = 0; trigger < TRIGGER_COUNT; trigger++)
        facts_clear(&cache->by_trigger[trigger]);
}

void engine_clear(struct engine *engine)
{
    clear_results(engine);
    for (size_t i = 0; i < engine->node_count; i++)
        cache_clear(&engine->node_facts[i]);
    cache_clear(engine->job_facts);
    map_clear(&engine->fixes, free_fix);
    free(engine->node_facts);
    free(engine->job_facts);
}
