/* Child programs. */
#include "util/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/clock.h"

/* Children belong to the process, so this list does too. */
static pid_t *released;
static size_t released_count;

static int spawn(pid_t *pid, const char *const *argv, char *const *environment, int io, int errors)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, io, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, io, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    const int code = posix_spawnp(pid, argv[0], &actions, &attributes, (char *const *)argv,
                                  environment ? environment : environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

int child_start(struct child *child, const char *const *argv, char *const *environment,
                struct error *err)
{
    int io[2] = { -1, -1 }, errors[2] = { -1, -1 };
    int code;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, io) < 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, errors) < 0)
        code = errno;
    else
        code = spawn(&child->pid, argv, environment, io[1], errors[1]);
    close(io[1]);
    close(errors[1]);
    if (code) {
        close(io[0]);
        close(errors[0]);
        error_set(err, "cannot start %s: %s", argv[0], strerror(code));
        errno = code;
        return -1;
    }
    child->io = io[0];
    child->errors = errors[0];
    fcntl(child->io, F_SETFL, O_NONBLOCK);
    fcntl(child->errors, F_SETFL, O_NONBLOCK);
    return 0;
}

void child_reap_released(void)
{
    for (size_t i = released_count; i-- > 0;)
        if (waitpid(released[i], NULL, WNOHANG) != 0)
            released[i] = released[--released_count];
}

void child_release(struct child *child, int signal)
{
    close(child->io);
    close(child->errors);
    if (signal)
        kill(-child->pid, signal);
    *ARRAY_PUSH(released, released_count) = child->pid;
    *child = (struct child){ .io = -1, .errors = -1 };
    child_reap_released();
}

void child_await_released(int timeout_ms)
{
    const int64_t deadline = clock_steady_ms() + timeout_ms;
    for (child_reap_released(); released_count && clock_steady_ms() < deadline;
         child_reap_released())
        poll(NULL, 0, 2);
    for (size_t i = 0; i < released_count; i++)
        kill(-released[i], SIGTERM);
    free(released);
    released = NULL;
    released_count = 0;
}

bool child_read(int fd, struct buffer *into)
{
    char chunk[65536];
    const ssize_t got = read(fd, chunk, sizeof chunk);
    if (got > 0)
        buffer_add(into, chunk, (size_t)got);
    return got > 0 || (got < 0 && (errno == EAGAIN || errno == EINTR));
}

/* Read both outputs to their ends. False if the deadline came first. */
static bool read_until(const struct child *child, int64_t deadline, struct buffer *out,
                       struct buffer *errors)
{
    struct pollfd fds[] = { { child->io, POLLIN, 0 }, { child->errors, POLLIN, 0 } };
    struct buffer *const into[] = { out, errors };
    while (fds[0].fd >= 0 || fds[1].fd >= 0) {
        const int64_t left = deadline - clock_steady_ms();
        if (left <= 0)
            return false;
        poll(fds, COUNT_OF(fds), (int)left);
        for (size_t i = 0; i < COUNT_OF(fds); i++)
            if (fds[i].fd >= 0 && !child_read(fds[i].fd, into[i]))
                fds[i].fd = -1;
    }
    return true;
}

/* A program may close its outputs and live on. *status is left alone if it cannot be had. */
static bool wait_until(pid_t pid, int64_t deadline, int *status)
{
    while (waitpid(pid, status, WNOHANG) == 0) {
        if (clock_steady_ms() >= deadline)
            return false;
        poll(NULL, 0, 1);
    }
    return true;
}

int child_run(const char *const *argv, int timeout_ms, struct buffer *out, struct buffer *errors,
              struct error *err)
{
    return child_run_in(NULL, argv, timeout_ms, out, errors, err);
}

int child_run_in(char *const *environment, const char *const *argv, int timeout_ms,
                 struct buffer *out, struct buffer *errors, struct error *err)
{
    struct child child = { 0 };
    if (child_start(&child, argv, environment, err) < 0)
        return -1;
    shutdown(child.io, SHUT_WR);
    const int64_t deadline = clock_steady_ms() + timeout_ms;
    int status = W_EXITCODE(0, SIGKILL);
    if (!read_until(&child, deadline, out, errors) || !wait_until(child.pid, deadline, &status)) {
        child_release(&child, SIGKILL);
        return error_set(err, "%s gave no answer in %g s", argv[0], timeout_ms / 1000.0);
    }
    close(child.io);
    close(child.errors);
    return WIFEXITED(status) ? WEXITSTATUS(status) : error_set(err, "%s was killed", argv[0]);
}
