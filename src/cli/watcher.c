/* The process that watches the command of `run`. */
#include "cli/watcher.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/end_cause.h"
#include "cli/inherited.h"
#include "cli/output.h"
#include "cli/session.h"
#include "sections/document.h"
#include "summary/run_verdict.h"
#include "util/alloc.h"

enum { LAST_SAMPLE_MS = 1500 };

struct watcher {
    struct session session;
    struct summary summary;
    enum format format; /* of the summary's file */
    struct kept_trees trees;
    int parent;
    bool is_over; /* the command */
    struct command_outcome outcome;
};

static void on_interval(void *context)
{
    struct watcher *watcher = context;
    session_analyse(&watcher->session);
    const size_t known = watcher->summary.episode_count;
    summary_add(&watcher->summary, watcher->session.analysis);
    if (watcher->format == FORMAT_HTML)
        kept_trees_update(&watcher->trees, watcher->session.analysis);
    for (size_t i = known; !watcher->is_over && i < watcher->summary.episode_count; i++) {
        const struct finding *finding = watcher->summary.episodes[i]->worst;
        if (finding->check->is_urgent)
            complain("%s [%s]: %s", severity_names[finding->severity], finding->id,
                     finding->message);
    }
}

/* If `run` was killed, so was the command. */
static void on_parent(void *context)
{
    struct watcher *watcher = context;
    if (read(watcher->parent, &watcher->outcome, sizeof watcher->outcome) !=
        sizeof watcher->outcome)
        watcher->outcome =
            (struct command_outcome){ .end.ms = watcher->session.cluster->now, .has_failed = true };
    watcher->is_over = true;
}

static void write_summary(const struct watcher *watcher, const struct whole_file *file)
{
    const struct run run = { NULL, &watcher->summary, watcher->session.cluster, &watcher->trees };
    const struct subject subject = { .runs = &run };
    const struct options *options = watcher->session.options;
    struct error err;
    if (watcher->session.cluster->intervals)
        document_print(output_page_on(stderr, FORMAT_TEXT, options), summary_sections, &subject);
    if (!file->path)
        return;
    FILE *stream = whole_file_open(file, &err);
    if (stream)
        document_print(output_page_on(stream, watcher->format, options), summary_sections,
                       &subject);
    if (!stream || whole_file_close(file, stream, &err) < 0)
        complain("%s", err.text);
}

/* As /dev/fd/63 does. */
static bool is_named_by_option(const void *context, int fd)
{
    const struct options *options = context;
    for (size_t i = 0; i < options->source_count; i++)
        if (options->sources[i].letter == 'f' && path_is_open_as(options->sources[i].text, fd))
            return true;
    return path_is_open_as(options->output, fd) || path_is_open_as(options->summary, fd) ||
           path_is_open_as(options->ssh_config, fd);
}

/* A script that is submitted again keeps its earlier recordings: job.rt is followed by job.2.rt.
 * The caller frees the name. */
static char *unused_name(const char *path)
{
    const char *dot = strrchr(basename(path), '.');
    const int stem = (int)(dot && dot != basename(path) ? (size_t)(dot - path) : strlen(path));
    char *name = alloc_string(path);
    struct stat status;
    for (int number = 2; lstat(name, &status) == 0 && S_ISREG(status.st_mode); number++) {
        free(name);
        name = alloc_printf("%.*s.%d%s", stem, path, number, path + stem);
    }
    if (strcmp(name, path) != 0)
        complain("%s exists, so this run is recorded to %s", path, name);
    return name;
}

static void watch(struct watcher *watcher, const struct whole_file *summary_file)
{
    struct session *session = &watcher->session;
    struct rusage own = { 0 };
    loop_watch(session->collector->loop, watcher->parent, false, on_parent, watcher);
    while (!watcher->is_over)
        session_step(session);
    loop_forget(session->collector->loop, watcher->parent);
    getrusage(RUSAGE_SELF, &own);
    watcher->outcome.end.watcher = (int64_t)own.ru_maxrss * 1024;
    live_end_command(session->live, &watcher->outcome.end, watcher->outcome.has_failed,
                     LAST_SAMPLE_MS);
    end_cause_find(session, session->options->operands);
    session_stop_recording(session);
    summary_finish(&watcher->summary, session->analysis);
    run_verdict_give(&watcher->summary, session->cluster);
    write_summary(watcher, summary_file);
    summary_clear(&watcher->summary);
    kept_trees_clear(&watcher->trees);
    EACH_NODE (node, session->cluster)
        if (node->link.error && !session->cluster->ending.cause)
            complain("%s: %s", node->name, node->link.error);
}

/* All signals stay blocked, so that what a job does after a warning or SIGTERM is watched too. */
int watcher_main(const struct options *options, const struct whole_file *summary_file, int parent)
{
    const bool is_html =
        options->summary && output_format_of(options->summary, FORMAT_JSON) == FORMAT_HTML;
    struct watcher watcher = { .format = is_html ? FORMAT_HTML : FORMAT_JSON, .parent = parent };
    struct options own = *options;
    setsid();
    inherited_close(is_named_by_option, options);
    inherited_point_at_null(STDIN_FILENO);
    if (summary_file->standard != stdout)
        inherited_point_at_null(STDOUT_FILENO);
    AUTO_FREE char *output = options->output && !options->force ? unused_name(options->output)
                                                                : alloc_string(options->output);
    own.output = output;
    int status = session_open(
        &watcher.session, &own,
        (struct session_mode){
            .unattended = true, .sums_up = true, .on_interval = on_interval, .context = &watcher });
    if (status == STATUS_FINE)
        watch(&watcher, summary_file);
    else
        complain("the command runs on, unwatched%s%s",
                 options->summary ? ", and there will be no " : "",
                 options->summary ? options->summary : "");
    if (status != STATUS_FINE && options->force && output && access(output, F_OK) == 0)
        complain("%s is of an earlier run", output);
    inherited_point_at_null(STDOUT_FILENO);
    inherited_point_at_null(STDERR_FILENO);
    send(parent, "", 1, MSG_NOSIGNAL);
    close(parent);
    status = session_close(&watcher.session, status);
    return status;
}
