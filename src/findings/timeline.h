/* When each finding was there, for as long as the history of the figures goes back. */
#ifndef RANKTOP_FINDINGS_TIMELINE_H
#define RANKTOP_FINDINGS_TIMELINE_H

#include "findings/finding.h"

/* One unbroken time of a finding. Times are the cluster's. */
struct finding_span {
    char *key;
    const struct check *check;
    enum severity severity;
    struct index_list nodes; /* that it named last */
    int64_t first, last;
};

/* Zeroed is empty. */
struct timeline {
    struct finding_span **spans; /* the oldest first */
    size_t count;
    struct map present; /* those of the present findings, by key */
    uint64_t end;       /* the cluster's intervals at the last update */
};

/* `hold` is the engine's. */
void timeline_update(struct timeline *timeline, const struct findings *findings,
                     const struct cluster *cluster, unsigned hold);
/* The finding must be of the last update. */
const struct finding_span *timeline_span(const struct timeline *timeline,
                                         const struct finding *finding);
void timeline_clear(struct timeline *timeline);

#endif
