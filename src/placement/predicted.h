/* A node as it would be if one job were started anew with other masks and threads. */
#ifndef RANKTOP_PLACEMENT_PREDICTED_H
#define RANKTOP_PLACEMENT_PREDICTED_H

#include "placement/job_on_node.h"
#include "placement/placements.h"

struct prediction_input {
    const hwloc_bitmap_t *masks; /* one for each of the job's ranks on the node */
    int threads;                 /* how many each rank keeps busy */
    bool pins_to_cores;          /* as OMP_PLACES=cores does */
};

/* A cluster of that one node. It points into itself and into the model. */
struct predicted {
    struct session_info info;
    struct cluster cluster;
    struct node node;
    struct node_placements on_node;
    struct job_on_node job;
    struct process *processes; /* the job's */
};

struct predicted *predicted_create(const struct job_on_node *job, struct prediction_input input);
void predicted_destroy(struct predicted *predicted);

#endif
