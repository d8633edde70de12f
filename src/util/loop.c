/* The one event loop. */
#include "util/loop.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/clock.h"

enum { MIN_STOP_MS = 1000, TURN_MS = 3, MAX_EVENTS = 64 };

struct watch {
    loop_handler *handler;
    void *context;
    bool writable;
};

struct loop {
    int epoll;
    struct watch *watches; /* by descriptor, so that a handler may forget any other */
    size_t count;
    struct epoll_event events[MAX_EVENTS];
    int event_count, next_event;
    int64_t last_read; /* on the steady clock */
    int64_t stopped_ms, waited_ms;
};

struct loop *loop_create(struct error *err)
{
    const int epoll = epoll_create1(EPOLL_CLOEXEC);
    if (epoll < 0) {
        error_set(err, "cannot create an event loop: %s", strerror(errno));
        return NULL;
    }
    struct loop *loop = alloc_zeroed(1, sizeof *loop);
    loop->epoll = epoll;
    loop->last_read = clock_steady_ms();
    return loop;
}

int64_t loop_now(struct loop *loop)
{
    const int64_t now = clock_steady_ms();
    if (now - loop->last_read > MIN_STOP_MS)
        loop->stopped_ms += now - loop->last_read;
    loop->last_read = now;
    return now - loop->stopped_ms;
}

void loop_destroy(struct loop *loop)
{
    if (!loop)
        return;
    close(loop->epoll);
    free(loop->watches);
    free(loop);
}

void loop_watch(struct loop *loop, int fd, bool writable, loop_handler *handler, void *context)
{
    while (loop->count <= (size_t)fd)
        (void)ARRAY_PUSH(loop->watches, loop->count);
    struct watch *watch = &loop->watches[fd];
    struct epoll_event event = { .events = EPOLLIN | (writable ? EPOLLOUT : 0), .data.fd = fd };
    const int operation = watch->handler ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;
    const bool changes = !watch->handler || watch->writable != writable;
    /* Out of kernel memory, the descriptor would silently never be served. The other failure is a
     * keyboard that is a plain file, which needs no waiting for. */
    if (changes && epoll_ctl(loop->epoll, operation, fd, &event) < 0 &&
        (errno == ENOMEM || errno == ENOSPC))
        alloc_check(NULL);
    *watch = (struct watch){ handler, context, writable };
}

void loop_forget(struct loop *loop, int fd)
{
    if (fd < 0 || (size_t)fd >= loop->count || !loop->watches[fd].handler)
        return;
    epoll_ctl(loop->epoll, EPOLL_CTL_DEL, fd, NULL);
    loop->watches[fd] = (struct watch){ 0 };
}

/* What is left over comes first in the next turn, so that a busy descriptor starves no other. */
void loop_run(struct loop *loop, int timeout_ms)
{
    int64_t start = clock_steady_ms();
    if (loop->next_event >= loop->event_count) {
        loop->event_count = epoll_wait(loop->epoll, loop->events, MAX_EVENTS, timeout_ms);
        loop->next_event = 0;
        const int64_t woken = clock_steady_ms();
        loop->waited_ms += woken - start;
        start = woken;
    }
    while (loop->next_event < loop->event_count) {
        const struct watch watch = loop->watches[loop->events[loop->next_event++].data.fd];
        if (watch.handler)
            watch.handler(watch.context);
        if (clock_steady_ms() - start >= TURN_MS)
            return;
    }
}

int64_t loop_waited_ms(const struct loop *loop)
{
    return loop->waited_ms;
}
