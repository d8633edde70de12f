/* The one way to tell that a result is stale. Whatever can change counts its changes in a
 * `version`, and whoever keeps a result keeps the version that it was made from. */
#ifndef RANKTOP_UTIL_VERSION_H
#define RANKTOP_UTIL_VERSION_H

#include <stdbool.h>

/* Whether the version is another than `seen`, which it then becomes. */
static inline bool version_is_new(unsigned *seen, unsigned version)
{
    const bool is_new = *seen != version;
    *seen = version;
    return is_new;
}

#endif
