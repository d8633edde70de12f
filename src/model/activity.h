/* What a rank is doing: its state, its shares, and whether it gets anywhere. */
#ifndef RANKTOP_MODEL_ACTIVITY_H
#define RANKTOP_MODEL_ACTIVITY_H

#include "model/cluster.h"

enum rank_state { RANK_RUNNING, RANK_SLEEPING, RANK_BLOCKED, RANK_STOPPED, RANK_STATE_UNKNOWN };
extern const char *const rank_state_names[]; /* NULL for the last */

/* Add the `samples` of the last sample, once the ranks are up to date with it. */
void activity_update(struct node *node, const struct rows *samples);

/* The node has been out of sight for so long, in which its ranks may have got somewhere. */
void activity_note_gap(struct node *node, int64_t ms);

bool activity_is_sampled(const struct rank *rank);
enum rank_state activity_state(const struct rank *rank);
/* Both are over the last few seconds. */
const struct sample_counts *activity_recent(const struct rank *rank);
struct shares activity_shares(const struct rank *rank);
/* The part of its CPU time in MPI or the OpenMP runtime, from 0 to 1; 0 if unknown. */
float activity_waiting(const struct rank *rank);
/* Since it last ran its own code or did I/O; 0 if that is not known. */
int64_t activity_quiet_ms(const struct rank *rank);
/* Where it has been blocked, or in one MPI call, for stacks_hang_ms(); or NULL. */
const struct stack *activity_stuck_at(const struct rank *rank);
/* Why the node's ranks have no shares, and what would help; or NULL. */
const char *activity_not_sampled(const struct cluster *cluster, const struct node *node);

#endif
