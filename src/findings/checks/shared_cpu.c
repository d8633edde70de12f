/* shared-cpu: more ranks are confined to some PUs than there are PUs. */
#include "findings/check.h"
#include "findings/sharing.h"

static void run(const struct check_input *input, struct facts *facts)
{
    struct oversubscriptions found = sharing_find(input->node, PLACE_PU);
    for (size_t i = 0; i < found.count; i++)
        sharing_add_fact(facts, input->node, &found.groups[i]);
    oversubscriptions_clear(&found);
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
    .run = run,
    .describe = describe,
};
