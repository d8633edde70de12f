/* Tells which of a node's processes are ranks. docs/plugins.md gives the rule. */
#ifndef RANKTOP_MODEL_RANKS_H
#define RANKTOP_MODEL_RANKS_H

#include "model/node.h"
#include "model/rank_rules.h"

/* Bring the node's ranks up to date with its last sample. */
void ranks_update(struct node *node, const struct rank_rules *rules, struct job_table *jobs);

#endif
