/* Tells why a node may have ranks that cannot be told from other processes. */
#ifndef RANKTOP_MODEL_HIDDEN_H
#define RANKTOP_MODEL_HIDDEN_H

#include "model/cluster.h"

/* The later, the surer it is that ranks are hidden. */
enum hidden_cause {
    HIDDEN_NOTHING,
    HIDDEN_BY_HIDEPID,   /* the node lists only processes that we may read */
    HIDDEN_BY_OWNER,     /* another user's process is busy */
    HIDDEN_BY_LOGIN,     /* the user's own is busy, but came by ssh and names no job */
    HIDDEN_BY_GROUP,     /* the user's own process runs under another group than the probe */
    HIDDEN_BY_PRIVILEGE, /* a launcher's child is set-user-ID, or has capabilities */
    HIDDEN_BY_VARIABLES, /* a launcher's child has dropped them */
};

struct hidden {
    enum hidden_cause cause;
    const struct process *process; /* an example; NULL for the first two causes */
};

struct hidden hidden_on(const struct cluster *cluster, const struct node *node);

/* Whether the cause is a process of the user's own, so that no rank can be called missing. */
static inline bool hidden_is_own(enum hidden_cause cause)
{
    return cause >= HIDDEN_BY_LOGIN;
}

#endif
