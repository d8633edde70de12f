/* Tells which of a node's processes are ranks. docs/plugins.md gives the rule. */
#ifndef RANKTOP_MODEL_RANKS_H
#define RANKTOP_MODEL_RANKS_H

#include "model/node.h"
#include "registry/registry.h"

struct rank_rules {
    const struct registry *registry;
    const char *process; /* a program whose processes count as ranks, or NULL */
    long base;           /* the number of the first rank */
};

/* Bring the node's ranks up to date with its last sample. */
void ranks_update(struct node *node, const struct rank_rules *rules, struct job_table *jobs);

bool ranks_is_mpi_library(const struct registry *registry, const char *path);
/* The path of the MPI library that the process has mapped, or NULL. */
const char *ranks_mpi_library(const struct registry *registry, const struct process *process);
/* The scheduler's id of the job that the process belongs to, or NULL. A NULL scheduler is any. */
const char *ranks_batch_job(const struct registry *registry, const char *scheduler,
                            const struct process *process);

#endif
