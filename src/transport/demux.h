/* Turns one stream into the messages of the probes behind it: one, or many under srun. */
#ifndef RANKTOP_TRANSPORT_DEMUX_H
#define RANKTOP_TRANSPORT_DEMUX_H

#include "transport/bootstrap.h"
#include "transport/stream.h"

struct demux_handlers {
    /* A node's bootstrap has announced itself. `name` means something only on a stream of many.
     * Returns which node that is, or -1 if it is not wanted. */
    long (*ready)(void *context, const char *name);
    void (*message)(void *context, size_t node, char *text, size_t len);
    void (*too_long)(void *context, size_t node); /* the node sent a message above MAX_EVENT_TEXT */
    void *context;
};

/* Which task a line is from, counted from 0, or -1. Moves *line behind the label. */
typedef long demux_label_reader(char **line);

struct demux {
    struct stream *stream;
    struct demux_handlers handlers;
    const struct bootstrap *bootstrap;
    demux_label_reader *read_label; /* NULL if there is one task, whose lines are whole */
    struct demux_task *tasks;
    size_t task_count;
    size_t searched;            /* so much of the stream's input holds no newline */
    struct buffer other_output; /* the end of what was printed besides messages */
    bool sent_payload;          /* a bootstrap has announced itself, and was sent the probes */
    bool got_message;           /* a probe has spoken */
};

/* Takes over the stream. */
struct demux *demux_create(struct stream *stream, size_t tasks, demux_label_reader *read_label,
                           const struct bootstrap *bootstrap, struct demux_handlers handlers);
/* Not from within a handler. A probe that is `hung` is not trusted to end with its input. */
void demux_destroy(struct demux *demux, bool hung);
void demux_send(struct demux *demux, const char *text);
/* The last lines that were printed besides messages, as one line. The caller frees it. */
char *demux_last_output(const struct demux *demux);

#endif
