/* What to ask of the scheduler the next time, going by a run. */
#ifndef RANKTOP_FINDINGS_NEXT_REQUEST_H
#define RANKTOP_FINDINGS_NEXT_REQUEST_H

#include "findings/summary.h"

/* 0 where the run does not tell. */
struct next_request {
    long cores;
    double memory;          /* bytes on each node */
    bool needs_more_memory; /* than that: it was killed there, or was still growing */
    long seconds;
    bool comes_after_fix; /* the job is misplaced, so its cores are no guide */
    bool is_of_part;      /* the run was not watched from start to end */
};

struct next_request next_request_of(const struct summary *summary, const struct cluster *cluster);
char *next_request_text(const struct next_request *request,
                        const struct cluster *cluster); /* or NULL; the caller frees it */

#endif
