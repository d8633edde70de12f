/* A stream to a child program. */
#include "transport/stream_child.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "util/alloc.h"
#include "util/child.h"

struct stream_child {
    struct stream stream;
    struct loop *loop;
    struct child child;
};

static void on_errors(void *context)
{
    struct stream_child *self = context;
    if (!child_read(self->child.errors, &self->stream.errors))
        loop_forget(self->loop, self->child.errors);
    if (self->stream.notify)
        self->stream.notify(self->stream.owner);
}

static void on_io(void *context)
{
    struct stream_child *self = context;
    struct stream *stream = &self->stream;
    if (stream->output.len) {
        const ssize_t sent =
            send(self->child.io, stream->output.data, stream->output.len, MSG_NOSIGNAL);
        if (sent >= 0 || errno != EAGAIN)
            buffer_drop(&stream->output, sent >= 0 ? (size_t)sent : stream->output.len);
    }
    if (child_read(self->child.io, &stream->input)) {
        loop_watch(self->loop, self->child.io, stream->output.len > 0, on_io, self);
    } else {
        loop_forget(self->loop, self->child.io);
        child_read(self->child.errors, &stream->errors);
        stream->cause = CAUSE_ENDED;
    }
    if (stream->notify)
        stream->notify(stream->owner);
}

static void flush(struct stream *stream)
{
    struct stream_child *self = (struct stream_child *)stream;
    loop_watch(self->loop, self->child.io, true, on_io, self);
}

static void close_stream(struct stream *stream, bool hung)
{
    struct stream_child *self = (struct stream_child *)stream;
    loop_forget(self->loop, self->child.io);
    loop_forget(self->loop, self->child.errors);
    child_release(&self->child, hung ? SIGTERM : 0);
    stream_clear(stream);
    free(self);
}

struct stream *stream_child_open(struct loop *loop, const char *const *argv,
                                 char *const *environment, struct failure *failure)
{
    struct child child;
    if (child_start(&child, argv, environment, &failure->detail) < 0) {
        failure->cause = CAUSE_CANNOT_START;
        return NULL;
    }
    struct stream_child *self = alloc_zeroed(1, sizeof *self);
    *self = (struct stream_child){ { .flush = flush, .close = close_stream }, loop, child };
    loop_watch(loop, child.io, false, on_io, self);
    loop_watch(loop, child.errors, false, on_errors, self);
    return &self->stream;
}
