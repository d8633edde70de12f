/* What a rank is doing: its state, its shares, its account, and whether it gets anywhere. */
#ifndef RANKTOP_MODEL_ACTIVITY_H
#define RANKTOP_MODEL_ACTIVITY_H

#include "model/cluster.h"
#include "util/prefetch.h"

enum rank_state { RANK_RUNNING, RANK_SLEEPING, RANK_BLOCKED, RANK_STOPPED, RANK_STATE_UNKNOWN };
extern const char *const rank_state_names[]; /* NULL for the last */

static inline const struct rank_activity *activity_of(const struct rank *rank)
{
    return &rank->process->activity;
}

/* For a loop over a node's ranks: before it, and when it is at `rank`. */
static PREFETCHES void activity_prefetch_first(const struct node *node)
{
    prefetch_bytes(node->ranks.items, node->ranks.count * sizeof(struct rank));
    for (size_t i = 0; i < PREFETCH_AHEAD && i < node->ranks.count; i++)
        PREFETCH(activity_of(&node->ranks.items[i]));
}

static PREFETCHES void activity_prefetch(const struct rank *rank, const struct rank *end)
{
    if (end - rank > PREFETCH_AHEAD)
        PREFETCH(activity_of(&rank[PREFETCH_AHEAD]));
}

/* Take in a sample, once the ranks and their devices are up to date with it. */
void activity_update(const struct cluster *cluster, struct node *node,
                     const struct message_sample *sample);

/* The node has been out of sight for so long, in which its ranks may have got somewhere. */
void activity_note_gap(struct node *node, int64_t ms);

static inline bool activity_is_sampled(const struct rank *rank)
{
    return rank->can_classify_samples && activity_of(rank)->is_sampled;
}

/* Over the last few seconds. */
static inline const struct sample_counts *activity_recent(const struct rank *rank)
{
    static const struct sample_counts none;
    return activity_is_sampled(rank) ? &activity_of(rank)->counts : &none;
}

/* The part of the recent CPU time in MPI or the OpenMP runtime, from 0 to 1; 0 if unknown. */
static inline float activity_waiting(const struct rank *rank)
{
    return activity_is_sampled(rank) ? activity_of(rank)->waiting : 0;
}

/* Of the recent time, in ms of threads. */
static inline float activity_recent_part(const struct rank *rank, enum account_part part)
{
    const struct rank_activity *activity = activity_of(rank);
    if (part <= ACCOUNT_QUEUED)
        return part == ACCOUNT_QUEUED ? activity->recent.queued : activity->recent.running[part];
    if (part == ACCOUNT_OTHER)
        return activity->recent.other;
    return activity->has_named_waits && part < ACCOUNT_OTHER
               ? process_details(rank->process)->waits.recent[part - ACCOUNT_FILE]
               : 0;
}

struct time_spent activity_time(const struct rank *rank);
enum rank_state activity_state(const struct rank *rank);
struct shares activity_shares(const struct rank *rank); /* of activity_recent() */
/* Both are in percent of a CPU: over the last few seconds, and in the last interval. There the
 * running time is split by that interval's few samples, or `is_smooth` by the recent ones. */
struct account activity_account(const struct rank *rank);
struct account activity_last_account(const struct node *node, const struct rank *rank,
                                     bool is_smooth);
/* Why the node's ranks have no shares, and what would help; or NULL. */
const char *activity_not_sampled(const struct cluster *cluster, const struct node *node);

#endif
