/* unexpected-placement: a job is not placed as --expect says. */
#include "facts/check.h"
#include "facts/helpers.h"
#include "util/alloc.h"

static void run(const struct check_input *input, struct facts *facts)
{
    AUTO_CLEAR(index_list_clear) struct index_list differing = { 0 };
    if (placement_meets(input->placement, input->cluster, *input->settings->expectation,
                        &differing) != EXPECTATION_MET)
        fact_add_placement(facts_add(facts), input->placement);
}

static void print_reason(const struct check_input *input, struct buffer *text)
{
    const struct placement *placement = input->placement;
    const struct expectation expected = *input->settings->expectation;
    AUTO_CLEAR(index_list_clear) struct index_list differing = { 0 };
    switch (placement_meets(placement, input->cluster, expected, &differing)) {
    case EXPECTATION_NO_LEVEL:
        buffer_printf(text, "%s has no %ss to judge by",
                      input->cluster->nodes[placement->parts[placement->reference].node].name,
                      level_names[expected.level].noun);
        break;
    case EXPECTATION_SOME_NODES:
        buffer_printf(text, "it is not so on %s",
                      cluster_names(input->cluster, differing.items, differing.count).text);
        break;
    default:
        buffer_printf(text, "it is %s", placement_policy_text(placement, input->cluster).text);
    }
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    (void)facts;
    struct buffer message = { 0 };
    buffer_printf(&message, "job %s: ", input->placement->job->name);
    print_reason(input, &message);
    return (struct wording){ .message = buffer_take(&message),
                             .headline = alloc_printf("Job %s is not placed as expected",
                                                      input->placement->job->name),
                             .fix = alloc_string("") };
}

const struct check unexpected_placement_check = {
    .id = "unexpected-placement",
    .scope = SCOPE_JOB,
    .trigger = ON_BINDING,
    .topic = ABOUT_EXPECTATION,
    .severity = SEVERITY_WARNING,
    .remedy = REMEDY_OF_PLACEMENT,
    .needs_launcher = true,
    .run = run,
    .describe = describe,
};
