/* Loads the plugins of the user and of the site. */
#ifndef RANKTOP_CLI_PLUGINS_H
#define RANKTOP_CLI_PLUGINS_H

#include "registry/registry.h"

/* Says which ones it skips. The caller destroys the result. */
struct registry *plugins_load(void);

#endif
