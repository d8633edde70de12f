/* Chooses the threads of a process whose stacks are taken, and takes them in turn. */
#ifndef RANKTOP_PROBE_STACKS_H
#define RANKTOP_PROBE_STACKS_H

#include "thread_stacks.h"
#include "threads.h"

struct followed_thread {
    struct thread_stacks stacks;
    int64_t left_ms; /* for which it is followed though it does not work */
    bool is_there;   /* in this interval */
};

/* Zeroed takes none. */
struct stack_state {
    struct stack_source source;
    struct followed_thread
        *threads[MAX_STACK_THREADS]; /* by their numbers; the main one is first */
};

/* Call for each process in each interval, after its threads' waits are known. */
void stacks_update(struct stack_state *state, const struct wanted *wanted,
                   const struct threads *threads, int64_t elapsed_ms);
void stacks_stop(struct stack_state *state);
/* Forget all processes. Call it before any is updated or stopped. */
void stacks_begin(void);
/* Take the stacks that are due by `now`, if any are. Returns when the next are, or INT64_MAX. */
int64_t stacks_step(const struct wanted *wanted, int64_t now);

#endif
