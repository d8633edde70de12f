/* A plan is classified as its own policy, on random machines. */
#include "unit.h"

#include <stdlib.h>

#include "findings/analysis.h"
#include "placement/plan.h"
#include "placement/planned.h"

enum { ROUNDS = 600 };

static int between(unsigned *seed, int low, int high)
{
    return low + rand_r(seed) % (high - low + 1);
}

/* PU numbers are interleaved at random, since only the tree may count. */
static struct topo *random_topo(unsigned *seed)
{
    static const char *const orders[] = { "", "(indexes=core:pu)", "(indexes=pack:core:pu)" };
    const int packs = between(seed, 1, 4), groups = between(seed, 1, 2), l3 = between(seed, 1, 3);
    const int l2 = between(seed, 1, 3), cores = between(seed, 1, 2), pus = between(seed, 1, 2);
    struct error err;
    struct topo *topo = topo_from_description(
        text_label("pack:%d group:%d [numa] l3:%d l2:%d core:%d pu:%d%s", packs, groups, l3, l2,
                   cores, pus, orders[between(seed, 0, 2)])
            .text,
        &err);
    assert_non_null(topo);
    return topo;
}

/* Returns whether the plan could be made. */
static bool check_plan(const struct plan *plan, const struct topo *topo,
                       const struct registry *registry)
{
    struct session_info info = { .interval_ms = 1000 };
    struct error err;
    hwloc_bitmap_t *masks = plan_masks(plan, topo, &err);
    if (!masks)
        return false;
    hostlist_add(&info.hosts, "n", NULL, 1, &err);
    struct cluster *cluster = planned_cluster_create(&info, registry, 0, topo, plan->open, masks);
    struct analysis *analysis = analysis_create(
        cluster, (struct analysis_settings){ .hold = 1, .checks.expectation = &plan->goal });
    analysis_update(analysis);
    assert_int_equal(analysis->placements.rank_count, plan->ranks);
    if (analysis->engine.failures.count)
        fail_msg("%s of %d x %d on %s: %s", policy_names[plan->goal.policy], plan->ranks,
                 plan->threads, topo_shape(topo).text, analysis->engine.failures.items[0]->message);
    if (analysis->engine.findings.count)
        fail_msg("%s", analysis->engine.findings.items[0]->message);
    plan_masks_destroy(masks);
    analysis_destroy(analysis);
    cluster_destroy(cluster);
    session_info_clear(&info);
    return true;
}

static void plans_are_classified_as_their_own_policy(void **state)
{
    (void)state;
    struct registry *registry = registry_create();
    unsigned seed = 3;
    int made = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct topo *topo = random_topo(&seed);
        struct plan plan = {
            { (enum policy)(round % 3), LEVEL_NONE }, 0, between(&seed, 1, 3), .open = topo->pus
        };
        const enum level level = (enum level)between(&seed, 0, 2 * LEVEL_COUNT);
        if (level < LEVEL_COUNT && topo->levels[level].is_significant)
            plan.goal.level = level;
        if (plan.threads < topo->core_count) { /* a lone rank on all cores is unbound */
            plan.ranks = between(&seed, 1, topo->core_count / plan.threads);
            const bool fits = check_plan(&plan, topo, registry);
            assert_true(fits || plan.threads > 1);
            made += fits;
        }
        topo_destroy(topo);
    }
    assert_true(made > ROUNDS / 2);
    registry_destroy(registry);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(
        plans_are_classified_as_their_own_policy) };
    setenv("HWLOC_PLUGINS_PATH", "/nonexistent", 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
