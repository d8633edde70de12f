/* The advice that comes of a whole run: what to ask of the scheduler, and the findings' fixes. */
#ifndef RANKTOP_SUMMARY_NEXT_REQUEST_H
#define RANKTOP_SUMMARY_NEXT_REQUEST_H

#include "summary/summary.h"

enum resource { CORES, MEMORY, SECONDS, RESOURCE_COUNT };

struct next_request {
    /* The memory is in bytes on each node. Each is 0 if it is withheld, or does not apply. */
    double amounts[RESOURCE_COUNT];
    struct label withheld[RESOURCE_COUNT]; /* why, as a clause; or empty */
    long nodes, hardware_threads;          /* the counts that go with the cores */
    bool keeps_cores;                      /* the cores are as many as the run had */
    bool needs_more_memory; /* than the run had: it was killed there, or was still growing */
    bool comes_after_fix;   /* the job is misplaced, so its use of the cores is no guide */
};

struct next_request next_request_of(const struct summary *summary, const struct cluster *cluster);
/* The gate's answer for an episode's fix, now that the whole run is known. */
struct gate_answer next_request_judge_fix(const struct summary *summary,
                                          const struct cluster *cluster,
                                          const struct episode *episode);

#endif
