/* Runs grouped by their layout. */
#ifndef RANKTOP_SECTIONS_LAYOUTS_H
#define RANKTOP_SECTIONS_LAYOUTS_H

#include "sections/section.h"
#include "summary/race.h"

struct layout_group {
    char *layout;           /* in words. Runs with the same are one group */
    struct index_list runs; /* all of them */
    struct racer racer;     /* the runs that count */
    struct account time;    /* the sum of these, in seconds of one core */
};

struct layouts {
    struct layout_group *groups; /* the fastest first, and last those of which no run counts */
    size_t count, timed_count;
    struct race_result result;
};

struct layouts layouts_of(const struct run *runs, size_t count);
void layouts_clear(struct layouts *layouts);
const char *layouts_why_left_out(const struct run *run); /* a clause, or NULL if it counts */

#endif
