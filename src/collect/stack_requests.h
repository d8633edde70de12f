/* Decides when to ask the nodes for stacks, and for how many. */
#ifndef RANKTOP_COLLECT_STACK_REQUESTS_H
#define RANKTOP_COLLECT_STACK_REQUESTS_H

#include "model/cluster.h"

enum { USUAL_STACKS_PER_SECOND = 10 }; /* of one rank */

/* Zeroed has asked for none. Times are the cluster's. */
struct stack_requests {
    int64_t until;      /* stacks come */
    int64_t next_burst; /* for the profile */
    int64_t next_check; /* of a job that may be stuck */
};

/* The request for stacks over the next `ms`, for the caller to free; or NULL if none is needed. */
char *stack_requests_extend(struct stack_requests *requests, const struct cluster *cluster,
                            int64_t ms, int per_second);
/* The same, if some job has long got nowhere. Call it after each interval. */
char *stack_requests_check(struct stack_requests *requests, const struct cluster *cluster);
/* Likewise, for the profile of a run. */
char *stack_requests_profile(struct stack_requests *requests, const struct cluster *cluster);

#endif
