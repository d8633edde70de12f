/* The account: where the time of a rank's working threads, or of a job's cores, goes. */
#ifndef RANKTOP_MODEL_ACCOUNT_H
#define RANKTOP_MODEL_ACCOUNT_H

#include <stdbool.h>

#include "protocol/constants.h"
#include "util/saved.h"

enum account_part {
    ACCOUNT_WORK = CODE_OWN,
    ACCOUNT_MPI = CODE_MPI,
    ACCOUNT_OPENMP = CODE_OPENMP,
    ACCOUNT_RUNNING, /* in one of those three, which samples do not tell */
    ACCOUNT_QUEUED,
    ACCOUNT_FILE, /* the first of those in which a thread is blocked */
    ACCOUNT_PIPE,
    ACCOUNT_NETWORK,
    ACCOUNT_LOCK,
    ACCOUNT_GPU,
    ACCOUNT_SLEEP,
    ACCOUNT_OTHER,
    ACCOUNT_UNUSED,
    ACCOUNT_PARTS,
};
extern const char *const account_part_ids[ACCOUNT_PARTS];
extern const enum account_part account_part_of_wait[WAIT_KINDS];

/* In any one unit, such as CPUs or core seconds. Zeroed has no time. */
struct account {
    float parts[ACCOUNT_PARTS] SAVED_IN(0, MOST_REAL);
    bool lacks_waits SAVED;  /* the probe does not tell them apart, so all are `other` */
    bool lacks_queued SAVED; /* the kernel does not measure that, so it is `other` too */
};

/* Sums over the intervals in which something was watched. Zeroed has none. */
struct time_spent {
    struct account last, recent SAVED; /* ms of threads. Older intervals count less in the second */
    float ms SAVED_IN(0, MOST_REAL);   /* of the clock, likewise */
    float lifetime SAVED_IN(0, MOST_REAL); /* CPUs that ran, since the start; NAN if unknown */
};

/* An account folded into three parts, in percent. */
struct account_thirds {
    float work, waiting, unused;
    const char *work_word;  /* "work", or "busy" where it may be spinning */
    enum account_part most; /* of the waiting */
};

/* Add `weight` times another. */
static inline void account_add(struct account *restrict sum, float weight,
                               const struct account *restrict more)
{
#pragma GCC unroll 16
    for (enum account_part part = 0; part < ACCOUNT_PARTS; part++)
        sum->parts[part] += weight * more->parts[part];
    sum->lacks_waits |= more->lacks_waits;
    sum->lacks_queued |= more->lacks_queued;
}

static inline float account_sum(const struct account *account, enum account_part first,
                                enum account_part last)
{
    float sums[4] = { -0.0F, -0.0F, -0.0F, -0.0F }; /* which need not wait for each other */
#pragma GCC unroll 16
    for (enum account_part part = first; part <= last; part++)
        sums[(part - first) % 4] += account->parts[part];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static inline float account_total(const struct account *account)
{
    return account_sum(account, 0, ACCOUNT_PARTS - 1);
}

static inline struct account account_times(const struct account *account, float factor)
{
    struct account scaled = *account;
#pragma GCC unroll 16
    for (enum account_part part = 0; part < ACCOUNT_PARTS; part++)
        scaled.parts[part] *= factor;
    return scaled;
}

/* In CPUs. */
static inline struct account time_spent_recent(const struct time_spent *time)
{
    return time->ms > 0 ? account_times(&time->recent, 1 / time->ms) : (struct account){ 0 };
}

/* In any code. */
static inline float account_running(const struct account *account)
{
    return account_sum(account, ACCOUNT_WORK, ACCOUNT_RUNNING);
}

struct account_thirds account_thirds(const struct account *account); /* which must have time */
const char *account_part_word(enum account_part part);               /* "queued for a CPU" */
float account_percent(const struct account *account, enum account_part part); /* NAN if unknown */
/* Split `running` as the rest is split, if any is: for time that sampling has only happened to
 * miss. */
void account_split_running(struct account *account);
/* "72% work, 20% MPI, 8% files". The caller frees it. */
char *account_text(const struct account *account);

#endif
