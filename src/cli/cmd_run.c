/* ranktop run. The watching is done by a process of its own, so that nothing that befalls it can
 * fail the command. */
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/inherited.h"
#include "cli/overwrite.h"
#include "cli/shared_memory.h"
#include "cli/watcher.h"
#include "cli/wrapper.h"
#include "model/ending.h"
#include "util/alloc.h"
#include "util/clock.h"

/* The summary of a large job takes a while, so the watcher gets more time for as long as it works.
 */
enum { STALLED_MS = 2500, MOST_SUMMARY_MS = 60000 };

static int64_t cpu_ms_of(pid_t pid)
{
    clockid_t clock;
    struct timespec used = { 0 };
    if (clock_getcpuclockid(pid, &clock) == 0)
        clock_gettime(clock, &used);
    return (int64_t)used.tv_sec * 1000 + used.tv_nsec / 1000000;
}

/* Returns what has become of the watcher, or NULL if it has said all that it had to. */
static const char *await_watcher(pid_t watcher, int channel, const struct command_outcome *outcome)
{
    const int64_t deadline = clock_steady_ms() + MOST_SUMMARY_MS;
    struct pollfd answer = { channel, POLLIN, 0 };
    char done;
    send(channel, outcome, sizeof *outcome, MSG_NOSIGNAL);
    /* The watcher then waits for the nodes, or for the scheduler to say why. */
    if (outcome->has_failed || outcome->end.was_told_to_end)
        poll(&answer, 1, NODES_AFTER_CRASH_MS);
    for (int64_t used = cpu_ms_of(watcher); poll(&answer, 1, STALLED_MS) == 0;) {
        const int64_t before = used;
        used = cpu_ms_of(watcher);
        if (used == before || clock_steady_ms() > deadline) {
            kill(watcher, SIGKILL);
            return "did not finish in time";
        }
    }
    return read(channel, &done, 1) == 1 ? NULL : "has died";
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

/* A copy whose first entry, which the caller frees too, has the command's mark. */
static char **mark_environment(char *const *environment, const struct command_info *command)
{
    const char *outer = ranktop_value((const char *const *)environment, COMMAND_VARIABLE);
    char **marked = NULL;
    size_t count = 0;
    *ARRAY_PUSH(marked, count) =
        alloc_printf(COMMAND_VARIABLE "=%s%s%s", command_info_mark(command).text, outer ? "_" : "",
                     outer ? outer : "");
    for (; *environment; environment++)
        if (!text_starts(*environment, COMMAND_VARIABLE "="))
            *ARRAY_PUSH(marked, count) = *environment;
    *ARRAY_PUSH(marked, count) = NULL;
    return marked;
}

/* The command is started whatever is wrong with the files for the results. */
static void prepare_files(struct options *options, struct whole_file *summary_file)
{
    struct error err;
    const char **const paths[] = { &options->summary, options->force ? &options->output : NULL };
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (paths[i] && overwrite_hits_command(options, *paths[i])) {
            complain("%s is not written, since the command uses that file", *paths[i]);
            *paths[i] = NULL;
        }
    }
    if (options->summary && whole_file_claim(summary_file, options->summary, &err) < 0) {
        complain("%s; the file that is there is of an earlier run", err.text);
        whole_file_clear(summary_file);
        options->summary = NULL;
    }
}

static int wait_for_both(struct wrapper *wrapper, pid_t watcher, int channel, int64_t started,
                         const char *summary)
{
    struct rusage usage = { 0 };
    inherited_close(NULL, NULL);
    inherited_point_at_null(STDIN_FILENO);
    inherited_point_at_null(STDOUT_FILENO);
    const int status = wrapper_wait(wrapper, &usage);
    const struct command_outcome outcome = {
        { true, clock_steady_ms() - started, .largest = (int64_t)usage.ru_maxrss * 1024,
          .has_status = true, .status = status, .was_told_to_end = wrapper->was_told_to_end },
        status != 0
    };
    const char *fate = watcher > 0 ? await_watcher(watcher, channel, &outcome) : NULL;
    if (fate)
        complain("the process that watched the command %s, so there is no summary%s%s", fate,
                 summary ? " in " : "", summary ? summary : "");
    return status;
}

int cmd_run(const struct options *options, char *const *environment)
{
    struct options watching = *options;
    struct whole_file summary_file = { 0 };
    struct wrapper wrapper = { 0 };
    reserve_standard_streams();
    prepare_files(&watching, &summary_file);
    watching.watched = (struct command_info){ .start = clock_wall_ms(),
                                              .wrapper = getpid(),
                                              .shared = shared_memory_total(),
                                              .own_shared = shared_memory_own() };
    char **marked = mark_environment(environment, &watching.watched);
    const int64_t started = clock_steady_ms();
    if (wrapper_start(&wrapper, options->operands, marked) < 0) {
        complain("the command runs unwatched: %m");
        wrapper_exec(options->operands, environment);
    }
    free(*marked);
    free(marked);
    watching.watched.pid = wrapper.command;
    int channel[2] = { -1, -1 };
    const pid_t watcher =
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) < 0 ? -1 : fork();
    if (watcher < 0)
        complain("the command runs on, unwatched: %m");
    close(channel[watcher != 0]);
    const int status =
        watcher == 0 ? watcher_main(&watching, &summary_file, channel[1])
                     : wait_for_both(&wrapper, watcher, channel[0], started, watching.summary);
    whole_file_clear(&summary_file);
    return watcher == 0 ? status : wrapper_end(status);
}
