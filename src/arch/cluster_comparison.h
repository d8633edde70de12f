/* The comparison of the model's nodes, made again only when what it compares has changed. */
#ifndef RANKTOP_ARCH_CLUSTER_COMPARISON_H
#define RANKTOP_ARCH_CLUSTER_COMPARISON_H

#include "arch/comparison.h"
#include "model/cluster.h"

/* Zeroed has compared nothing yet. */
struct cluster_comparison {
    struct comparison *comparison;
    unsigned version; /* counts its changes */

    unsigned cluster_version; /* the version that the comparison was made from */
    struct node_library {
        unsigned ranks_version; /* of the node, when its ranks were last looked at */
        char *mpi;              /* the file name of their MPI library, or NULL */
    } * nodes;
    size_t node_count;
};

/* Compare the nodes that have data, and the front end if asked. Here `options->compatible` is by
 * node. The options must be the same in every call. If it makes a new comparison, the old one is
 * the caller's to destroy. */
void cluster_comparison_update(struct cluster_comparison *state, const struct cluster *cluster,
                               bool with_front_end, const struct comparison_options *options);
void cluster_comparison_clear(struct cluster_comparison *state);

#endif
