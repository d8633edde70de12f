/* Turns one wire into the messages of the probes behind it: one, or many under srun. */
#ifndef RANKTOP_TRANSPORT_DEMUX_H
#define RANKTOP_TRANSPORT_DEMUX_H

#include "transport/bootstrap.h"
#include "transport/stream.h"

struct demux;

struct demux_handlers {
    /* A node's bootstrap has announced itself, as `name` under srun. Returns which node that is,
     * or -1 if none of this link's. */
    long (*ready)(void *context, struct demux *demux, const char *name);
    void (*line)(void *context, struct demux *demux, size_t node, char *text, size_t len);
    /* One node's probe has ended or broken a limit. */
    void (*lost)(void *context, struct demux *demux, size_t node, const char *reason);
    void *context;
};

struct demux_task;

struct demux {
    struct stream *stream;
    const struct demux_handlers *handlers;
    const struct bootstrap *bootstrap;
    bool labelled;
    struct demux_task *tasks;
    size_t task_count;
    size_t searched;            /* so much of the wire's input holds no newline */
    struct buffer other_output; /* the end of what was printed besides messages */
    bool sent_payload;          /* the payload has been sent */
    bool got_message;           /* a probe has spoken */
    bool hung;                  /* set by the owner: a probe may not end with its input */
    size_t members;             /* counted by the owner */
};

/* Take over a wire. With `tasks` above 0, its output is that of so many srun tasks. */
struct demux *demux_create(struct stream *stream, size_t tasks, const struct bootstrap *bootstrap,
                           const struct demux_handlers *handlers);
/* Not from within a handler. */
void demux_destroy(struct demux *demux);
void demux_send(struct demux *demux, const char *bytes, size_t len);
/* The last lines that were printed besides messages, as one line. The caller frees it. */
char *demux_last_output(const struct demux *demux);

#endif
