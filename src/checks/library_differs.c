/* library-differs: a node's copy of a library is not the front end's. */

#include "facts/check.h"
#include "facts/helpers.h"
#include "facts/libraries.h"
#include "util/alloc.h"

static bool differs(const struct binary_library *library, const struct located *copy)
{
    return copy && (copy->size != library->size || strcmp(copy->file, library->file) != 0);
}

static char *name(const struct binary_library *library, const struct located *copy)
{
    if (strcmp(copy->file, library->file) == 0)
        return alloc_printf("another build of %s", copy->file);
    return alloc_printf("%s for %s", copy->file, library->file);
}

static void run(const struct check_input *input, struct facts *facts)
{
    libraries_check(input, differs, facts);
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    AUTO_FREE char *names = libraries_text(input, differs, name);
    char *message = alloc_printf("Not the front end's version on %s: %s.",
                                 nodes_text(input, facts->items[0]).text, names);
    return (struct wording){ .message = message,
                             .fix = alloc_string(
                                 "If these are MPI or fabric libraries, build on such a "
                                 "node, or ask your site to bring them in line.") };
}

const struct check library_differs_check = {
    .id = "library-differs",
    .scope = SCOPE_CLUSTER,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_BINARY,
    .severity = SEVERITY_INFO,
    .run = run,
    .describe = describe,
};
