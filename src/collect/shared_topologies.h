/* Lets forked sessions use the trees that earlier ones have built. A child publishes its tree, the
 * parent loads it, and later children inherit it. */
#ifndef RANKTOP_COLLECT_SHARED_TOPOLOGIES_H
#define RANKTOP_COLLECT_SHARED_TOPOLOGIES_H

#include "machine/topo.h"

struct shared_topology {
    char *line; /* the message with the files */
    const struct topo *topo;
};

/* For the parent, before each fork. The trees last until it exits. */
void shared_topologies_load(void);
/* For a session. Without such a parent, none is published or found. */
void shared_topologies_publish(const char *line, const char *xml);
const struct shared_topology *shared_topologies_find(const char *fingerprint);

#endif
