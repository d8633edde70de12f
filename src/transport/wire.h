/* A two-way byte stream to a command that runs here or on a node. */
#ifndef RANKTOP_TRANSPORT_WIRE_H
#define RANKTOP_TRANSPORT_WIRE_H

#include <stdbool.h>

#include "util/buffer.h"
#include "util/error.h"
#include "util/loop.h"

enum wire_fault {
    WIRE_OPEN,
    WIRE_ENDED,       /* the command ended or the link broke; its errors may say why */
    WIRE_UNREACHABLE, /* the network says no */
    WIRE_DROPPED,     /* before the server's first word, as sshd does past MaxStartups */
    WIRE_KEY_UNKNOWN,
    WIRE_KEY_CHANGED, /* the reason is the node's name in known_hosts, if anything */
    WIRE_KEY_REVOKED,
    WIRE_DENIED,      /* the node accepts none of the user's credentials */
    WIRE_UNSUPPORTED, /* the two ends have no way to talk in common */
};

struct wire {
    struct buffer input, errors; /* received; the owner drops what it has used */
    struct buffer output;        /* yet to be sent */
    enum wire_fault fault;
    struct error reason;
    /* Called when one of the above has changed. Must not close the wire. */
    loop_handler *notify;
    void *owner;

    void (*flush)(struct wire *wire); /* start sending `output` */
    /* Free the wire. A command that is `hung` is not trusted to end with its input. */
    void (*close)(struct wire *wire, bool hung);
};

static inline void wire_clear(struct wire *wire)
{
    buffer_clear(&wire->input);
    buffer_clear(&wire->errors);
    buffer_clear(&wire->output);
}

#endif
