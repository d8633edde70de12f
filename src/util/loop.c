/* The one event loop. */
#include "util/loop.h"

#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "util/alloc.h"

struct watch {
    loop_handler *handler;
    void *context;
    bool writable;
};

struct loop {
    int epoll;
    struct watch *watches; /* by descriptor, so that a handler may forget any other */
    size_t count;
};

struct loop *loop_create(void)
{
    struct loop *loop = alloc_zeroed(1, sizeof *loop);
    loop->epoll = epoll_create1(EPOLL_CLOEXEC);
    return loop;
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
    if (!watch->handler || watch->writable != writable)
        epoll_ctl(loop->epoll, watch->handler ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, fd, &event);
    *watch = (struct watch){ handler, context, writable };
}

void loop_forget(struct loop *loop, int fd)
{
    if (fd < 0 || (size_t)fd >= loop->count || !loop->watches[fd].handler)
        return;
    epoll_ctl(loop->epoll, EPOLL_CTL_DEL, fd, NULL);
    loop->watches[fd] = (struct watch){ 0 };
}

void loop_run(struct loop *loop, int timeout_ms)
{
    struct epoll_event events[256];
    const int count = epoll_wait(loop->epoll, events, COUNT_OF(events), timeout_ms);
    for (int i = 0; i < count; i++) {
        const struct watch watch = loop->watches[events[i].data.fd];
        if (watch.handler)
            watch.handler(watch.context);
    }
}
