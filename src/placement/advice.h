/* Words a fix in the flags of the launcher in use. */
#ifndef RANKTOP_PLACEMENT_ADVICE_H
#define RANKTOP_PLACEMENT_ADVICE_H

#include "placement/job_on_node.h"

/* A request for so many ranks per node of this machine. LEVEL_NONE means sockets. */
struct ranktop_placement_request advice_request(const struct topo *topo, enum ranktop_goal goal,
                                                enum level level, size_t ranks, int threads);
enum ranktop_goal advice_goal(enum policy policy); /* of any but POLICY_IRREGULAR */
/* The launcher's flags for it, or NULL. The caller frees them. `plugin` may be NULL. */
char *advice_flags(const struct ranktop_plugin *plugin,
                   const struct ranktop_placement_request *request);
/* "WHAT: with Open MPI 4, use FLAGS", or "WHAT." if the launcher has none. */
char *advice_sentence(const struct job *job, const struct ranktop_placement_request *request,
                      const char *what);

/* Such a sentence for a goal that needs no more than the cores for each rank. */
char *advice_for_goal(const struct job_on_node *job, enum ranktop_goal goal, int threads,
                      const char *what);
/* "WHAT, on P#4-7: with...": keep the job to some cores, given by their logical indexes. */
char *advice_keep_to(const struct job_on_node *job, hwloc_const_bitmap_t cores, const char *what);

#endif
