/* Tells what blocked threads wait for. How long they are blocked follows from the kernel's totals,
 * so the looks that are taken here only split that time. */
#ifndef RANKTOP_PROBE_WAITS_H
#define RANKTOP_PROBE_WAITS_H

#include <stdbool.h>
#include <stdint.h>

#include "protocol/constants.h"
#include "wanted.h"

/* A row of `waits`. */
struct wait_row {
    uint8_t looks[WAIT_KINDS];
    bool woke, is_timed;
};

/* Of one thread. Zeroed is a new one. */
struct thread_waits {
    int wchan; /* a kept file */
    int stat;  /* likewise, but the thread owns it */
    struct wait_row now, sent;
    bool must_send, is_known;
    bool matters;      /* the thread is the main one, or has done some work */
    int64_t asleep_ms; /* since it last ran */
    int64_t follow_ms; /* for so much longer, it is looked at between samples */
    /* Where the kernel's function tells nothing, the call's kind holds for some intervals. */
    enum wait_kind call_kind;
    unsigned call_age;
    unsigned age,
        inspections;     /* intervals so far; and how often its call may be read in this one */
    uint64_t party_hash; /* of the last `wait` message */
};

/* How a thread has spent the last interval. */
struct thread_interval {
    int pid, tid;
    char state;
    bool woke, has_worked; /* in that interval; and ever */
    int64_t ms, ran_ms, blocked_ms;
    bool may_be_queued; /* in `blocked_ms`, since a wait for a CPU counts only once it is over */
};

void waits_look(struct thread_waits *waits, const struct wanted *wanted, int pid, int tid);
/* Call at each sample. Returns whether the thread should be looked at until the next. */
bool waits_end_interval(struct thread_waits *waits, const struct wanted *wanted,
                        struct thread_interval interval);
void waits_send_row(const struct thread_waits *waits, int pid, int tid, bool whole);

#endif
