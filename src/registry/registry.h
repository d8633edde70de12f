/* The plugins in use: those linked in, and a site's. */
#ifndef RANKTOP_REGISTRY_REGISTRY_H
#define RANKTOP_REGISTRY_REGISTRY_H

#include <stddef.h>

#include "ranktop/plugin.h"
#include "util/buffer.h"

struct registry {
    const struct ranktop_plugin **plugins; /* schedulers are in the order they are asked */
    size_t count;
    struct loaded_plugin *loaded; /* a site's */
    size_t loaded_count;
};

/* The built-in plugins. The caller owns the result. */
struct registry *registry_create(void);
/* Load each *.so in a colon-separated list of directories, which may be NULL. A directory that does
 * not exist is fine. For each file or directory that is skipped, a line saying why goes to
 * `skipped`. */
void registry_load(struct registry *registry, const char *directories, struct buffer *skipped);
/* Whether a process of this name is some launcher's own. */
bool registry_is_helper(const struct registry *registry, const char *name);
void registry_destroy(struct registry *registry); /* NULL is fine */

#endif
