/* library-unresolved: the front end does not find a library, so it cannot be checked. */

#include "facts/check.h"
#include "facts/libraries.h"
#include "util/alloc.h"

static void run(const struct check_input *input, struct facts *facts)
{
    const struct binary *binary = input->settings->binary;
    for (size_t i = 0; i < binary->library_count; i++)
        if (!binary->libraries[i].path)
            facts_only(facts);
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    (void)facts;
    const struct binary *binary = input->settings->binary;
    struct name_list list = { 0 };
    for (size_t i = 0; i < binary->library_count; i++)
        if (!binary->libraries[i].path)
            name_list_add(&list, binary->libraries[i].name);
    AUTO_FREE char *names = name_list_finish(&list);
    char *message = alloc_printf("Not found on the front end, and so not checked: %s.", names);
    return (struct wording){ .message = message,
                             .fix = alloc_string(
                                 "Load the modules that the job loads, and run this again.") };
}

const struct check library_unresolved_check = {
    .id = "library-unresolved",
    .scope = SCOPE_CLUSTER,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_BINARY,
    .severity = SEVERITY_INFO,
    .run = run,
    .describe = describe,
};
