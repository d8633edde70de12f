/* What the advice for Open MPI 4 and 5 has in common. */
#ifndef RANKTOP_PLUGINS_LAUNCHERS_OPENMPI_H
#define RANKTOP_PLUGINS_LAUNCHERS_OPENMPI_H

#include "launcher.h"

/* "--map-by BY[:PE=N]RANKING --bind-to core". */
static inline bool openmpi_say_mapping(const struct ranktop_placement_request *request,
                                       const char *by, const char *ranking, char *text, size_t size)
{
    if (request->threads == 1)
        return *by && launcher_say(text, size, "--map-by %s%s --bind-to core", by, ranking);
    return *by && launcher_say(text, size, "--map-by %s:PE=%d%s --bind-to core", by,
                               request->threads, ranking);
}

/* Any other --map-by would fill each node's slots, whatever the job has now. `level` is the name of
 * the domains, and `in_turn` the option that numbers ranks by going round them. */
static inline bool openmpi_advise_nodes(const struct ranktop_placement_request *request,
                                        const char *level, const char *in_turn, char *text,
                                        size_t size)
{
    const char *ranking = request->is_cyclic ? " --rank-by node" : "";
    const bool by_domain = request->goal == RANKTOP_SCATTER || request->goal == RANKTOP_SPREAD ||
                           request->goal == RANKTOP_ONE_SOCKET;
    char by[48];
    snprintf(by, sizeof by, "ppr:%d:node", request->ranks);
    if (request->is_uneven || request->cores)
        return false;
    if (request->goal == RANKTOP_UNBIND)
        return launcher_say(text, size, "--map-by %s%s --bind-to none", by, ranking);
    if (!by_domain || request->ranks == 1)
        return openmpi_say_mapping(request, by, ranking, text, size);
    if (request->ranks % request->domains || !*level)
        return false;
    snprintf(by, sizeof by, "ppr:%d:%s", request->ranks / request->domains, level);
    if (request->goal != RANKTOP_SCATTER || request->ranks == request->domains)
        return openmpi_say_mapping(request, by, ranking, text, size);
    return !request->is_cyclic && openmpi_say_mapping(request, by, in_turn, text, size);
}

#endif
