/* no-ranks: there is no job to hold to --expect. */
#include "facts/check.h"
#include "util/alloc.h"

static void run(const struct check_input *input, struct facts *facts)
{
    EACH_PLACEMENT (placement, input->placements)
        if (!placement->job->is_tasks && placement_is_watched(placement, input->cluster))
            return;
    facts_add(facts);
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    (void)input, (void)facts;
    return (struct wording){ .message = alloc_string("no ranks were found"),
                             .headline = alloc_string("No ranks were found"),
                             .fix = alloc_string("--wait SECONDS waits for a job to start") };
}

const struct check no_ranks_check = {
    .id = "no-ranks",
    .scope = SCOPE_CLUSTER,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_EXPECTATION,
    .severity = SEVERITY_WARNING,
    .run = run,
    .describe = describe,
};
