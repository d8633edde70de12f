/* front-end-newer: native code of the front end may not run on a node. That is no fault of a job
 * that runs, so only `arch` warns of it. */
#include "arch/conflicts.h"
#include "facts/check.h"
#include "facts/helpers.h"

static void run(const struct check_input *input, struct facts *facts)
{
    bool *marks = marks_create(input->comparison);
    conflicts_mark(&input->comparison->compared, CONFLICT_WITH_FRONT_END, marks);
    facts_add_marked(facts, input->comparison, marks);
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    (void)facts;
    const struct compared_nodes *compared = &input->comparison->compared;
    return (struct wording){ .message = conflicts_text(compared, CONFLICT_WITH_FRONT_END),
                             .fix = conflicts_fix_text(compared, CONFLICT_WITH_FRONT_END) };
}

const struct check front_end_newer_check = {
    .id = "front-end-newer",
    .scope = SCOPE_CLUSTER,
    .trigger = ON_HARDWARE,
    .topic = ABOUT_MACHINES,
    .severity = SEVERITY_INFO,
    .warns_in_arch = true,
    .headline = "Code built for the front end may not run",

    .run = run,
    .describe = describe,
};
