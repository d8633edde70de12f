/* unexpected-placement: a job is not placed as --expect says. */
#include <stdlib.h>

#include "findings/check.h"
#include "findings/helpers.h"
#include "placement/advice.h"
#include "util/alloc.h"

static void run(const struct check_input *input, struct facts *facts)
{
    struct index_list differing = { 0 };
    if (placement_meets(input->placement, input->cluster, *input->settings->expectation,
                        &differing) != EXPECTATION_MET)
        fact_add_placement(facts_add(facts), input->placement);
    index_list_clear(&differing);
}

static void print_reason(const struct check_input *input, struct buffer *text)
{
    const struct placement *placement = input->placement;
    const struct expectation expected = *input->settings->expectation;
    struct index_list differing = { 0 };
    switch (placement_meets(placement, input->cluster, expected, &differing)) {
    case EXPECTATION_NO_LEVEL:
        buffer_printf(text, "%s has no %ss to judge by",
                      input->cluster->nodes[placement->shares[placement->reference].node].name,
                      level_names[expected.level].noun);
        break;
    case EXPECTATION_SOME_NODES:
        buffer_printf(text, "it is not so on %s",
                      cluster_names(input->cluster, differing.items, differing.count).text);
        break;
    default:
        buffer_printf(text, "it is %s",
                      placement_policy_text(placement->policies, placement->level).text);
    }
    index_list_clear(&differing);
}

/* The launcher's flags for what was expected, or NULL. */
static char *flags_for(const struct check_input *input)
{
    const struct placement *placement = input->placement;
    const struct expectation expected = *input->settings->expectation;
    if (expected.policy == POLICY_IRREGULAR)
        return NULL;
    const struct node_share *share = &placement->shares[placement->reference];
    const int threads = placement->width.binding == BINDING_CORES
                            ? placement->width.cores
                            : placement_ranks(input->cluster, share)->busy_threads;
    const struct ranktop_placement_request request =
        advice_request(input->cluster->nodes[share->node].topo, advice_goal(expected.policy),
                       expected.level, share->placement.count, threads);
    return advice_flags(placement->job->plugin, &request);
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    (void)facts;
    struct buffer message = { 0 };
    buffer_printf(&message, "job %s: ", input->placement->job->id);
    print_reason(input, &message);
    char *flags = flags_for(input);
    char *fix = flags ? alloc_printf("use %s", flags) : alloc_string("");
    free(flags);
    return (struct wording){ buffer_take(&message), fix };
}

const struct check unexpected_placement_check = {
    .id = "unexpected-placement",
    .scope = SCOPE_JOB,
    .trigger = ON_BINDING,
    .topic = ABOUT_EXPECTATION,
    .severity = SEVERITY_WARNING,
    .run = run,
    .describe = describe,
};
