/* A two-way byte stream to a command that runs here or on a node. */
#ifndef RANKTOP_TRANSPORT_STREAM_H
#define RANKTOP_TRANSPORT_STREAM_H

#include <stdbool.h>

#include "protocol/cause.h"
#include "util/buffer.h"
#include "util/loop.h"

struct stream {
    struct buffer input, errors; /* received; the owner drops what it has used */
    struct buffer output;        /* yet to be sent */
    enum cause cause;            /* of its end; CAUSE_NONE while it is open */
    struct error reason;
    /* Called when one of the above has changed. Must not close the stream. */
    loop_handler *notify; /* a child's may be NULL */
    void *owner;

    void (*flush)(struct stream *stream); /* start sending `output` */
    /* Free the stream. A command that is `hung` is not trusted to end with its input. */
    void (*close)(struct stream *stream, bool hung);
};

static inline void stream_clear(struct stream *stream)
{
    buffer_clear(&stream->input);
    buffer_clear(&stream->errors);
    buffer_clear(&stream->output);
}

#endif
