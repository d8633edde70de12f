/* What shared-cpu, shared-core and threads-confined have in common: demands with too few places. */
#ifndef RANKTOP_FACTS_SHARING_H
#define RANKTOP_FACTS_SHARING_H

#include "facts/check.h"
#include "model/demands.h"
#include "placement/oversubscription.h"

#define COLLISION_FIX "Give each job CPUs of its own, or run one after the other."

enum place_kind { PLACE_PU, PLACE_CORE };

/* A quick test for the usual healthy node: only main threads are busy, and each can have a core of
 * its own. */
bool sharing_is_ruled_out(const struct node *node);
/* The tasks are indexes into the demands. */
struct oversubscriptions sharing_find(const struct node *node, const struct demand *demands,
                                      size_t count, enum place_kind kind);
void sharing_add_fact(struct facts *facts, const struct demands *demands,
                      const struct oversubscription *group);
/* Of the jobs in a group, the first that the user can do anything about. */
struct job_on_node sharing_job_to_move(const struct check_input *input,
                                       const struct demands *demands,
                                       const struct oversubscription *group);
/* "busy threads", or "busy processes" if the job has workers. */
const char *sharing_busy_noun(const struct job_on_node *job);
struct wording sharing_describe(const struct check_input *input, const struct facts *facts,
                                enum place_kind kind);

#endif
