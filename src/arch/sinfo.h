/* Slurm's node features, and those of them that select a given set of nodes. */
#ifndef RANKTOP_ARCH_SINFO_H
#define RANKTOP_ARCH_SINFO_H

#include "arch/compared.h"

struct sinfo_feature {
    const char *name;        /* safe to paste */
    struct index_list nodes; /* the compared nodes that have it */
    bool elsewhere;          /* nodes outside the comparison have it too */
};

struct sinfo {
    char *text;
    const char **names; /* per node: Slurm's name for it, or its own if Slurm has none */
    struct sinfo_feature *features;
    size_t count;
};

/* Read lines of "NODE F1,F2". The text may be NULL. */
struct sinfo sinfo_read(const struct compared_nodes *compared, const char *text);
void sinfo_clear(struct sinfo *sinfo);

/* "a|b": features that between them select the wanted nodes and no other compared ones. With
 * class_of, each selects nodes of one class. NULL if there are none such; else the caller frees it.
 * *elsewhere is set if they also select nodes outside the comparison. */
char *sinfo_select(const struct sinfo *sinfo, const struct compared_nodes *compared,
                   const bool *wanted, const size_t *class_of, bool *elsewhere);

#endif
