/* What shared-cpu and shared-core have in common: ranks, of any jobs, with too few places. */
#ifndef RANKTOP_FINDINGS_SHARING_H
#define RANKTOP_FINDINGS_SHARING_H

#include "findings/check.h"
#include "placement/oversubscription.h"

enum place_kind { PLACE_PU, PLACE_CORE };

/* The tasks are indexes into the node's ranks. Stopped ranks take no place. */
struct oversubscriptions sharing_find(const struct node *node, enum place_kind kind);
void sharing_add_fact(struct facts *facts, const struct node *node,
                      const struct oversubscription *group);
/* Of the jobs in a group, the one to move: the last that the user can do anything about. */
struct job_on_node sharing_job_to_move(const struct check_input *input,
                                       const struct oversubscription *group);
struct wording sharing_describe(const struct check_input *input, const struct facts *facts,
                                enum place_kind kind);

#endif
