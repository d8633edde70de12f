/* Stands between the shell and a command.
 *
 * The command stays in our process group, so a signal to the group, or to every process of a batch
 * job, reaches it directly. Passing that on would double it, and mpirun takes a second SIGTERM as
 * an order to die at once. Two witnesses tell the cases apart:
 *
 *   seen by the one outside our group   it went to the whole job
 *   seen by the one inside only         it went to the group
 *   seen by neither                     it went to us alone, and is passed on */
#include "cli/wrapper.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/log.h"
#include "util/alloc.h"
#include "util/clock.h"

enum { STATUS_NOT_EXECUTABLE = 126, STATUS_NOT_FOUND = 127 };
/* A scheduler signals a job's processes one by one. It gets so long to reach the witnesses. */
enum { GRACE_MS = 100 };

struct held_signal {
    siginfo_t info;
    bool to_group;
    int64_t due;
};

struct relay {
    const struct wrapper *wrapper;
    struct held_signal *held; /* oldest first */
    size_t count;
    int stop_signal; /* the last that we got, until SIGCONT; or 0 */
    bool command_stopped;
};

void wrapper_exec(char *const *argv, char *const *environment)
{
    execvpe(argv[0], argv, environment);
    const int status = errno == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE;
    complain("%s: %m", argv[0]);
    _exit(status);
}

int wrapper_start(struct wrapper *wrapper, char *const *argv, char *const *environment)
{
    if (witness_start(&wrapper->in_group, argv, false) < 0)
        return -1;
    if (witness_start(&wrapper->outside_group, argv, true) < 0) {
        witness_stop(&wrapper->in_group);
        return -1;
    }
    const pid_t self = getpid();
    sigset_t all, mask;
    struct sigaction on_child;
    struct itimerval alarm; /* a timer outlives exec, but a child does not inherit it */
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &mask);
    sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &on_child);
    setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, &alarm);
    wrapper->command = fork();
    if (wrapper->command > 0)
        return 0;
    if (wrapper->command == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* the only way to pass SIGKILL on */
        if (getppid() != self)
            raise(SIGKILL);
    } else {
        witness_stop(&wrapper->in_group);
        witness_stop(&wrapper->outside_group);
    }
    setitimer(ITIMER_REAL, &alarm, NULL);
    sigaction(SIGCHLD, &on_child, NULL);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    if (wrapper->command == 0)
        wrapper_exec(argv, environment);
    return -1;
}

static bool is_stop(int signal)
{
    return signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
}

/* SIGCONT cancels a pending stop, also the witnesses', which would then seem to be ours alone. */
static void cancel_stops(struct relay *relay)
{
    size_t kept = 0;
    for (size_t i = 0; i < relay->count; i++)
        if (!is_stop(relay->held[i].info.si_signo))
            relay->held[kept++] = relay->held[i];
    relay->count = kept;
    relay->stop_signal = 0;
}

static void hold(struct relay *relay, const siginfo_t *info)
{
    const int signal = info->si_signo;
    if (signal == SIGCHLD && info->si_code > 0) /* of a child of ours */
        return;
    if (is_stop(signal))
        relay->stop_signal = signal;
    else if (signal == SIGCONT)
        cancel_stops(relay);
    *ARRAY_PUSH(relay->held, relay->count) =
        (struct held_signal){ *info, witness_saw(&relay->wrapper->in_group, signal),
                              clock_steady_ms() + GRACE_MS };
}

static void pass_on(const struct wrapper *wrapper, const struct held_signal *held)
{
    const int signal = held->info.si_signo;
    const bool to_group = held->to_group || witness_saw(&wrapper->in_group, signal);
    const bool to_job = witness_saw(&wrapper->outside_group, signal);
    /* `timeout` makes itself a group's leader. In our place it would have been this group's. */
    const bool has_own_group = getpgid(wrapper->command) == wrapper->command;
    if (to_group && !to_job && has_own_group && getpgrp() == getpid())
        killpg(wrapper->command, signal);
    else if (!to_group && held->info.si_code == SI_QUEUE)
        sigqueue(wrapper->command, signal, held->info.si_value);
    else if (!to_group)
        kill(wrapper->command, signal);
}

static void pass_on_due(struct relay *relay)
{
    size_t done = 0;
    while (done < relay->count && relay->held[done].due <= clock_steady_ms())
        pass_on(relay->wrapper, &relay->held[done++]);
    relay->count -= done;
    if (done)
        memmove(relay->held, relay->held + done, relay->count * sizeof *relay->held);
}

/* Returns whether it has ended. */
static bool poll_command(struct relay *relay, int *status, struct rusage *usage)
{
    while (wait4(relay->wrapper->command, status, WNOHANG | WUNTRACED | WCONTINUED, usage) > 0) {
        if (WIFEXITED(*status) || WIFSIGNALED(*status))
            return true;
        relay->command_stopped = WIFSTOPPED(*status);
    }
    return false;
}

static void take_default_action(int signal)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal);
    sigaction(signal, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
    raise(signal);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
}

/* The shell waits for us to stop. But we follow only a stop that was asked of us too: whoever stops
 * just the command will continue just the command. */
static void follow_stop(struct relay *relay)
{
    sigset_t pending;
    sigpending(&pending);
    if (!relay->stop_signal || !relay->command_stopped || relay->count ||
        sigismember(&pending, SIGCONT))
        return;
    take_default_action(relay->stop_signal);
    relay->stop_signal = 0;
}

int wrapper_wait(struct wrapper *wrapper, struct rusage *usage)
{
    struct relay relay = { .wrapper = wrapper };
    sigset_t all;
    sigfillset(&all);
    int status = 0;
    while (!poll_command(&relay, &status, usage)) {
        follow_stop(&relay);
        const int64_t left = relay.count ? relay.held[0].due - clock_steady_ms() : 0;
        const struct timespec wait = { .tv_nsec = left > 0 ? left * 1000000 : 0 };
        siginfo_t info;
        const int signal = sigtimedwait(&all, &info, relay.count ? &wait : NULL);
        if (signal > 0)
            hold(&relay, &info);
        wrapper->was_told_to_end |= signal == SIGTERM || signal == SIGINT;
        pass_on_due(&relay);
    }
    sigset_t pending; /* the command may have been quicker to end than we were to wake */
    sigpending(&pending);
    wrapper->was_told_to_end |= sigismember(&pending, SIGTERM) || sigismember(&pending, SIGINT);
    free(relay.held);
    witness_stop(&wrapper->in_group);
    witness_stop(&wrapper->outside_group);
    return status;
}

int wrapper_end(int wait_status)
{
    if (!WIFSIGNALED(wait_status))
        return WEXITSTATUS(wait_status);
    prctl(PR_SET_DUMPABLE, 0); /* our core file would replace the command's */
    take_default_action(WTERMSIG(wait_status));
    return 128 + WTERMSIG(wait_status); /* the first process of a container cannot kill itself */
}
