/* The verdict on a job: how its ranks are bound, and laid over its nodes. */
#ifndef RANKTOP_PLACEMENT_PLACEMENT_H
#define RANKTOP_PLACEMENT_PLACEMENT_H

#include "model/cluster.h"
#include "placement/node_placement.h"

/* A rank by name, which stays safe to look up when its node has moved on. */
struct rank_ref {
    uint32_t node;
    int pid;
    long number;
};

/* A job's share of one node. */
struct node_share {
    size_t node;
    struct node_placement placement;
};

struct placement {
    const struct job *job;
    struct node_share *shares; /* in the order of the nodes */
    size_t share_count;
    struct rank_ref *ranks; /* by number */
    size_t rank_count;
    long size;        /* as the launcher gives it, or -1 */
    char *batch_job;  /* the scheduler's id, or NULL */
    bool is_other;    /* it belongs to another batch job than the one that is watched */
    size_t reference; /* the part that the verdict goes by */
    struct width width;
    enum level level;
    policy_set policies;
    struct label distribution;
    size_t *differing; /* nodes that do not agree */
    size_t differing_count;
};

struct expectation {
    enum policy policy;
    enum level level; /* or LEVEL_NONE */
};

/* Fill in the rest from `job` and `parts`. */
void placement_judge(struct placement *placement, const struct cluster *cluster);
void placement_clear(struct placement *placement);

/* The next two need the nodes to be as they were when it was judged. The caller frees the text. */
char *placement_text(const struct placement *placement, const struct cluster *cluster);
/* NULL if it is as expected, else why not. */
char *placement_misses(const struct placement *placement, const struct cluster *cluster,
                       struct expectation expected);

#endif
