/* Chooses an interval that the front end can keep up with. */
#ifndef RANKTOP_COLLECT_PACE_H
#define RANKTOP_COLLECT_PACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PACE_WINDOWS = 3 };

/* Totals so far. */
struct pace_reading {
    int64_t ms;      /* of the clock */
    int64_t cpu_ms;  /* of all threads */
    int64_t busy_ms; /* in which the loop was not waiting: more than that, if the machine is full */
    uint64_t samples;   /* how many were taken in */
    bool is_connecting; /* some node has yet to give figures; no interval saves that work */
};

/* Set the first two, and zero the rest. */
struct pace {
    int wanted_ms;
    bool was_asked_for; /* by the user, who may then have a whole core */
    struct pace_reading last;
    double needed_ms[PACE_WINDOWS]; /* by the last few windows, each of an interval or more */
    size_t windows;
};

/* Call at the end of each interval, with how many nodes send samples. Returns the interval to go on
 * with, which is a multiple of the wanted one. */
int pace_update(struct pace *pace, struct pace_reading now, size_t nodes, int interval_ms);

#endif
