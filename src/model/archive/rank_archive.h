/* Jobs, and a node's processes and ranks, in a checkpoint. */
#ifndef RANKTOP_MODEL_ARCHIVE_RANK_ARCHIVE_H
#define RANKTOP_MODEL_ARCHIVE_RANK_ARCHIVE_H

#include "model/cluster.h"
#include "util/archive.h"

/* To load, the table must be empty, and the node must have neither processes nor ranks. */
void jobs_archive(struct archive *archive, const struct registry *registry,
                  struct job_table *table);
void ranks_archive(struct archive *archive, struct cluster *cluster, struct node *node);
/* A job of the table, or NULL. One that is loaded gets a reference. */
void job_reference_archive(struct archive *archive, const struct job_table *table,
                           struct job **job);

#endif
