/* Words why a node was not reached, with what to do about it. */
#ifndef RANKTOP_TRANSPORT_FAILURE_TEXT_H
#define RANKTOP_TRANSPORT_FAILURE_TEXT_H

#include "hosts/hostlist.h"
#include "transport/demux.h"

/* `node` is NULL for this machine. */
struct error excuse_fault(const struct demux *demux, enum cause cause, const struct host *node);
/* `ready`: the node's bootstrap had started. `heard`: so had its probe. */
struct error excuse_silence(const struct demux *demux, bool ready, bool got_message,
                            int timeout_ms);

#endif
