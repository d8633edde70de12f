/* Whose code a rank's CPU time goes to, from samples. */
#ifndef RANKTOP_MODEL_SHARES_H
#define RANKTOP_MODEL_SHARES_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/param.h>

#include "protocol/message.h"
#include "util/saved.h"
#include "util/text.h"

/* Sums over some intervals. Zeroed is none. */
struct sample_counts {
    float samples[CALLER_KINDS] SAVED_IN(0, MOST_REAL);
    float in_system[CALLER_KINDS] SAVED_IN(0, MOST_REAL); /* of those: in system code */
    float user_ms, system_ms SAVED_IN(0, MOST_REAL);      /* of the threads that were sampled */
    float other_ms SAVED_IN(0, MOST_REAL);                /* CPU time that was not sampled */
    float ms SAVED_IN(0, MOST_REAL);                      /* of the clock */
};

/* NAN where there are too few samples. */
struct shares {
    float percent[CALLER_KINDS]; /* of the CPU time */
    float own_load;              /* percent of one PU that goes to its own code */
    float samples;
};

/* Add a row of `samples`, which has no `other_ms` and `ms`. */
static inline void sample_counts_add_row(struct sample_counts *sum, const int64_t *row)
{
    const float tick = 1000.0F / TICKS_PER_SECOND;
    sum->user_ms += (float)MAX(row[SAMPLES_USER_TICKS], 0) * tick;
    sum->system_ms += (float)MAX(row[SAMPLES_SYSTEM_TICKS], 0) * tick;
#pragma GCC unroll 4
    for (int kind = 0; kind < CALLER_KINDS; kind++) {
        sum->samples[kind] += (float)MAX(row[SAMPLES_ALL + kind], 0);
        sum->in_system[kind] += (float)MAX(row[SAMPLES_IN_SYSTEM + kind], 0);
    }
}

/* Add an interval's, after weighing what is there by `kept`. */
static inline void sample_counts_add(struct sample_counts *restrict sum, float kept,
                                     const struct sample_counts *restrict more)
{
#pragma GCC unroll 4
    for (int kind = 0; kind < CALLER_KINDS; kind++) {
        sum->samples[kind] = sum->samples[kind] * kept + more->samples[kind];
        sum->in_system[kind] = sum->in_system[kind] * kept + more->in_system[kind];
    }
    sum->user_ms = sum->user_ms * kept + more->user_ms;
    sum->system_ms = sum->system_ms * kept + more->system_ms;
    sum->other_ms = sum->other_ms * kept + more->other_ms;
    sum->ms = sum->ms * kept + more->ms;
}

/* The weight with which recent intervals are kept, so that those of 15 s ago count a third. */
float sample_counts_kept(int64_t ms);
struct shares shares_of(const struct sample_counts *counts);
bool shares_are_known(const struct shares *shares);

static inline float samples_sum(const float counts[CALLER_KINDS])
{
    return counts[CODE_OWN] + counts[CODE_MPI] + counts[CODE_OPENMP];
}

/* Whether there are shares, however rough. */
static inline bool shares_have_any(const struct sample_counts *counts)
{
    return samples_sum(counts->samples) >= 1 &&
           counts->user_ms + counts->system_ms > counts->other_ms;
}

/* From 0 to 1, if there are any. Time in the kernel gives no samples. It is split as those in
 * system code are, since that is the way there. */
static inline float share_roughly(const struct sample_counts *counts, enum code_kind kind)
{
    const float in_system = samples_sum(counts->in_system);
    const float of_user = counts->samples[kind] / samples_sum(counts->samples);
    if (in_system < 1)
        return of_user;
    return (counts->user_ms * of_user + counts->system_ms * (counts->in_system[kind] / in_system)) /
           (counts->user_ms + counts->system_ms);
}

/* One `percent` of shares_of(). A rank that polls in the kernel gives few samples, but over some
 * time they are enough. */
static inline float share_of(const struct sample_counts *counts, enum code_kind kind)
{
    enum { MIN_SAMPLES = 20, MIN_SAMPLES_IF_LONG = 5, LONG_MS = 3000 };
    const bool is_long = counts->user_ms + counts->system_ms >= LONG_MS;
    return samples_sum(counts->samples) >= (is_long ? MIN_SAMPLES_IF_LONG : MIN_SAMPLES) &&
                   shares_have_any(counts)
               ? 100 * share_roughly(counts, kind)
               : NAN;
}

/* The shares of a job's ranks together. Zeroed has none. */
struct job_shares {
    struct sample_counts counts;
    double own_load; /* the sum */
    long rank_count;
    float highest, error; /* the `own_load` of the highest rank, and its error */
    bool lacks_some;
};

void job_shares_add(struct job_shares *job, const struct sample_counts *rank);
double job_shares_least_highest(const struct job_shares *job); /* allowing for the noise */
/* 100 x (1 - mean / highest) of `own_load`, or NAN unless it is right to within 10 points. */
double job_shares_imbalance(const struct job_shares *job);
/* "33% own code, 67% MPI; imbalance 40%", or "" if they are not known. */
struct label job_shares_text(const struct job_shares *job);

#endif
