/* A stream to a command on a node, through libssh. */
#include "transport/ssh/stream_libssh.h"

#include <errno.h>
#include <fcntl.h>
#include <libssh/callbacks.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "transport/ssh/login.h"
#include "util/alloc.h"

/* libssh never shrinks its buffers, so the probe is sent in small pieces. */
enum { PIECE = 16000, STACK_SIZE = 512 << 10, LAST_WAIT_MS = 200 };

struct connector {
    struct loop *loop;
    int timeout_ms;
    int done[2]; /* a thread writes its stream's address here as its last act */
    size_t threads;
};

struct stream_libssh {
    struct stream stream;
    struct connector *connector;
    bool connecting, closed;
    pthread_t thread;
    /* The thread owns the rest while `connecting`. */
    struct login login;
    char *command;
    struct stream early; /* what arrived meanwhile */
    struct stream *into;
    struct ssh_channel_callbacks_struct callbacks;
    ssh_channel channel;
    ssh_event event; /* one each: a shared one spreads one session's failure to all */
};

static int on_data(ssh_session session, ssh_channel channel, void *bytes, uint32_t len,
                   int is_stderr, void *context)
{
    (void)session, (void)channel;
    struct stream *stream = ((struct stream_libssh *)context)->into;
    buffer_add(is_stderr ? &stream->errors : &stream->input, bytes, len);
    return (int)len;
}

static void on_close(ssh_session session, ssh_channel channel, void *context)
{
    (void)session, (void)channel;
    ((struct stream_libssh *)context)->into->cause = CAUSE_ENDED;
}

static enum cause start_command(struct stream_libssh *self)
{
    self->callbacks = (struct ssh_channel_callbacks_struct){
        .userdata = self,
        .channel_data_function = on_data,
        .channel_close_function = on_close,
    };
    ssh_callbacks_init(&self->callbacks);
    self->channel = ssh_channel_new(self->login.session);
    if (self->channel && ssh_set_channel_callbacks(self->channel, &self->callbacks) == SSH_OK &&
        ssh_channel_open_session(self->channel) == SSH_OK &&
        ssh_channel_request_exec(self->channel, self->command) == SSH_OK)
        return self->early.cause;
    error_set(&self->early.reason, "the node runs no command: %s",
              ssh_get_error(self->login.session));
    return CAUSE_ENDED;
}

static void *connect_in_thread(void *context)
{
    struct stream_libssh *self = context;
    if (self->early.cause == CAUSE_NONE)
        self->early.cause = login_run(&self->login, &self->early.reason);
    if (self->early.cause == CAUSE_NONE)
        self->early.cause = start_command(self);
    if (write(self->connector->done[1], &context, sizeof context) < 0)
        abort();
    return NULL;
}

static void destroy(struct stream_libssh *self)
{
    loop_forget(self->connector->loop, self->login.fd);
    if (self->event) {
        ssh_event_remove_session(self->event, self->login.session);
        ssh_event_free(self->event);
    }
    login_clear(&self->login);
    stream_clear(&self->early);
    stream_clear(&self->stream);
    free(self->command);
    free(self);
}

static bool is_backed_up(const struct stream_libssh *self)
{
    return ssh_get_poll_flags(self->login.session) & SSH_WRITE_PENDING;
}

static void on_ready(void *context)
{
    struct stream_libssh *self = context;
    struct stream *stream = &self->stream;
    bool failed = ssh_event_dopoll(self->event, 0) == SSH_ERROR;
    size_t sent = 0;
    for (int step = 1; !failed && step > 0 && sent < stream->output.len && !is_backed_up(self);) {
        const size_t left = stream->output.len - sent;
        step = ssh_channel_write(self->channel, stream->output.data + sent,
                                 left < PIECE ? left : PIECE);
        failed = step == SSH_ERROR;
        sent += step > 0 ? (size_t)step : 0;
    }
    buffer_drop(&stream->output, sent);
    if (failed || !ssh_is_connected(self->login.session))
        stream->cause = CAUSE_ENDED;
    if (stream->cause == CAUSE_NONE)
        loop_watch(self->connector->loop, self->login.fd, is_backed_up(self), on_ready, self);
    else
        loop_forget(self->connector->loop, self->login.fd);
    stream->notify(stream->owner);
}

static void flush(struct stream *stream)
{
    struct stream_libssh *self = (struct stream_libssh *)stream;
    if (!self->connecting && stream->cause == CAUSE_NONE)
        loop_watch(self->connector->loop, self->login.fd, true, on_ready, self);
}

static void take_over(struct stream_libssh *self)
{
    struct stream *stream = self->into = &self->stream;
    stream->input = self->early.input;
    stream->errors = self->early.errors;
    stream->cause = self->early.cause;
    stream->reason = self->early.reason;
    self->early = (struct stream){ 0 };
    if (stream->cause == CAUSE_NONE) {
        fcntl(self->login.fd, F_SETFL, O_NONBLOCK);
        ssh_set_blocking(self->login.session, 0);
        self->event = alloc_check(ssh_event_new());
        ssh_event_add_session(self->event, self->login.session);
        flush(stream);
    }
    stream->notify(stream->owner);
}

static void on_thread_done(void *context)
{
    struct connector *connector = context;
    void *address;
    while (read(connector->done[0], &address, sizeof address) == sizeof address) {
        struct stream_libssh *self = address;
        pthread_join(self->thread, NULL);
        connector->threads--;
        self->connecting = false;
        if (self->closed)
            destroy(self);
        else
            take_over(self);
    }
}

static void close_stream(struct stream *stream, bool hung)
{
    (void)hung;
    struct stream_libssh *self = (struct stream_libssh *)stream;
    self->closed = true;
    login_abandon(&self->login);
    if (!self->connecting)
        destroy(self);
}

static int start_thread(struct stream_libssh *self)
{
    pthread_attr_t attributes;
    sigset_t all, before;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    sigfillset(&all); /* signals are for the loop */
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int code = pthread_create(&self->thread, &attributes, connect_in_thread, self);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return code;
}

struct stream *stream_libssh_open(struct connector *connector, const struct ssh_target *target,
                                  const char *user, const char *command, struct error *err)
{
    if (connector->done[0] < 0 && pipe2(connector->done, O_CLOEXEC | O_NONBLOCK) < 0) {
        error_set(err, "cannot connect: %s", strerror(errno));
        return NULL;
    }
    loop_watch(connector->loop, connector->done[0], false, on_thread_done, connector);
    struct stream_libssh *self = alloc_zeroed(1, sizeof *self);
    self->stream = (struct stream){ .flush = flush, .close = close_stream };
    self->connector = connector;
    self->connecting = true;
    self->into = &self->early;
    self->command = alloc_string(command);
    self->early.cause =
        login_init(&self->login, target, user, connector->timeout_ms, &self->early.reason);
    const int code = start_thread(self);
    if (code) {
        destroy(self);
        error_set(err, "cannot start a thread: %s", strerror(code));
        return NULL;
    }
    connector->threads++;
    return &self->stream;
}

struct connector *connector_create(struct loop *loop, int timeout_ms)
{
    struct connector *connector = alloc_zeroed(1, sizeof *connector);
    *connector = (struct connector){ loop, timeout_ms, { -1, -1 }, 0 };
    return connector;
}

bool connector_destroy(struct connector *connector)
{
    struct pollfd done = { connector->done[0], POLLIN, 0 };
    while (connector->threads && poll(&done, 1, LAST_WAIT_MS) > 0)
        on_thread_done(connector);
    if (connector->threads)
        return false;
    loop_forget(connector->loop, connector->done[0]);
    close(connector->done[0]);
    close(connector->done[1]);
    free(connector);
    return true;
}
