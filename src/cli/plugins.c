/* Loads the plugins of the user and of the site. */
#include "cli/plugins.h"

#include <stdlib.h>
#include <string.h>

#include "cli/installation.h"
#include "cli/log.h"
#include "util/alloc.h"
#include "util/buffer.h"

struct registry *plugins_load(void)
{
    struct registry *registry = registry_create();
    AUTO_CLEAR(buffer_clear) struct buffer skipped = { 0 };
    registry_load(registry, getenv("RANKTOP_PLUGIN_PATH"), &skipped);
    AUTO_FREE char *installed = installation_plugins();
    registry_load(registry, installed, &skipped);
    char *rest = skipped.data;
    for (const char *line; (line = strsep(&rest, "\n")) && *line;)
        complain("plugin skipped: %s", line);
    return registry;
}
