/* A two-way byte stream to a command that runs here or on a node. */
#ifndef RANKTOP_TRANSPORT_STREAM_H
#define RANKTOP_TRANSPORT_STREAM_H

#include <stdbool.h>

#include "util/buffer.h"
#include "util/error.h"
#include "util/loop.h"

enum cause {
    CAUSE_NONE,
    CAUSE_ENDED,       /* the command ended or the link broke; its errors may say why */
    CAUSE_UNREACHABLE, /* the network says no */
    CAUSE_DROPPED,     /* before the server's first word, as sshd does past MaxStartups */
    CAUSE_KEY_UNKNOWN,
    CAUSE_KEY_CHANGED, /* the reason is the node's name in known_hosts, if anything */
    CAUSE_KEY_REVOKED,
    CAUSE_DENIED,      /* the node accepts none of the user's credentials */
    CAUSE_UNSUPPORTED, /* the two ends have no way to talk in common */
};

struct stream {
    struct buffer input, errors; /* received; the owner drops what it has used */
    struct buffer output;        /* yet to be sent */
    enum cause cause;
    struct error reason;
    /* Called when one of the above has changed. Must not close the wire. */
    loop_handler *notify;
    void *owner;

    void (*flush)(struct stream *stream); /* start sending `output` */
    /* Free the wire. A command that is `hung` is not trusted to end with its input. */
    void (*close)(struct stream *stream, bool hung);
};

static inline void stream_clear(struct stream *stream)
{
    buffer_clear(&stream->input);
    buffer_clear(&stream->errors);
    buffer_clear(&stream->output);
}

#endif
