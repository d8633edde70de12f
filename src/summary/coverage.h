/* What of a run was not seen. */
#ifndef RANKTOP_SUMMARY_COVERAGE_H
#define RANKTOP_SUMMARY_COVERAGE_H

#include "summary/members.h"

struct node_coverage {
    int64_t first, last; /* the start and end of what its samples cover; 0 before the first */
    int64_t missed_ms;   /* between those */
};

/* The kinds of gap. The last is only the time that the probes took to start. */
enum { GAP_NODES, GAP_RANKS, GAP_PROCESSES, GAP_START, GAP_KINDS };

/* Zeroed is empty. */
struct coverage {
    struct node_coverage *nodes;
    struct map doubts; /* of struct lasting_gap, by the key of a launch that is not all there */
    unsigned blind_intervals; /* in a row, in which processes of the job were out of sight */
    /* The present time in which the command has a launcher or a launch. */
    unsigned launching_intervals;
    bool saw_launch;
    bool missed_launch;           /* some launcher came and went too quickly to see its ranks */
    struct label gaps[GAP_KINDS]; /* clauses, each empty if there is no such gap */
};

void coverage_add(struct coverage *coverage, const struct cluster *cluster,
                  const struct placements *placements);
void coverage_finish(struct coverage *coverage, const struct cluster *cluster);
struct label coverage_first_gap(const struct coverage *coverage); /* but for GAP_START; or empty */
void coverage_clear(struct coverage *coverage);

#endif
