/* ranktop run. The watching is done by a process of its own, so that nothing that befalls it can
 * fail or hold up the command. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/commands.h"
#include "report/summary.h"
#include "util/alloc.h"
#include "util/clock.h"

enum { SUMMARY_WAIT_MS = 1000, STATUS_NOT_EXECUTABLE = 126, STATUS_NOT_FOUND = 127 };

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

/* `parent` becomes readable when the command has ended, and is closed once the summary is out. */
static int watch(const struct options *options, int parent)
{
    struct watcher watcher = { .over = false };
    struct session *session = &watcher.session;
    const int64_t started = clock_steady_ms();
    setsid();
    signal(SIGPIPE, SIG_IGN);
    point_at_null(STDIN_FILENO);
    point_at_null(STDOUT_FILENO);
    if (session_open(session, options,
                     (struct session_mode){
                         .unattended = true, .on_interval = on_interval, .context = &watcher })) {
        complain("the command runs on, unwatched");
        return session_close(session, STATUS_USAGE);
    }
    watcher.summary = summary_create(live_began(session->live) - started);
    loop_watch(session->collector->loop, parent, false, on_parent, &watcher);
    while (!watcher.over && !session_interrupted)
        session_step(session);
    live_stop_recording(session->live);
    summary_finish(watcher.summary, session->cluster, stderr);
    for (size_t i = 0; i < session->cluster->count; i++)
        if (session->cluster->nodes[i].error)
            complain("%s: %s", session->cluster->nodes[i].name, session->cluster->nodes[i].error);
    point_at_null(STDERR_FILENO);
    close(parent);
    return session_close(session, STATUS_FINE);
}

/* Returns the command's wait status. What the terminal sends has reached the command already. */
static int await_command(pid_t command, const sigset_t *signals)
{
    int status = 0;
    while (waitpid(command, &status, WNOHANG) == 0) {
        siginfo_t info;
        if (sigwaitinfo(signals, &info) > 0 && info.si_signo != SIGCHLD &&
            info.si_code != SI_KERNEL)
            kill(command, info.si_signo);
    }
    return status;
}

static void await_summary(pid_t watcher, int channel)
{
    struct pollfd closed = { channel, POLLIN, 0 };
    shutdown(channel, SHUT_WR);
    if (poll(&closed, 1, SUMMARY_WAIT_MS) == 0)
        kill(watcher, SIGKILL);
    close(channel);
}

int cmd_run(const struct options *options, char *const *environment)
{
    static const int passed[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
                                  SIGUSR2, SIGALRM, SIGXCPU, SIGURG,  SIGCHLD };
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(passed); i++)
        sigaddset(&signals, passed[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &before);

    const pid_t command = fork();
    if (command <= 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        if (command == 0)
            execvpe(options->operands[0], options->operands, environment);
        const int status = errno == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE;
        complain("%s: %m", options->operands[0]);
        return status;
    }
    int channel[2];
    const pid_t watcher =
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) < 0 ? -1 : fork();
    if (watcher == 0) {
        close(channel[0]);
        signal(SIGUSR1, SIG_IGN); /* schedulers warn a whole job with these */
        signal(SIGUSR2, SIG_IGN);
        sigprocmask(SIG_SETMASK, &before, NULL);
        return watch(options, channel[1]);
    }
    if (watcher > 0)
        close(channel[1]);
    else
        complain("the command runs on, unwatched: %m");
    const int status = await_command(command, &signals);
    if (watcher > 0)
        await_summary(watcher, channel[0]);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
