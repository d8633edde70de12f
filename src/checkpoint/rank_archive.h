/* Jobs, and a node's processes and ranks, in a checkpoint. */
#ifndef RANKTOP_CHECKPOINT_RANK_ARCHIVE_H
#define RANKTOP_CHECKPOINT_RANK_ARCHIVE_H

#include "checkpoint/archive.h"
#include "model/cluster.h"

/* To load, the table must be empty, and the node must have neither processes nor ranks. */
void jobs_archive(struct archive *archive, const struct registry *registry,
                  struct job_table *table);
void ranks_archive(struct archive *archive, struct cluster *cluster, struct node *node);

#endif
