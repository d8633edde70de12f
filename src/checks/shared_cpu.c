/* shared-cpu: several ranks have more busy threads on some PUs than there are PUs. */
#include "facts/check.h"
#include "facts/sharing.h"
#include "util/alloc.h"

/* One rank's own threads are for threads-confined. */
static void run(const struct check_input *input, struct facts *facts)
{
    if (sharing_is_ruled_out(input->node))
        return;
    AUTO_CLEAR(demands_clear) struct demands demands = demands_on(input->node);
    AUTO_CLEAR(oversubscriptions_clear)
    struct oversubscriptions found =
        sharing_find(input->node, demands.items, demands.count, PLACE_PU);
    EACH_ITEM (struct oversubscription, at, found.groups, found.count)
        if (demands.items[hwloc_bitmap_first(at->tasks)].rank !=
            demands.items[hwloc_bitmap_last(at->tasks)].rank)
            sharing_add_fact(facts, &demands, at);
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    return sharing_describe(input, facts, PLACE_PU);
}

const struct check shared_cpu_check = {
    .id = "shared-cpu",
    .scope = SCOPE_NODE,
    .trigger = ON_BINDING,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_WARNING,
    .remedy = REMEDY_OF_PLACEMENT,
    .explains_waiting = true,
    .slows_ranks = true,
    .headline = "Ranks share CPUs",
    .explains = 1 << LOSS_QUEUED,
    .run = run,
    .describe = describe,
};
