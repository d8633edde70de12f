/* The rules that a plugin's descriptor must keep. */
#ifndef RANKTOP_REGISTRY_DESCRIPTOR_H
#define RANKTOP_REGISTRY_DESCRIPTOR_H

#include "ranktop/plugin.h"
#include "util/error.h"

/* Once this passes, the required functions are there, titles are safe on a terminal, and each
 * variable, option and library is one word that means nothing to a shell. */
int descriptor_check(const struct ranktop_plugin *plugin, struct error *err);

/* A site's plugin, with zero in the fields that are later than its ABI. */
struct descriptor {
    struct ranktop_plugin plugin;
    struct ranktop_launcher launcher;
    struct ranktop_scheduler scheduler;
};

/* Of a plugin that has passed the check. The caller frees the result. */
struct descriptor *descriptor_copy(const struct ranktop_plugin *plugin);

#endif
