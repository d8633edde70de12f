/* Starts a probe on a node that has nothing of ours.
 *
 * A short script announces itself with a marker line, and is then sent the payload. That has the
 * native probe for the machine type in the line, and the shell probe for a node that cannot run it.
 * All nodes of one stream get the same. */
#ifndef RANKTOP_TRANSPORT_BOOTSTRAP_H
#define RANKTOP_TRANSPORT_BOOTSTRAP_H

#include "util/buffer.h"
#include "util/text.h"

struct native_probe {
    struct label machine;
    const char *bytes;
    size_t size;
};

struct bootstrap {
    char marker[32];              /* starts the line "MARKER MACHINE SLURM-NODE-NAME}" */
    char *script;                 /* for sh -c */
    char *command;                /* the same, for any login shell */
    struct native_probe *natives; /* the probe of the front end's type is first */
    size_t native_count;
    struct buffer rest; /* of the payload */
};

/* `probe` is "auto", "shell", or the path of a probe that is installed on the nodes. */
void bootstrap_init(struct bootstrap *bootstrap, const char *probe);
/* A type without a native probe gets the front end's, which may suit other nodes of the stream. */
void bootstrap_add_payload(const struct bootstrap *bootstrap, const char *machine,
                           struct buffer *output);
void bootstrap_clear(struct bootstrap *bootstrap);

#endif
