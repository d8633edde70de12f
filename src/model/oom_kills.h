/* The processes on a node that the kernel has killed for memory. */
#ifndef RANKTOP_MODEL_OOM_KILLS_H
#define RANKTOP_MODEL_OOM_KILLS_H

#include "model/node.h"
#include "model/rank_rules.h"

/* Call before a sample is applied, while the processes that have gone are still there. */
void oom_kills_note_ended(struct node *node, const struct rank_rules *rules, int64_t now);
/* Call after it. */
void oom_kills_update(struct node *node, const struct rank_rules *rules, int64_t now);

#endif
