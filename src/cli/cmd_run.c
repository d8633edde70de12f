/* ranktop run. The watching is done by a process of its own, so that nothing that befalls it can
 * fail or hold up the command. */
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/wrapper.h"
#include "findings/summary_text.h"
#include "report/document.h"
#include "report/summary_json.h"

enum { SUMMARY_WAIT_MS = 1000, LAST_SAMPLE_MS = 400 };

struct watcher {
    struct session session;
    struct summary summary;
    int parent;
    bool over, has_failed; /* the command */
};

static void on_interval(void *context)
{
    struct watcher *watcher = context;
    session_analyse(&watcher->session);
    const size_t known = watcher->summary.episode_count;
    summary_add(&watcher->summary, watcher->session.analysis);
    for (size_t i = known; !watcher->over && i < watcher->summary.episode_count; i++) {
        const struct episode *episode = watcher->summary.episodes[i];
        if (episode->check->is_urgent)
            complain("%s [%s]: %s", severity_names[episode->severity], episode->check->id,
                     episode->message);
    }
}

static void on_parent(void *context)
{
    struct watcher *watcher = context;
    char failed;
    if (read(watcher->parent, &failed, 1) == 1)
        watcher->has_failed = true;
    watcher->over = true;
}

/* As /dev/stdout does. To open that anew would wipe what the command has written there. */
static bool names_stream(const char *path, FILE *stream)
{
    struct stat named, own;
    return path && stat(path, &named) == 0 && fstat(fileno(stream), &own) == 0 &&
           named.st_dev == own.st_dev && named.st_ino == own.st_ino;
}

static void write_summary(const struct watcher *watcher)
{
    const struct cluster *cluster = watcher->session.cluster;
    const char *path = watcher->session.options->summary;
    char *text = summary_text(&watcher->summary, cluster, false);
    fputs(text, stderr);
    free(text);
    if (!path)
        return;
    FILE *stream = names_stream(path, stdout) ? stdout : stderr;
    const bool is_stream = names_stream(path, stream);
    FILE *file = is_stream ? stream : fopen(path, "we");
    if (file)
        document_print(file, summary_json(&watcher->summary, cluster));
    if (!file || (is_stream ? fflush(file) : fclose(file)) != 0)
        complain("%s: %m", path);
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
    struct watcher watcher = { .parent = parent };
    struct session *session = &watcher.session;
    setsid();
    point_at_null(STDIN_FILENO);
    if (!names_stream(options->summary, stdout))
        point_at_null(STDOUT_FILENO);
    if (session_open(session, options,
                     (struct session_mode){
                         .unattended = true, .on_interval = on_interval, .context = &watcher })) {
        complain("the command runs on, unwatched");
        return session_close(session, STATUS_USAGE);
    }
    loop_watch(session->collector->loop, parent, false, on_parent, &watcher);
    while (!watcher.over)
        session_step(session);
    loop_forget(session->collector->loop, parent);
    if (watcher.has_failed)
        live_note_failure(session->live, LAST_SAMPLE_MS);
    session_stop_recording(session);
    write_summary(&watcher);
    summary_clear(&watcher.summary);
    for (size_t i = 0; i < session->cluster->count; i++)
        if (session->cluster->nodes[i].error)
            complain("%s: %s", session->cluster->nodes[i].name, session->cluster->nodes[i].error);
    point_at_null(STDOUT_FILENO);
    point_at_null(STDERR_FILENO);
    close(parent);
    return session_close(session, STATUS_FINE);
}

static void await_summary(pid_t watcher, int channel, bool has_failed)
{
    struct pollfd closed = { channel, POLLIN, 0 };
    if (has_failed)
        send(channel, "!", 1, MSG_NOSIGNAL);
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
        struct options watching = *options;
        watching.command_pid = wrapper.command;
        return watch(&watching, channel[1]);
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
        await_summary(watcher, channel[0], status != 0);
    return wrapper_end(status);
}
