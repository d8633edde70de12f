/* What the front end asks of a probe. The one list of files and variables to read is here. */
#ifndef RANKTOP_PROTOCOL_REQUEST_H
#define RANKTOP_PROTOCOL_REQUEST_H

#include "registry/registry.h"

struct request_watch {
    const struct registry *registry;
    const char *process; /* a program to watch though it has no ranks, or NULL */
    int interval_ms;
    int samples; /* 0: no end */
    bool memory; /* read where the ranks' memory is, once */
};

/* The first requests to a probe, followed by `extra`. With a NULL watch, it only describes the
 * machine. The caller frees the result. */
char *request_initial(const struct request_watch *watch, const char *extra);

/* Whether a node was asked for this topology file. No such path can leave a folder. */
bool request_covers(const char *path);

#endif
