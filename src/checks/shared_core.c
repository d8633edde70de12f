/* shared-core: busy threads sit on sibling hardware threads while cores are free. */
#include "facts/check.h"
#include "facts/sharing.h"
#include "util/alloc.h"

/* Whether it is short of PUs too, and so another finding tells each job of the group. */
static bool is_short_of_pus(const struct demands *demands, const struct oversubscription *group,
                            hwloc_const_bitmap_t sharing_pus)
{
    const struct job *job = NULL;
    bool job_is_told = true;
    EACH_BIT (task, group->tasks) { /* tasks come job by job */
        if (demands->items[task].rank->job != job) {
            if (!job_is_told)
                return false;
            job = demands->items[task].rank->job;
            job_is_told = false;
        }
        if (hwloc_bitmap_isset(sharing_pus, (unsigned)task))
            job_is_told = true;
    }
    return job_is_told;
}

static bool has_free_core(const struct job_on_node *job)
{
    LOCAL_BITMAP(cores);
    job_on_node_free_cores(job, cores);
    return !hwloc_bitmap_iszero(cores);
}

static void run(const struct check_input *input, struct facts *facts)
{
    const struct node *node = input->node;
    if (node->machine.topo->smt < 2 || sharing_is_ruled_out(node))
        return;
    AUTO_CLEAR(demands_clear) struct demands demands = demands_on(node);
    AUTO_CLEAR(oversubscriptions_clear)
    struct oversubscriptions on_cores =
        sharing_find(node, demands.items, demands.count, PLACE_CORE);
    AUTO_CLEAR(oversubscriptions_clear)
    struct oversubscriptions on_pus =
        sharing_find(node, demands.items, on_cores.count ? demands.count : 0, PLACE_PU);
    LOCAL_BITMAP(sharing_pus);
    for (size_t i = 0; i < on_pus.count; i++)
        hwloc_bitmap_or(sharing_pus, sharing_pus, on_pus.groups[i].tasks);
    const struct job *full = NULL; /* the last that was found to have no free core */
    EACH_ITEM (struct oversubscription, at, on_cores.groups, on_cores.count) {
        const struct job_on_node job = sharing_job_to_move(input, &demands, at);
        if (job.job == full || is_short_of_pus(&demands, at, sharing_pus))
            continue;
        if (has_free_core(&job))
            sharing_add_fact(facts, &demands, at);
        else
            full = job.job;
    }
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    return sharing_describe(input, facts, PLACE_CORE);
}

const struct check shared_core_check = {
    .id = "shared-core",
    .scope = SCOPE_NODE,
    .trigger = ON_BINDING,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_WARNING,
    .remedy = REMEDY_OF_PLACEMENT,
    .slows_ranks = true,
    .headline = "Busy threads share cores beside free ones",
    .explains = 1 << LOSS_IMBALANCE | 1 << LOSS_UNUSED,
    .run = run,
    .describe = describe,
};
