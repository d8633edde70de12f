/* The model in a checkpoint: all that it has learnt, but for the history of the figures.
 *
 * A checkpoint only saves time, since the recording's events give the same. So one that was made by
 * other rules is passed over. A change to the fields that are saved is noticed. Raise
 * CHECKPOINT_VERSION with any change to how the model or a check arrives at them. */
#ifndef RANKTOP_CHECKPOINT_CLUSTER_ARCHIVE_H
#define RANKTOP_CHECKPOINT_CLUSTER_ARCHIVE_H

#include "checkpoint/node_archive.h"

enum { CHECKPOINT_VERSION = 8 };

/* Of the version, the fields, the launcher plugins, --process and --rank-base. */
uint64_t cluster_rules_hash(const struct cluster *cluster);
/* A checkpoint is the first of these, node_archive() of each node, and the second. To load, the
 * cluster must be reset, and its table of jobs clear. */
void cluster_archive_start(struct archive *archive, struct cluster *cluster);
void cluster_archive_end(struct archive *archive, struct cluster *cluster);

#endif
