/* Words a fix in the flags of the launcher in use. */
#ifndef RANKTOP_PLACEMENT_ADVICE_H
#define RANKTOP_PLACEMENT_ADVICE_H

#include "placement/placement.h"

/* A wish for so many ranks per node of this machine. LEVEL_NONE means sockets. */
struct ranktop_placement_request advice_request(const struct topo *topo, enum ranktop_goal goal,
                                                enum level level, size_t ranks, int threads);
enum ranktop_goal advice_goal(enum policy policy); /* of a bound policy */
/* The launcher's flags for it, or NULL. The caller frees them. `plugin` may be NULL. */
char *advice_flags(const struct ranktop_plugin *plugin,
                   const struct ranktop_placement_request *request);
/* "WHAT: with Open MPI 4, use FLAGS", or "WHAT." if the launcher has none. */
char *advice_sentence(const struct job *job, const struct ranktop_placement_request *request,
                      const char *what);

#endif
