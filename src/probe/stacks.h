/* Sends the stacks of a process's main thread, without the program's data. */
#ifndef RANKTOP_PROBE_STACKS_H
#define RANKTOP_PROBE_STACKS_H

#include "code.h"
#include "perf.h"

/* How the thread spent its time, in ms. Waiting for a CPU counts as `user`. */
struct thread_time {
    int64_t user, system, asleep;
};

/* Zeroed takes none. */
struct stack_state {
    struct perf perf;
    int64_t period_us;
    struct thread_time unsent; /* of the intervals since the last sample */
};

/* Send what has been sampled since the last call, and where the thread is if it is not running. */
void stacks_send(struct stack_state *stacks, const struct wanted *wanted, struct code_map *code,
                 int pid, char state, struct thread_time time);
void stacks_stop(struct stack_state *stacks);

#endif
