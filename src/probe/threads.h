/* Samples the threads of one watched process. */
#ifndef RANKTOP_PROBE_THREADS_H
#define RANKTOP_PROBE_THREADS_H

#include "perf.h"
#include "procfs.h"
#include "waits.h"

struct tracked_thread {
    int tid;
    int stat, schedstat; /* kept files */
    char name[16];
    char *mask; /* NULL until first read */
    char state;
    int cpu;
    int64_t ticks, run_ns, wait_ticks; /* totals; the first two as of the last stat */
    int64_t faults;
    unsigned age;
    int64_t ran, waited;                 /* ticks in the last interval; -1 is unknown */
    int64_t system_ticks, ran_in_system; /* of `ticks` and of `ran` */
    bool woke;                           /* the thread ran at all in the last interval */
    int64_t last_run_ns;                 /* as of the last sample */
    int64_t turns, had_turns;            /* on a CPU: in all, and in the last interval */
    struct thread_waits waits;
    int crowded; /* for so many more intervals: it has been queued for half of one */
    bool changed, is_skipped;
    struct perf perf;         /* open once it has been busy */
    int64_t perf_interval_ms; /* for which it was opened */
};

/* Zeroed is empty. */
struct threads {
    struct tracked_thread *items;
    size_t count;
    bool changed;     /* a thread came or went, or has another name or mask */
    bool faulted;     /* some thread has had a page fault in the last interval, or has ended */
    int64_t ticks;    /* run by all of them in the last interval */
    int64_t ended_ns; /* run by threads that have ended */
};

/* Read every thread, and the main thread's stat into *main. False if the process is gone. */
bool threads_read(struct threads *threads, int pid, struct procfs_stat *main);
/* For a process that was watched only now: the time it ran, which its threads cannot yet tell. */
void threads_attribute_ticks(struct threads *threads, int64_t ticks);
/* End the interval for what the threads wait for, and add those to the rounds that need more looks.
 */
void threads_update_waits(struct threads *threads, const struct wanted *wanted, int pid,
                          int64_t elapsed_ms);
/* `ticks` is the process's total, with that of the children that it has waited for. */
void threads_send_list(const struct threads *threads, int pid, int64_t ticks);
/* Write a sample's rows: for all threads, or for those that ran, waited, moved or changed state. */
void threads_send_rows(const struct threads *threads, int pid, bool all);
void threads_clear(struct threads *threads);

#endif
