/* A finding that ranktop does not have, to show that one takes a file and a row. */
#include "facts/helpers.h"

static void run(const struct check_input *input, struct facts *facts)
{
    if (input->job.count % 2)
        facts_add(facts)->value = (double)input->job.count;
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    (void)input;
    return (struct wording){ .message =
                                 alloc_printf("the job has %.0f ranks.", facts->items[0]->value),
                             .fix = alloc_string("Count again.") };
}

const struct check oddness_check = {
    .id = "oddness",
    .scope = SCOPE_JOB_ON_NODE,
    .trigger = ON_BINDING,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_WARNING,
    .run = run,
    .describe = describe,
};
