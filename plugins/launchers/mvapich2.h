/* Advice for MVAPICH2, whose library binds during MPI_Init, whatever its launcher has done. */
#ifndef RANKTOP_LAUNCHERS_MVAPICH2_H
#define RANKTOP_LAUNCHERS_MVAPICH2_H

#include "launcher.h"

static const char *const mvapich2_variables[] = {
    "MV2_ENABLE_AFFINITY",
    "MV2_CPU_MAPPING",
    "MV2_CPU_BINDING_POLICY",
    "MV2_CPU_BINDING_LEVEL",
    "MV2_HYBRID_BINDING_POLICY",
    "MV2_THREADS_PER_PROCESS",
    NULL,
};

static inline bool mvapich2_say_packed(const struct ranktop_placement_request *request, char *text,
                                       size_t size)
{
    if (request->threads == 1)
        return launcher_say(text, size, "MV2_CPU_BINDING_POLICY=bunch");
    return launcher_say(text, size,
                        "MV2_CPU_BINDING_POLICY=hybrid MV2_HYBRID_BINDING_POLICY=linear "
                        "MV2_THREADS_PER_PROCESS=%d",
                        request->threads);
}

static inline bool mvapich2_advise(const struct ranktop_placement_request *request, char *text,
                                   size_t size)
{
    switch (launcher_goal(request)) {
    case RANKTOP_SCATTER:
        return launcher_by_socket(request) && request->threads == 1 &&
               launcher_say(text, size, "MV2_CPU_BINDING_POLICY=scatter");
    case RANKTOP_BUNCH:
        return launcher_packs(request) && mvapich2_say_packed(request, text, size);
    case RANKTOP_OWN_CORES:
        return mvapich2_say_packed(request, text, size);
    case RANKTOP_ONE_SOCKET:
        return request->ranks <= request->domains &&
               launcher_say(text, size,
                            "MV2_CPU_BINDING_POLICY=scatter MV2_CPU_BINDING_LEVEL=socket");
    case RANKTOP_KEEP_TO:
        return launcher_say(text, size, "MV2_CPU_MAPPING=") &&
               launcher_say_numbers(text, size, request, request->cpus, ",", ":");
    case RANKTOP_UNBIND:
        return launcher_say(text, size, "MV2_ENABLE_AFFINITY=0");
    default:
        return false;
    }
}

#endif
