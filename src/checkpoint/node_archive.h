/* A node in a checkpoint. */
#ifndef RANKTOP_CHECKPOINT_NODE_ARCHIVE_H
#define RANKTOP_CHECKPOINT_NODE_ARCHIVE_H

#include "checkpoint/archive.h"
#include "model/cluster.h"

/* All but its name, its history and whom it follows. To load, it must be clear, and the cluster
 * must have its jobs and topologies. If that fails, it is clear again. */
void node_archive(struct archive *archive, struct cluster *cluster, struct node *node);
/* Make a node say what another says. It keeps its own transport. */
void node_copy(struct cluster *cluster, struct node *node, struct node *original);

#endif
