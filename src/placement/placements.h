/* The placements of all jobs. An update judges again only the nodes whose ranks have changed. */
#ifndef RANKTOP_PLACEMENT_PLACEMENTS_H
#define RANKTOP_PLACEMENT_PLACEMENTS_H

#include "placement/placement.h"

struct node_placements {
    struct node_placement *jobs; /* one for each job on the node */
    size_t count;
    uint64_t input_hash; /* of what they were made from */
    unsigned version;    /* counts their changes */
};

/* Its job pointers last until the cluster is next settled; the model's ranks may change sooner. */
struct placements {
    struct node_placements *nodes;
    size_t node_count;
    struct placement *jobs; /* in the order of their first ranks */
    size_t job_count, rank_count;
    unsigned version; /* counts changes to `jobs` */

    struct placement **by_job; /* by the job's index in the model */
    size_t by_job_count;
    unsigned generation;  /* the cluster's, at the last update */
    unsigned sweeps;      /* of its jobs, likewise */
    uint64_t others_hash; /* of the launches that were judged to be of another batch job */
};

struct placements placements_create(const struct cluster *cluster);
/* The cluster must be settled. */
void placements_update(struct placements *placements, const struct cluster *cluster);
void placements_clear(struct placements *placements);
/* NULL for a job that has come since the update, or is only on nodes that do not count. */
const struct placement *placements_find(const struct placements *placements, const struct job *job);

#endif
