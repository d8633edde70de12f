/* The nodes in the order of their trouble, with alike ones together. */
#ifndef RANKTOP_FINDINGS_NODE_GROUPS_H
#define RANKTOP_FINDINGS_NODE_GROUPS_H

#include "findings/analysis.h"

enum { LEAST_ALIKE = 3 };

struct node_group {
    size_t first, count; /* in `nodes`; the count is 1, or at least LEAST_ALIKE */
};

/* Zeroed is empty. */
struct node_groups {
    size_t *nodes;
    struct node_group *items;
    size_t count;
};

/* For each node a number that is lowest for the worst. The caller frees them. */
size_t *node_groups_trouble(const struct analysis *analysis);
/* The node to look at first, of a finding that names any. Sets `suspect` unless no rank stands out.
 */
size_t node_groups_culprit(const struct analysis *analysis, const struct finding *finding,
                           const struct rank_ref **suspect);
/* Alike nodes have one kind of machine, the same jobs placed the same way, the same findings and
 * about the same load. The groups keep the order of `nodes`. With a NULL `trouble`, none is folded.
 */
struct node_groups node_groups_of(const struct analysis *analysis, const size_t *nodes,
                                  size_t count, const size_t *trouble);
struct node_groups node_groups_worst_first(const struct analysis *analysis,
                                           bool folds); /* of all nodes */
void node_groups_clear(struct node_groups *groups);
/* The load of a node's cores, less what is known to be spinning; and the latter, or NAN. */
float node_work(const struct node *node);
float node_waiting(const struct node *node);

#endif
