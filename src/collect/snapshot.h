/* Takes one interval of every node, for the one-shot commands. For live.c. */
#ifndef RANKTOP_COLLECT_SNAPSHOT_H
#define RANKTOP_COLLECT_SNAPSHOT_H

#include "collect/collector.h"

void snapshot_take(struct collector *collector, struct pool *pool, void (*on_step)(void *context),
                   void *context);

#endif
