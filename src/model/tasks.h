/* Finds the tasks on a node: the processes of the batch job or command that is watched, where it
 * has no launcher. They stand in for ranks. */
#ifndef RANKTOP_MODEL_TASKS_H
#define RANKTOP_MODEL_TASKS_H

#include "model/node.h"
#include "model/rank_rules.h"

/* Add them to the node's ranks, which must be up to date. */
void tasks_add(struct node *node, const struct rank_rules *rules, struct job_table *jobs);

#endif
