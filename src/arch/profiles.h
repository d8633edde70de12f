/* Describes the model's nodes for the comparison. */
#ifndef RANKTOP_ARCH_PROFILES_H
#define RANKTOP_ARCH_PROFILES_H

#include "arch/comparison.h"
#include "model/cluster.h"

/* Compare the nodes that have a picture, and the front end unless it is NULL. `nodes` gets the
 * index of each node compared, for the caller to free. `options->compatible` is by node. */
struct comparison *profiles_compare(const struct cluster *cluster, const struct node *front_end,
                                    const struct comparison_options *options, size_t **nodes,
                                    size_t *count);

#endif
