/* library-missing: a node lacks a library that the program needs. */

#include "facts/check.h"
#include "facts/helpers.h"
#include "facts/libraries.h"
#include "util/alloc.h"

static char *name(const struct binary_library *library, const struct located *copy)
{
    (void)copy;
    return alloc_string(library->path);
}

static void run(const struct check_input *input, struct facts *facts)
{
    libraries_check(input, library_is_missing, facts);
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    AUTO_FREE char *names = libraries_text(input, library_is_missing, name);
    char *message =
        alloc_printf("Not found on %s: %s.", nodes_text(input, facts->items[0]).text, names);
    return (struct wording){ .message = message,
                             .fix = alloc_string(
                                 "Put it on a file system that the nodes share, load its "
                                 "module there, or link it statically.") };
}

const struct check library_missing_check = {
    .id = "library-missing",
    .scope = SCOPE_CLUSTER,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_BINARY,
    .severity = SEVERITY_WARNING,
    .headline = "A library is missing",

    .run = run,
    .describe = describe,
};
