/* Whose code a rank's CPU time goes to, from samples. */
#ifndef RANKTOP_MODEL_SHARES_H
#define RANKTOP_MODEL_SHARES_H

#include <stdbool.h>
#include <stdint.h>

#include "protocol/constants.h"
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
    float error;                 /* of `own_load`: one standard deviation */
    float samples;
};

/* Add a row of `samples`, which has no `other_ms` and `ms`. */
void sample_counts_add_row(struct sample_counts *sum, const int64_t *row);
/* Add an interval's, after weighing what is there by `kept`. */
void sample_counts_add(struct sample_counts *sum, float kept, const struct sample_counts *more);
/* The weight with which recent intervals are kept, so that those of 15 s ago count a third. */
float sample_counts_kept(int64_t ms);
struct shares shares_of(const struct sample_counts *counts);
float share_of(const struct sample_counts *counts, enum code_kind kind); /* only that `percent` */
struct shares shares_of_few(const struct sample_counts *counts);         /* however rough */
bool shares_are_known(const struct shares *shares);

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
