/* What a rank is doing: its state, its shares, its account, and whether it gets anywhere. */
#ifndef RANKTOP_MODEL_ACTIVITY_H
#define RANKTOP_MODEL_ACTIVITY_H

#include "model/cluster.h"

enum rank_state { RANK_RUNNING, RANK_SLEEPING, RANK_BLOCKED, RANK_STOPPED, RANK_STATE_UNKNOWN };
extern const char *const rank_state_names[]; /* NULL for the last */

/* Never NULL. */
static inline const struct rank_activity *activity_of(const struct rank *rank)
{
    static const struct rank_activity none = { .time.lifetime = NAN };
    return rank->process->activity ? rank->process->activity : &none;
}

/* Take in a sample, once the ranks and their devices are up to date with it. */
void activity_update(struct node *node, const struct message_sample *sample,
                     enum watch_length length);

/* The node has been out of sight for so long, in which its ranks may have got somewhere. */
void activity_note_gap(struct node *node, int64_t ms);

bool activity_is_sampled(const struct rank *rank);
enum rank_state activity_state(const struct rank *rank);
/* Both are over the last few seconds. */
const struct sample_counts *activity_recent(const struct rank *rank);
struct shares activity_shares(const struct rank *rank);
/* The part of its CPU time in MPI or the OpenMP runtime, from 0 to 1; 0 if unknown. */
float activity_waiting(const struct rank *rank);
/* Both are in percent of a CPU: over the last few seconds, and in the last interval. There the
 * running time is split by that interval's few samples, or `is_smooth` by the recent ones. */
struct account activity_account(const struct rank *rank);
struct account activity_last_account(const struct node *node, const struct rank *rank,
                                     bool is_smooth);
/* Why the node's ranks have no shares, and what would help; or NULL. */
const char *activity_not_sampled(const struct cluster *cluster, const struct node *node);

#endif
