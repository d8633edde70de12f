/* ranktop run. The watching is done by a process of its own, so that nothing that befalls it can
 * fail or hold up the command. */
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/wrapper.h"
#include "report/summary.h"
#include "util/alloc.h"
#include "util/clock.h"

enum { SUMMARY_WAIT_MS = 1000 };

struct watcher {
    struct session session;
    struct summary *summary;
    bool over;
};

static void on_interval(void *context)
{
    struct watcher *watcher = context;
    session_analyse(&watcher->session);
    summary_add(watcher->summary, watcher->session.analysis);
}

static void on_parent(void *context)
{
    ((struct watcher *)context)->over = true;
}

static void point_at_null(int fd)
{
    const int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(null, fd);
    close(null);
}

/* `parent` becomes readable when the command has ended, and is closed once the summary is out. All
 * signals stay blocked, so that what a job does after a warning or SIGTERM is watched too. */
static int watch(const struct options *options, int parent)
{
    struct watcher watcher = { .over = false };
    struct session *session = &watcher.session;
    const int64_t started = clock_steady_ms();
    setsid();
    point_at_null(STDIN_FILENO);
    point_at_null(STDOUT_FILENO);
    if (session_open(session, options,
                     (struct session_mode){
                         .unattended = true, .on_interval = on_interval, .context = &watcher })) {
        complain("the command runs on, unwatched");
        return session_close(session, STATUS_USAGE);
    }
    watcher.summary = summary_create(stderr, live_began(session->live) - started);
    loop_watch(session->collector->loop, parent, false, on_parent, &watcher);
    while (!watcher.over)
        session_step(session);
    live_stop_recording(session->live);
    summary_finish(watcher.summary, session->cluster);
    for (size_t i = 0; i < session->cluster->count; i++)
        if (session->cluster->nodes[i].error)
            complain("%s: %s", session->cluster->nodes[i].name, session->cluster->nodes[i].error);
    point_at_null(STDERR_FILENO);
    close(parent);
    return session_close(session, STATUS_FINE);
}

static void await_summary(pid_t watcher, int channel)
{
    struct pollfd closed = { channel, POLLIN, 0 };
    shutdown(channel, SHUT_WR);
    if (poll(&closed, 1, SUMMARY_WAIT_MS) == 0)
        kill(watcher, SIGKILL);
    close(channel);
}

/* So that no channel of ours gets their numbers. The command finds them closed. */
static void reserve_standard_streams(void)
{
    int fd;
    do
        fd = open("/dev/null", O_RDWR | O_CLOEXEC);
    while (fd >= 0 && fd <= STDERR_FILENO);
    close(fd);
}

int cmd_run(const struct options *options, char *const *environment)
{
    struct wrapper wrapper;
    reserve_standard_streams();
    if (wrapper_start(&wrapper, options->operands, environment) < 0) {
        complain("the command runs unwatched: %m");
        wrapper_exec(options->operands, environment);
    }
    int channel[2];
    const pid_t watcher =
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) < 0 ? -1 : fork();
    if (watcher == 0) {
        close(channel[0]);
        return watch(options, channel[1]);
    }
    if (watcher > 0)
        close(channel[1]);
    else
        complain("the command runs on, unwatched: %m");
    /* If the command closes one, the other end must see that. */
    point_at_null(STDIN_FILENO);
    point_at_null(STDOUT_FILENO);
    const int status = wrapper_wait(&wrapper);
    if (watcher > 0)
        await_summary(watcher, channel[0]);
    return wrapper_end(status);
}
