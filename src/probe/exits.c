/* Learns when and how a process ends. */
#include "exits.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "out.h"
#include "procfs.h"
#include "util.h"

enum { PIDFD_OPEN_CALL = 434, WANTS_EXIT = 1 << 3, MOST_AT_ONCE = 64, LOOK_EVERY_US = 200000 };

/* The kernel's struct pidfd_info, which has the status of a reaped process since Linux 6.15. */
struct exit_info {
    uint64_t mask, cgroup;
    uint32_t ids[11];
    int32_t status;
};

struct exit_watch {
    struct exit_watch *next, **link;
    int fd, pid;
    int status;      /* or -1 */
    int64_t when_us; /* on the wall clock; 0 while the process lives */
};

static int poller = -1;
static struct exit_watch *watches;

static int64_t wall_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * INT64_C(1000000) + now.tv_nsec / 1000;
}

struct exit_watch *exits_watch(int pid)
{
    const int fd = procfs_is_real() ? (int)syscall(PIDFD_OPEN_CALL, pid, 0) : -1;
    if (fd < 0)
        return NULL;
    if (poller < 0)
        poller = epoll_create1(EPOLL_CLOEXEC);
    struct exit_watch *watch = array_resize(NULL, 0, 1, sizeof *watch);
    *watch = (struct exit_watch){ watches, &watches, fd, pid, .status = -1 };
    if (watches)
        watches->link = &watch->next;
    watches = watch;
    if (procfs_may_keep(fd) &&
        epoll_ctl(poller, EPOLL_CTL_ADD, fd,
                  &(struct epoll_event){ EPOLLIN | EPOLLONESHOT, { watch } }) == 0)
        return watch;
    exits_forget(watch);
    return NULL;
}

int exits_fd(void)
{
    return poller;
}

static void read_status(struct exit_watch *watch)
{
    struct procfs_stat stat;
    if (watch->status < 0 && procfs_stat(NULL, watch->pid, 0, &stat))
        watch->status = stat.status;
}

/* The kernel lists them in the order of their ends, which their times keep. A rank that is killed
 * because another has crashed may end before that one, so the others are looked at too. */
void exits_take(void)
{
    static int64_t looked_us;
    struct epoll_event events[MOST_AT_ONCE];
    const int count = poller < 0 ? 0 : epoll_wait(poller, events, MOST_AT_ONCE, 0);
    const int64_t now = wall_us();
    for (int i = 0; i < count; i++) {
        struct exit_watch *watch = events[i].data.ptr;
        watch->when_us = now + i;
        read_status(watch);
    }
    if (count <= 0 || llabs(now - looked_us) < LOOK_EVERY_US)
        return;
    looked_us = now;
    for (struct exit_watch *watch = watches; watch; watch = watch->next)
        if (!watch->when_us)
            read_status(watch);
}

void exits_send(const struct exit_watch *watch, int status)
{
    struct exit_info info = { .mask = WANTS_EXIT };
    if (watch && !watch->when_us)
        exits_take();
    if (watch && ioctl(watch->fd, _IOWR(0xff, 11, struct exit_info), &info) == 0 &&
        info.mask & WANTS_EXIT)
        status = info.status;
    else if (watch && watch->status >= 0)
        status = watch->status;
    if (status >= 0 && WIFSIGNALED(status))
        out_number("signal", WTERMSIG(status));
    else if (status >= 0 && watch)
        out_number("status", WEXITSTATUS(status));
    if (watch && watch->when_us) {
        const int64_t ago_us = wall_us() - watch->when_us;
        out_number("when", watch->when_us);
        out_number("ago", ago_us > 0 ? ago_us / 1000 : 0);
    }
}

void exits_forget(struct exit_watch *watch)
{
    if (!watch)
        return;
    *watch->link = watch->next;
    if (watch->next)
        watch->next->link = watch->link;
    close(watch->fd);
    free(watch);
}
