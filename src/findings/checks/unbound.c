/* unbound: every rank of a job may run on all its CPUs. */
#include "findings/check.h"
#include "findings/helpers.h"
#include "util/alloc.h"

static void run(const struct check_input *input, struct facts *facts)
{
    const struct placement *placement = input->placement;
    if (placement->policies != 1 << POLICY_UNBOUND)
        return;
    struct number_list *ranks = fact_add_placement(facts_add(facts), placement);
    for (size_t i = 0; i < placement->rank_count; i++)
        number_list_add(ranks, placement->ranks[i].number);
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    (void)facts;
    return (struct wording){
        .message =
            alloc_printf("Job %s is not bound: the kernel may move its ranks between all its CPUs.",
                         input->placement->job->id),
        .fix = alloc_string("If that is not meant, give each rank cores of its own."),
    };
}

const struct check unbound_check = {
    .id = "unbound",
    .scope = SCOPE_JOB,
    .trigger = ON_BINDING,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_INFO,
    .remedy = REMEDY_OF_BINDING,
    .needs_launcher = true,
    .run = run,
    .describe = describe,
};
