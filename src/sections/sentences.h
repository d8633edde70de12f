/* Sentences that pages and views both say. Those that are not const are the caller's to free. */
#ifndef RANKTOP_SECTIONS_SENTENCES_H
#define RANKTOP_SECTIONS_SENTENCES_H

#include "stacks/stack_tree.h"

/* The time since its last sample: "47s". */
struct label node_age_text(const struct cluster *cluster, const struct node *node);
/* Why a node has no fresh data, or NULL if it has. */
char *node_status_text(const struct cluster *cluster, const struct node *node);
const char *no_ranks_reason_text(const struct cluster *cluster);
/* "CPU time: 33% own code, 67% MPI", or "" where that is unknown or says nothing. */
struct label cpu_time_text(const struct job_shares *shares, bool has_mpi);
/* What the tree lacks, and why; or NULL. */
char *missing_stacks_text(const struct stack_tree *tree, const struct placement *placement,
                          const struct cluster *cluster, bool is_replay);

#endif
