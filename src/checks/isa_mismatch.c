/* isa-mismatch: code built for one node may not run on another. */
#include "arch/conflicts.h"
#include "facts/check.h"
#include "facts/helpers.h"

static void run(const struct check_input *input, struct facts *facts)
{
    bool *marks = marks_create(input->comparison);
    conflicts_mark(&input->comparison->compared, CONFLICT_WITH_MAJORITY, marks);
    facts_add_marked(facts, input->comparison, marks);
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    (void)facts;
    const struct compared_nodes *compared = &input->comparison->compared;
    return (struct wording){ .message = conflicts_text(compared, CONFLICT_WITH_MAJORITY),
                             .fix = conflicts_fix_text(compared, CONFLICT_WITH_MAJORITY) };
}

const struct check isa_mismatch_check = {
    .id = "isa-mismatch",
    .scope = SCOPE_CLUSTER,
    .trigger = ON_HARDWARE,
    .topic = ABOUT_MACHINES,
    .severity = SEVERITY_WARNING,
    .headline = "The instruction set differs",

    .run = run,
    .describe = describe,
};
