/* The steps of a run, such as preparation, the solver and a serial tail. */
#ifndef RANKTOP_SUMMARY_PHASES_H
#define RANKTOP_SUMMARY_PHASES_H

#include "summary/run_account.h"

enum { MOST_PHASES = 8, MOST_OPEN_PHASES = 64, PROGRAMS_OF_PHASE = 4 };

struct phase_program {
    struct label command; /* empty where none was seen */
    int64_t ms;           /* for which it was the busiest */
};

struct phase {
    int64_t from, to;
    struct phase_program programs[PROGRAMS_OF_PHASE]; /* the longest first */
    struct account account;                           /* core seconds */
    struct run_losses losses;
};

/* Zeroed is empty. */
struct phases {
    struct phase items[MOST_OPEN_PHASES];
    size_t count;
};

void phases_add(struct phases *phases, const struct analysis *analysis); /* after each interval */
/* Leaves at most MOST_PHASES. What follows needs finished phases. */
void phases_finish(struct phases *phases, int64_t end, int interval_ms);
/* A bit for each of the one or two phases that have most of these losses; 0 if they are spread. */
unsigned phases_charged_with(const struct phases *phases, loss_set losses);
struct label phases_text(const struct phases *phases, unsigned chosen); /* "phase 2 (gzip)" */
struct label phase_name(const struct phase *phase); /* "solver", "gzip, awk and others" */

#endif
