/* platform-differs: nodes with one CPU model are different makes of server. */

#include "arch/outliers.h"
#include "facts/check.h"
#include "facts/helpers.h"
#include "util/alloc.h"

static void run(const struct check_input *input, struct facts *facts)
{
    bool *marks = marks_create(input->comparison);
    outliers_by_platform(input->comparison, marks, NULL);
    facts_add_marked(facts, input->comparison, marks);
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    (void)facts;
    struct buffer message = { 0 };
    AUTO_FREE bool *marks = marks_create(input->comparison);
    outliers_by_platform(input->comparison, marks, &message);
    buffer_printf(&message, " They are binary compatible.");
    return (struct wording){
        .message = buffer_take(&message),
        .fix = alloc_string(
            "No need to rebuild. For timings that can be compared, keep to one platform.")
    };
}

const struct check platform_differs_check = {
    .id = "platform-differs",
    .scope = SCOPE_CLUSTER,
    .trigger = ON_HARDWARE,
    .topic = ABOUT_MACHINES,
    .severity = SEVERITY_INFO,
    .run = run,
    .describe = describe,
};
