/* Tells a process's working threads from idle pools and helpers, and adds up their time. */
#ifndef RANKTOP_MODEL_WORKING_H
#define RANKTOP_MODEL_WORKING_H

#include "model/account.h"
#include "model/process.h"

/* What some processes did in the last interval. Zeroed is nothing. */
struct working {
    struct account time; /* in percent of a CPU. All that ran is `running` */
    float threads;       /* how many are working */
    float busiest;       /* percent that one of them ran */
    float ticks;         /* since their start; NAN if unknown */
    bool has_openmp;
};

/* The weight that an interval of that length has in `active` and the like. */
float working_weight(int64_t ms);
/* Call once for each sample. */
void working_add_process(struct working *working, struct process *process, int64_t ms,
                         float weight);
/* Whatever runs has a thread's worth of time. Add what is short of that, as waits like this one's.
 */
void working_fill_up(struct account *time, const struct thread *thread);

#endif
