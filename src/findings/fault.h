/* What is wrong on one node. Like faults of many nodes become one finding. */
#ifndef RANKTOP_FINDINGS_FAULT_H
#define RANKTOP_FINDINGS_FAULT_H

#include "model/cluster.h"
#include "placement/node_placement.h"

enum fault_kind {
    FAULT_SHARED_CPU,
    FAULT_SHARED_CORE,
    FAULT_SPANS_DOMAINS,
    FAULT_SLOW_CORES,
    FAULT_THREADS_CONFINED,
    FAULT_FOREIGN_LOAD,
    FAULT_REMOTE_MEMORY,
    FAULT_KINDS,
};
extern const char *const fault_ids[FAULT_KINDS];

struct fault {
    enum fault_kind kind;
    const struct job *job;
    const struct job *rival; /* that it collides with, or NULL */
    hwloc_bitmap_t pus;      /* where to look */
    char *message;           /* a sentence that does not name the node */
    char *fix;
};

/* Zeroed is empty. */
struct faults {
    struct fault *items;
    size_t count;
};

/* One job's share of a node. */
struct site {
    const struct cluster *cluster;
    const struct node *node;
    const struct node_placement *placement;
    const struct rank *ranks; /* the pattern's */
};

/* Faults of the masks alone, which change only with node->binding. */
void faults_of_binding(struct faults *faults, const struct cluster *cluster,
                       const struct node *node, const struct node_placement *patterns,
                       size_t count);
/* Faults that the last sample measured. */
void faults_of_load(struct faults *faults, const struct site *site);

/* For those two. A fault takes over `message` and `fix`. */
void faults_add(struct faults *faults, enum fault_kind kind, const struct job *job,
                hwloc_const_bitmap_t pus, char *message, char *fix);
/* "rank 3", "ranks 3 and 5" or "ranks 0-7,9", of some indexes into `ranks`. */
struct label fault_rank_text(const struct rank *ranks, hwloc_const_bitmap_t which);
/* A scheduler that sets no cpuset may have given the rest of the node to others. */
bool fault_may_be_shared(const struct site *site);
/* Set `cores` to those open to the job that no rank has. None if they may be someone else's. */
void fault_free_cores(const struct site *site, hwloc_bitmap_t cores);

void faults_clear(struct faults *faults);

#endif
