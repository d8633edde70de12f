/* Starts a probe on a node that has nothing of ours.
 *
 * A short script announces itself with a marker line, and is then sent the payload. The payload is
 * the same for all nodes: each keeps the probe that it can run. */
#ifndef RANKTOP_TRANSPORT_BOOTSTRAP_H
#define RANKTOP_TRANSPORT_BOOTSTRAP_H

#include "util/buffer.h"

struct bootstrap {
    char marker[32]; /* starts the line "MARKER SLURM-NODE-NAME}" */
    char *script;    /* for sh -c */
    char *command;   /* the same, for any login shell */
    struct buffer payload;
};

/* `probe` is "auto", "shell", or the path of a probe that is installed on the nodes. */
void bootstrap_init(struct bootstrap *bootstrap, const char *probe);
void bootstrap_clear(struct bootstrap *bootstrap);

#endif
