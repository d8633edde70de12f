/* Turns one wire into the messages of the probes behind it: one, or many under srun. */
#ifndef RANKTOP_TRANSPORT_LINK_H
#define RANKTOP_TRANSPORT_LINK_H

#include "transport/bootstrap.h"
#include "transport/wire.h"

struct link;

struct link_handlers {
    /* A node's bootstrap has announced itself, as `name` under srun. Returns which node that is,
     * or -1 if none of this link's. */
    long (*ready)(void *context, struct link *link, const char *name);
    void (*line)(void *context, struct link *link, size_t node, char *text, size_t len);
    /* One node's probe has ended or broken a limit. */
    void (*lost)(void *context, struct link *link, size_t node, const char *reason);
    void *context;
};

struct link_stream;

struct link {
    struct wire *wire;
    const struct link_handlers *handlers;
    const struct bootstrap *bootstrap;
    bool labelled;
    struct link_stream *streams;
    size_t stream_count;
    size_t searched;     /* so much of the wire's input holds no newline */
    struct buffer noise; /* the end of what was printed besides messages */
    bool greeted;        /* the payload has been sent */
    bool heard;          /* a probe has spoken */
    bool hung;           /* set by the owner: a probe may not end with its input */
    size_t members;      /* counted by the owner */
};

/* Take over a wire. With `tasks` above 0, its output is that of so many srun tasks. */
struct link *link_create(struct wire *wire, size_t tasks, const struct bootstrap *bootstrap,
                         const struct link_handlers *handlers);
/* Not from within a handler. */
void link_destroy(struct link *link);
void link_send(struct link *link, const char *bytes, size_t len);
/* The last lines that were printed besides messages, as one line. The caller frees it. */
char *link_last_words(const struct link *link);

#endif
