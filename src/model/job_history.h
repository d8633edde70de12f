/* The last so many intervals of all ranks together, and of the nodes that they are on. */
#ifndef RANKTOP_MODEL_JOB_HISTORY_H
#define RANKTOP_MODEL_JOB_HISTORY_H

#include "model/history.h"

enum { MAX_JOB_FIGURES = 8 };

/* A ring for each node's figure that is IN_HISTORY. `busy` and `waiting` are of the ranks' busy
 * threads, so that neither other work nor unused cores count. Memory is that of the fullest node,
 * other percentages are means, and rates are sums. */
struct job_history {
    uint32_t rings[MAX_JOB_FIGURES][HISTORY_SLOTS]; /* see union float_bits */
};

/* After history_add() of the nodes. */
void job_history_add(struct job_history *history, const struct node *nodes, size_t count,
                     uint64_t interval);
struct series job_history_series(const struct job_history *history, const struct figure *figure);

#endif
