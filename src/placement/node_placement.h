/* How one job's ranks lie on one node. docs/placement.md defines the words. */
#ifndef RANKTOP_PLACEMENT_NODE_PLACEMENT_H
#define RANKTOP_PLACEMENT_NODE_PLACEMENT_H

#include "model/node.h"

enum policy {
    POLICY_SCATTER,
    POLICY_BUNCH,
    POLICY_SPREAD,
    POLICY_UNBOUND,
    POLICY_IRREGULAR,
    POLICY_COUNT
};
extern const char *const policy_names[POLICY_COUNT];

typedef unsigned policy_set; /* bit 1 << policy */
enum { BOUND_POLICIES = 1 << POLICY_SCATTER | 1 << POLICY_BUNCH | 1 << POLICY_SPREAD };

enum binding {
    BINDING_SOCKET = LEVEL_SOCKET, /* and so on for each level */
    BINDING_HWTHREAD = LEVEL_COUNT,
    BINDING_CORE,
    BINDING_CORES,
    BINDING_NONE,
    BINDING_MIXED,
    BINDING_COUNT,
};
const char *binding_name(enum binding binding);

/* The width of some ranks' masks. Zeroed is that of no ranks. */
struct width {
    enum binding binding;
    int cores;      /* how many each touches; -1 if they differ */
    bool single_pu; /* each has one PU */
};

struct node_placement {
    const struct job *job;
    size_t job_index;        /* see struct placement */
    size_t first, count;     /* of the node's ranks */
    unsigned ranks_version;  /* of the node, for which `first` holds */
    long size;               /* see struct node_job */
    uint64_t libraries_hash; /* of the first rank's program */
    bool libraries_differ;   /* among the ranks */
    struct width width;
    int cores; /* how many its masks touch */
    policy_set fits[LEVEL_COUNT];
    enum level level; /* the highest where any fits */
    policy_set policies;
    bool fills_open_cpus; /* every rank may run on all CPUs open to the job */
    bool one_domain;      /* the cpuset leaves the job just one domain at `level` */
};

struct node_placement node_placement_of(const struct node *node, const struct node_job *own);
/* The node must not have changed since it was judged. */
const struct rank *node_placement_ranks(const struct node *node,
                                        const struct node_placement *placement);
/* Set `open` to the CPUs open to the job: its cpuset, or else the machine. */
void node_placement_open_cpus(const struct node *node, const struct node_placement *placement,
                              hwloc_bitmap_t open);
/* Whether the ranks go through the domains of a level as the first ranks of `reference` do. */
bool node_placement_starts(const struct node *node, const struct node_placement *placement,
                           const struct node *reference_node,
                           const struct node_placement *reference, enum level level);
struct width width_merge(struct width a, struct width b);

#endif
