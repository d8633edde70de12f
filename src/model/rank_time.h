/* A rank's account as it is stored. A job may have a million ranks, and few of them ever wait for a
 * file or anything else with a name, so those waits are kept apart. */
#ifndef RANKTOP_MODEL_RANK_TIME_H
#define RANKTOP_MODEL_RANK_TIME_H

#include "model/account.h"

enum { RUNNING_PARTS = ACCOUNT_RUNNING + 1, NAMED_WAITS = ACCOUNT_OTHER - ACCOUNT_FILE };

/* The parts of an account that any rank has. */
struct usual_time {
    float running[RUNNING_PARTS] SAVED_IN(0, MOST_REAL); /* by part */
    float queued, other SAVED_IN(0, MOST_REAL);
};

/* The rest, from ACCOUNT_FILE on. Both are as in struct time_spent. */
struct named_waits {
    float last[NAMED_WAITS], recent[NAMED_WAITS] SAVED_IN(0, MOST_REAL);
};

static inline struct usual_time usual_time_times(struct usual_time time, float factor)
{
    return (struct usual_time){ { time.running[0] * factor, time.running[1] * factor,
                                  time.running[2] * factor, time.running[3] * factor },
                                time.queued * factor,
                                time.other * factor };
}

static inline float usual_time_running(struct usual_time time)
{
    return (time.running[0] + time.running[1]) + (time.running[2] + time.running[3]);
}

static inline void account_add_usual(struct account *sum, struct usual_time more)
{
#pragma GCC unroll 4
    for (enum account_part part = 0; part <= ACCOUNT_RUNNING; part++)
        sum->parts[part] += more.running[part];
    sum->parts[ACCOUNT_QUEUED] += more.queued;
    sum->parts[ACCOUNT_OTHER] += more.other;
}

/* Add `weight` times `last` or `recent` of struct named_waits. */
static inline void account_add_named(struct account *sum, float weight,
                                     const float waits[NAMED_WAITS])
{
    for (int i = 0; i < NAMED_WAITS; i++)
        sum->parts[ACCOUNT_FILE + i] += weight * waits[i];
}

#endif
