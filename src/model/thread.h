/* A thread of a process, and what it did in the last interval. */
#ifndef RANKTOP_MODEL_THREAD_H
#define RANKTOP_MODEL_THREAD_H

#include <math.h>
#include <string.h>

#include "machine/masks.h"
#include "model/thresholds.h"
#include "protocol/constants.h"
#include "util/saved.h"

/* A large cluster has millions of threads, so a thread is packed closely. */
struct thread {
    hwloc_const_bitmap_t mask SAVED; /* see masks.h */
    int tid SAVED_IN(1, INT_MAX);
    /* Percent of the last interval spent running, and waiting to. */
    float run, wait SAVED_IN(0, 100);
    /* Percent lately: running, queued, or held up by a file or a full pipe. NAN at first. */
    float active SAVED_IN(0, MOST_PERCENT);
    float ticks SAVED_IN(0, MOST_REAL);    /* run since its start; or since it was first seen */
    int16_t cpu SAVED_IN(-1, MAX_PUS - 1); /* where it last ran, or -1 */
    bool stopped : 1 SAVED;
    bool moved : 1 SAVED;    /* since the sample before */
    bool was_busy : 1 SAVED; /* in any interval so far */
    bool seen : 1 SAVED; /* in a sample: from then on, one that leaves it out means that it slept */
    bool has_wait : 1 SAVED; /* the kernel measures waiting */
    bool woke : 1 SAVED;     /* the thread ran at all in the last interval */
    bool is_timed : 1 SAVED; /* the thread has slept for a while, in a call with a time-out */
    uint8_t
        looks[WAIT_KINDS] SAVED_IN(0, UINT8_MAX); /* how often it was last found to wait for each */
    char name[16] SAVED;
};

/* The sum of what is known. */
static inline float add_known(float sum, float more)
{
    if (isnan(sum) || isnan(more))
        return isnan(sum) ? more : sum;
    return sum + more;
}

/* Running or waiting to for half of the interval. */
static inline bool thread_is_busy(const struct thread *thread)
{
    return thread->run + (isnan(thread->wait) ? 0 : thread->wait) >= BUSY_FROM;
}

/* Percent of the last interval; 0 if unknown. */
static inline float thread_blocked(const struct thread *thread)
{
    const float blocked = 100 - (thread->run + (isnan(thread->wait) ? 0 : thread->wait));
    return blocked > 0 ? blocked : 0;
}

/* Whether looks have told what the thread waits for. */
static inline bool thread_has_looks(const struct thread *thread)
{
    static const uint8_t none[WAIT_KINDS];
    return !thread->stopped && memcmp(thread->looks, none, sizeof none) != 0;
}

/* The part of the blocked time, from 0 to 1, in which the thread waits for that kind. Without a
 * look, all is WAIT_OTHER. */
float thread_wait_part(const struct thread *thread, enum wait_kind kind);
enum wait_kind thread_main_wait(const struct thread *thread);

/* Percent of the last interval in which the thread had work, whether or not it could get on. */
static inline float thread_active(const struct thread *thread)
{
    const float awake = add_known(thread->run, thread->wait);
    if (!thread->looks[WAIT_FILE] && !thread->looks[WAIT_PIPE_WRITE])
        return awake;
    return awake + thread_blocked(thread) * (thread_wait_part(thread, WAIT_FILE) +
                                             thread_wait_part(thread, WAIT_PIPE_WRITE));
}

#endif
