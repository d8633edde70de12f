/* Nodes on which code that was built on another may not run. */
#ifndef RANKTOP_ARCH_CONFLICTS_H
#define RANKTOP_ARCH_CONFLICTS_H

#include "arch/comparison.h"

enum conflict_kind {
    CONFLICT_WITH_MAJORITY,  /* the node's code fails on the majority's nodes, or theirs on it */
    CONFLICT_WITH_FRONT_END, /* the front end's native code fails on it */
};

/* Set marks[profile] for each node in such a conflict. */
void conflicts_mark(const struct compared_nodes *compared, enum conflict_kind kind, bool *marks);
/* There must be a conflict. The caller frees these: who differs how, and how to build for all. */
char *conflicts_text(const struct compared_nodes *compared, enum conflict_kind kind);
char *conflicts_fix_text(const struct compared_nodes *compared, enum conflict_kind kind);

#endif
