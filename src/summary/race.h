/* Whether one of several layouts is faster than all others, beyond the noise of their runs. */
#ifndef RANKTOP_SUMMARY_RACE_H
#define RANKTOP_SUMMARY_RACE_H

#include <stdbool.h>
#include <stddef.h>

enum { MOST_RUNS_TO_ADVISE = 30 };

/* The runs of one layout. Zeroed has none. */
struct racer {
    size_t count;
    double sum; /* of the seconds */
    double mean_log,
        squares; /* of their logarithms: the mean, and the squared deviations from it */
};

struct race_result {
    bool has_winner;       /* the first */
    double noise;          /* of one run, as a part of its time */
    bool is_noise_assumed; /* there are too few runs to measure it */
    size_t
        runs_needed; /* of each of the first two, without a winner; 0 if over MOST_RUNS_TO_ADVISE */
};

void racer_add(struct racer *racer, double seconds);
double
racer_spread(const struct racer *racer); /* the standard deviation in seconds; NAN for one run */
/* Two or more that have runs, the fastest first. `resolution` is that of the times, in seconds. */
struct race_result race_judge(const struct racer *racers, size_t count, double resolution);

#endif
