/* Takes one thread's stacks, and weighs them by the time that it has spent running and blocked. */
#ifndef RANKTOP_PROBE_THREAD_STACKS_H
#define RANKTOP_PROBE_THREAD_STACKS_H

#include "code.h"
#include "perf.h"
#include "python_search.h"

/* What the threads of a process share. */
struct stack_source {
    int pid;
    struct code_map *code;
    struct python_search python;
    uint64_t
        spin_return; /* where on the main thread's stack the MPI call returns that it spins in */
    int64_t clock;   /* ms, at its last stack */
};

enum { KEPT_SAMPLES = 4 };

/* Zeroed, with the first four set, is new. */
struct thread_stacks {
    struct stack_source *source;
    int tid, number;
    int own_tid; /* in its PID namespace */
    /* The next six are set in each interval. */
    int64_t period_us;
    int cpu, system_percent; /* where it last ran; and of its running time */
    bool is_stopped, sleeps_long, waits_for_files;

    int schedstat, syscall; /* kept files */
    struct perf perf;
    int64_t last_ms, last_awake_us, last_queued_us;
    int64_t turns;                          /* how often it had got a CPU by the last look */
    int64_t user_us, system_us, blocked_us; /* for which no stack stands yet */
    uint64_t python_thread;
    struct perf_sample *kept; /* for Python: a ring of the last KEPT_SAMPLES; or NULL */
    unsigned kept_count;
};

void thread_stacks_take(struct thread_stacks *thread, int64_t now_ms);
bool thread_stacks_misses_waits(const struct thread_stacks *thread); /* since they are brief */
void thread_stacks_clear(struct thread_stacks *thread);

#endif
