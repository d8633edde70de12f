/* Loads the plugins of the user and of the site. */
#include "cli/plugins.h"

#include <stdlib.h>
#include <string.h>

#include "cli/installation.h"
#include "cli/log.h"
#include "util/buffer.h"

struct registry *plugins_load(void)
{
    struct registry *registry = registry_create();
    struct buffer skipped = { 0 };
    registry_load(registry, getenv("RANKTOP_PLUGIN_PATH"), &skipped);
    char *installed = installation_plugins();
    registry_load(registry, installed, &skipped);
    free(installed);
    char *rest = skipped.data;
    for (const char *line; (line = strsep(&rest, "\n")) && *line;)
        complain("plugin skipped: %s", line);
    buffer_clear(&skipped);
    return registry;
}
