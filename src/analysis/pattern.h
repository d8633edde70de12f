/* How one job's ranks lie on one node. docs/placement.md defines the words. */
#ifndef RANKTOP_ANALYSIS_PATTERN_H
#define RANKTOP_ANALYSIS_PATTERN_H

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
extern const char *const binding_names[BINDING_COUNT];

/* The width of some ranks' masks. Zeroed is that of no ranks. */
struct width {
    enum binding binding;
    int cores;      /* that each touches; -1 if they differ */
    bool single_pu; /* each has one PU */
};

struct pattern {
    const struct job *job;
    size_t first, count; /* of the node's ranks */
    struct width width;
    policy_set fits[LEVEL_COUNT];
    enum level level; /* the highest where any fits */
    policy_set policies;
    bool roams;      /* every rank may run on all CPUs open to the job */
    bool one_domain; /* the cpuset leaves the job just one domain at `level` */
};

/* Judge the ranks from `first` on that belong to one job. */
struct pattern pattern_of(const struct node *node, size_t first);
/* Set `open` to the CPUs open to the job: its cpuset, or else the machine. */
void pattern_open_cpus(const struct node *node, const struct pattern *pattern, hwloc_bitmap_t open);
/* Whether the ranks go through the domains of a level as the first ranks of `model` do. */
bool pattern_starts(const struct node *node, const struct pattern *pattern,
                    const struct node *model_node, const struct pattern *model, enum level level);
struct width width_merge(struct width a, struct width b);

#endif
