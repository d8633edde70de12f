/* Why a node was lost or not reached. Code goes by the cause; failure_text.c words it
 * for people. */
#ifndef RANKTOP_PROTOCOL_CAUSE_H
#define RANKTOP_PROTOCOL_CAUSE_H

#include "util/error.h"

enum cause {
    CAUSE_NONE,
    CAUSE_UNKNOWN,      /* the recording does not say */
    CAUSE_CANNOT_START, /* the front end could not start ssh, srun, a shell or a thread */
    CAUSE_FILE_LIMIT,   /* the front end has no descriptor to spare */
    CAUSE_SSH_CONFIG,   /* the ssh configuration asks for what only the ssh program does */
    CAUSE_UNREACHABLE,  /* the network says no */
    CAUSE_DROPPED,      /* before the server's first word, as sshd does past MaxStartups */
    CAUSE_UNSUPPORTED,  /* the two ends have no algorithm in common */
    CAUSE_KEY_UNKNOWN,
    CAUSE_KEY_CHANGED, /* the detail is the node's name in known_hosts, if anything */
    CAUSE_KEY_REVOKED,
    CAUSE_DENIED, /* the node accepts none of the user's credentials */
    CAUSE_ENDED,  /* the command ended or the connection broke */
    CAUSE_TIMEOUT,
    CAUSE_UNUSABLE,         /* what the probe sent breaks the protocol, or gives no topology */
    CAUSE_OLD_SLURM,        /* the detail is its version */
    CAUSE_STEP_NOT_STARTED, /* on this node, while it was on others */
    CAUSE_STEP_HELD_UP,     /* by another node that did not start it */
    CAUSE_GPUS_REFUSED,     /* the first step failed, and it asked for GPUs */
    CAUSE_STEP_CANCELLED,
    CAUSE_JOB_ENDED, /* the batch job is over */
    CAUSE_COUNT,
};

/* As JSON and recordings spell them: "job-ended". */
extern const char *const cause_names[CAUSE_COUNT];
enum cause cause_named(const char *name); /* CAUSE_UNKNOWN if there is none */

struct failure {
    enum cause cause;
    struct error detail; /* what the system or the node said; may be empty */
};

#endif
