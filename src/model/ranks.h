/* Tells which of a node's processes are ranks. docs/plugins.md gives the rule. */
#ifndef RANKTOP_MODEL_RANKS_H
#define RANKTOP_MODEL_RANKS_H

#include "hosts/session_info.h"
#include "model/node.h"
#include "registry/registry.h"

struct rank_rules {
    const struct registry *registry;
    const char *process;             /* a program whose processes count as ranks, or NULL */
    long base;                       /* the number of the first rank */
    const struct session_info *info; /* set by cluster_create() */
};

/* Bring the node's ranks up to date with its last sample. */
void ranks_update(struct node *node, const struct rank_rules *rules, struct job_table *jobs);

bool ranks_is_mpi_library(const struct registry *registry, const char *path);
/* The path of the MPI library that the process has mapped, or NULL. */
const char *ranks_mpi_library(const struct registry *registry, const struct process *process);

#endif
