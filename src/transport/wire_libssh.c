/* A wire to a command on a node, through libssh. */
#include "transport/wire_libssh.h"

#include <errno.h>
#include <fcntl.h>
#include <libssh/callbacks.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "transport/login.h"
#include "util/alloc.h"

/* libssh never shrinks its buffers, so the probe is sent in small pieces. */
enum { PIECE = 16000, STACK_SIZE = 512 << 10, LAST_WAIT_MS = 200 };

struct dialer {
    struct loop *loop;
    int timeout_ms;
    int done[2]; /* a thread writes its wire's address here as its last act */
    size_t threads;
};

struct wire_libssh {
    struct wire wire;
    struct dialer *dialer;
    bool connecting, closed;
    pthread_t thread;
    /* The thread owns the rest while `connecting`. */
    struct login login;
    char *command;
    struct wire early; /* what arrived meanwhile */
    struct wire *into;
    struct ssh_channel_callbacks_struct callbacks;
    ssh_channel channel;
    ssh_event event; /* one each: a shared one spreads one session's failure to all */
};

static int on_data(ssh_session session, ssh_channel channel, void *bytes, uint32_t len,
                   int is_stderr, void *context)
{
    (void)session, (void)channel;
    struct wire *wire = ((struct wire_libssh *)context)->into;
    buffer_add(is_stderr ? &wire->errors : &wire->input, bytes, len);
    return (int)len;
}

static void on_close(ssh_session session, ssh_channel channel, void *context)
{
    (void)session, (void)channel;
    ((struct wire_libssh *)context)->into->fault = WIRE_ENDED;
}

static enum wire_fault start_command(struct wire_libssh *self)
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
        return self->early.fault;
    error_set(&self->early.reason, "the node runs no command: %s",
              ssh_get_error(self->login.session));
    return WIRE_ENDED;
}

static void *connect_in_thread(void *context)
{
    struct wire_libssh *self = context;
    if (self->early.fault == WIRE_OPEN)
        self->early.fault = login_run(&self->login, &self->early.reason);
    if (self->early.fault == WIRE_OPEN)
        self->early.fault = start_command(self);
    if (write(self->dialer->done[1], &context, sizeof context) < 0)
        abort();
    return NULL;
}

static void destroy(struct wire_libssh *self)
{
    loop_forget(self->dialer->loop, self->login.fd);
    if (self->event) {
        ssh_event_remove_session(self->event, self->login.session);
        ssh_event_free(self->event);
    }
    login_clear(&self->login);
    wire_clear(&self->early);
    wire_clear(&self->wire);
    free(self->command);
    free(self);
}

static bool is_backed_up(const struct wire_libssh *self)
{
    return ssh_get_poll_flags(self->login.session) & SSH_WRITE_PENDING;
}

static void on_ready(void *context)
{
    struct wire_libssh *self = context;
    struct wire *wire = &self->wire;
    bool failed = ssh_event_dopoll(self->event, 0) == SSH_ERROR;
    size_t sent = 0;
    for (int step = 1; !failed && step > 0 && sent < wire->output.len && !is_backed_up(self);) {
        const size_t left = wire->output.len - sent;
        step =
            ssh_channel_write(self->channel, wire->output.data + sent, left < PIECE ? left : PIECE);
        failed = step == SSH_ERROR;
        sent += step > 0 ? (size_t)step : 0;
    }
    buffer_drop(&wire->output, sent);
    if (failed || !ssh_is_connected(self->login.session))
        wire->fault = WIRE_ENDED;
    if (wire->fault == WIRE_OPEN)
        loop_watch(self->dialer->loop, self->login.fd, is_backed_up(self), on_ready, self);
    else
        loop_forget(self->dialer->loop, self->login.fd);
    wire->notify(wire->owner);
}

static void flush(struct wire *wire)
{
    struct wire_libssh *self = (struct wire_libssh *)wire;
    if (!self->connecting && wire->fault == WIRE_OPEN)
        loop_watch(self->dialer->loop, self->login.fd, true, on_ready, self);
}

static void take_over(struct wire_libssh *self)
{
    struct wire *wire = self->into = &self->wire;
    wire->input = self->early.input;
    wire->errors = self->early.errors;
    wire->fault = self->early.fault;
    wire->reason = self->early.reason;
    self->early = (struct wire){ 0 };
    if (wire->fault == WIRE_OPEN) {
        fcntl(self->login.fd, F_SETFL, O_NONBLOCK);
        ssh_set_blocking(self->login.session, 0);
        self->event = alloc_check(ssh_event_new());
        ssh_event_add_session(self->event, self->login.session);
        flush(wire);
    }
    wire->notify(wire->owner);
}

static void on_thread_done(void *context)
{
    struct dialer *dialer = context;
    void *address;
    while (read(dialer->done[0], &address, sizeof address) == sizeof address) {
        struct wire_libssh *self = address;
        pthread_join(self->thread, NULL);
        dialer->threads--;
        self->connecting = false;
        if (self->closed)
            destroy(self);
        else
            take_over(self);
    }
}

static void close_wire(struct wire *wire, bool hung)
{
    (void)hung;
    struct wire_libssh *self = (struct wire_libssh *)wire;
    self->closed = true;
    login_abandon(&self->login);
    if (!self->connecting)
        destroy(self);
}

static int start_thread(struct wire_libssh *self)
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

struct wire *wire_libssh_open(struct dialer *dialer, const struct route *route, const char *user,
                              const char *command, struct error *err)
{
    if (dialer->done[0] < 0 && pipe2(dialer->done, O_CLOEXEC | O_NONBLOCK) < 0) {
        error_set(err, "cannot connect: %s", strerror(errno));
        return NULL;
    }
    loop_watch(dialer->loop, dialer->done[0], false, on_thread_done, dialer);
    struct wire_libssh *self = alloc_zeroed(1, sizeof *self);
    self->wire = (struct wire){ .flush = flush, .close = close_wire };
    self->dialer = dialer;
    self->connecting = true;
    self->into = &self->early;
    self->command = alloc_string(command);
    self->early.fault =
        login_init(&self->login, route, user, dialer->timeout_ms, &self->early.reason);
    const int code = start_thread(self);
    if (code) {
        destroy(self);
        error_set(err, "cannot start a thread: %s", strerror(code));
        return NULL;
    }
    dialer->threads++;
    return &self->wire;
}

struct dialer *dialer_create(struct loop *loop, int timeout_ms)
{
    struct dialer *dialer = alloc_zeroed(1, sizeof *dialer);
    *dialer = (struct dialer){ loop, timeout_ms, { -1, -1 }, 0 };
    return dialer;
}

bool dialer_destroy(struct dialer *dialer)
{
    struct pollfd done = { dialer->done[0], POLLIN, 0 };
    while (dialer->threads && poll(&done, 1, LAST_WAIT_MS) > 0)
        on_thread_done(dialer);
    if (dialer->threads)
        return false;
    loop_forget(dialer->loop, dialer->done[0]);
    close(dialer->done[0]);
    close(dialer->done[1]);
    free(dialer);
    return true;
}
