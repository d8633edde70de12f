/* Tells whether a rank gets anywhere, or would be hung if it went on so. */
#ifndef RANKTOP_MODEL_PROGRESS_H
#define RANKTOP_MODEL_PROGRESS_H

#include "model/node.h"

/* What a sample says of all processes of a rank. */
struct rank_signs {
    struct sample_counts counts;
    enum stack_sign stack;
    bool did_io;       /* known only if it ran none of its own code */
    bool is_awake;     /* see progress_is_awake() */
    bool has_new_work; /* a process has come or gone */
};

/* Whether a thread that matters has been woken, or will be by a timer. */
bool progress_is_awake(const struct process *process, bool did_io);
/* Bring `quiet_ms` up to date. */
void progress_update(const struct node *node, const struct rank *rank,
                     const struct rank_signs *signs);

#endif
