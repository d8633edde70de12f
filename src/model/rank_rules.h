/* What decides which processes are ranks. */
#ifndef RANKTOP_MODEL_RANK_RULES_H
#define RANKTOP_MODEL_RANK_RULES_H

#include "hosts/session_info.h"
#include "model/process.h"
#include "registry/registry.h"

struct rank_rules {
    const struct registry *registry;
    const char *process;             /* a program whose processes count as ranks, or NULL */
    long base;                       /* the number of the first rank */
    const struct session_info *info; /* set by cluster_create() */
};

bool ranks_is_mpi_library(const struct registry *registry, const char *path);
/* The path of the MPI library that the process has mapped, or NULL. */
const char *ranks_mpi_library(const struct registry *registry, const struct process *process);

#endif
