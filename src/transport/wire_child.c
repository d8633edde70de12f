/* A wire to a child program. */
#include "transport/wire_child.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "util/alloc.h"
#include "util/child.h"

struct wire_child {
    struct wire wire;
    struct loop *loop;
    struct child child;
};

static void on_errors(void *context)
{
    struct wire_child *self = context;
    if (!child_read(self->child.errors, &self->wire.errors))
        loop_forget(self->loop, self->child.errors);
    self->wire.notify(self->wire.owner);
}

static void on_io(void *context)
{
    struct wire_child *self = context;
    struct wire *wire = &self->wire;
    if (wire->output.len) {
        const ssize_t sent =
            send(self->child.io, wire->output.data, wire->output.len, MSG_NOSIGNAL);
        if (sent >= 0 || errno != EAGAIN)
            buffer_drop(&wire->output, sent >= 0 ? (size_t)sent : wire->output.len);
    }
    if (child_read(self->child.io, &wire->input)) {
        loop_watch(self->loop, self->child.io, wire->output.len > 0, on_io, self);
    } else {
        loop_forget(self->loop, self->child.io);
        child_read(self->child.errors, &wire->errors);
        wire->fault = WIRE_ENDED;
    }
    wire->notify(wire->owner);
}

static void flush(struct wire *wire)
{
    struct wire_child *self = (struct wire_child *)wire;
    loop_watch(self->loop, self->child.io, true, on_io, self);
}

static void close_wire(struct wire *wire, bool hung)
{
    struct wire_child *self = (struct wire_child *)wire;
    loop_forget(self->loop, self->child.io);
    loop_forget(self->loop, self->child.errors);
    child_release(&self->child, hung ? SIGTERM : 0);
    wire_clear(wire);
    free(self);
}

struct wire *wire_child_open(struct loop *loop, const char *const *argv, char *const *environment,
                             struct error *err)
{
    struct child child;
    if (child_start(&child, argv, environment, err) < 0)
        return NULL;
    struct wire_child *self = alloc_zeroed(1, sizeof *self);
    *self = (struct wire_child){ { .flush = flush, .close = close_wire }, loop, child };
    loop_watch(loop, child.io, false, on_io, self);
    loop_watch(loop, child.errors, false, on_errors, self);
    return &self->wire;
}
