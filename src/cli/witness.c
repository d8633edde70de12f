/* A process that only notes the signals that it gets. */
#include "cli/witness.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/inherited.h"
#include "util/alloc.h"
#include "util/clock.h"

/* A signal that nobody has asked about by then did not reach the asker. */
enum { REMEMBER_MS = 1000, ANSWER_WAIT_MS = 5000 };

struct seen_signal {
    unsigned count;
    int64_t last;
};

/* `pkill ranktop` does not reach the command, so it must not reach the witness; `pkill -f solver`
 * must reach both. So the command stays in the command line, and our own words go. */
static void change_name(char *const *command)
{
    const size_t room = (size_t)(command[0] - program_invocation_name);
    memset(program_invocation_name, 0, room);
    snprintf(program_invocation_name, room, "witness");
    prctl(PR_SET_NAME, "signal-witness");
}

static void note_signals(int fd, struct seen_signal *seen)
{
    for (struct signalfd_siginfo info; read(fd, &info, sizeof info) == sizeof info;) {
        struct seen_signal *signal = &seen[info.ssi_signo];
        if (clock_steady_ms() - signal->last > REMEMBER_MS)
            signal->count = 0;
        signal->count++;
        signal->last = clock_steady_ms();
    }
}

/* A signal is pending from the moment it is sent, so the answer does not depend on how soon this
 * process gets a CPU. */
static void answer(int channel, const sigset_t *all)
{
    struct seen_signal seen[NSIG] = { { 0 } };
    struct pollfd fds[] = { { signalfd(-1, all, SFD_NONBLOCK), POLLIN, 0 },
                            { channel, POLLIN, 0 } };
    for (unsigned char asked;;) {
        poll(fds, COUNT_OF(fds), -1);
        note_signals(fds[0].fd, seen);
        if (!fds[1].revents)
            continue;
        if (read(channel, &asked, 1) != 1 || asked >= NSIG)
            return;
        const bool saw = seen[asked].count && clock_steady_ms() - seen[asked].last <= REMEMBER_MS;
        if (saw)
            seen[asked].count--;
        send(channel, &saw, sizeof saw, MSG_NOSIGNAL);
    }
}

int witness_start(struct witness *witness, char *const *command, bool own_group)
{
    int channel[2];
    sigset_t all, before;
    *witness = (struct witness){ -1, -1 };
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) < 0)
        return -1;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    const pid_t pid = fork();
    if (pid == 0) {
        const int unused[] = { STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, channel[0] };
        for (size_t i = 0; i < COUNT_OF(unused); i++)
            close(unused[i]);
        inherited_close(NULL, NULL);
        change_name(command);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        answer(channel[1], &all);
        _exit(0);
    }
    if (pid > 0 && own_group)
        setpgid(pid, pid);
    sigprocmask(SIG_SETMASK, &before, NULL);
    close(channel[1]);
    *witness = (struct witness){ pid, channel[0] };
    return pid < 0 ? -1 : 0;
}

bool witness_saw(const struct witness *witness, int signal)
{
    const unsigned char asked = (unsigned char)signal;
    struct pollfd ready = { witness->channel, POLLIN, 0 };
    bool saw = false;
    if (witness->pid <= 0)
        return false;
    while (recv(witness->channel, &saw, sizeof saw, MSG_DONTWAIT) > 0) /* answers that came late */
        continue;
    return send(witness->channel, &asked, 1, MSG_NOSIGNAL) == 1 &&
           poll(&ready, 1, ANSWER_WAIT_MS) == 1 &&
           read(witness->channel, &saw, sizeof saw) == sizeof saw && saw;
}

void witness_stop(struct witness *witness)
{
    if (witness->pid > 0) {
        kill(witness->pid, SIGKILL);
        waitpid(witness->pid, NULL, 0);
    }
    close(witness->channel);
}
