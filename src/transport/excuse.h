/* Words why a node was not reached, with what to do about it. */
#ifndef RANKTOP_TRANSPORT_EXCUSE_H
#define RANKTOP_TRANSPORT_EXCUSE_H

#include "hosts/hostlist.h"
#include "transport/link.h"

/* `node` is NULL for this machine. */
struct error excuse_fault(const struct link *link, enum wire_fault fault, const struct host *node);
/* `ready`: the node's bootstrap had started. `heard`: so had its probe. */
struct error excuse_silence(const struct link *link, bool ready, bool heard, int timeout_ms);

#endif
