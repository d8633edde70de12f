/* ranktop record */
#include <unistd.h>

#include "cli/commands.h"
#include "cli/end_cause.h"

struct record_progress {
    struct session *session;
    bool done;
};

/* A short recording still waits for every node to answer or fail, so that it has them all. */
static void on_interval(void *context)
{
    struct record_progress *progress = context;
    const struct cluster *cluster = progress->session->cluster;
    const int64_t duration = progress->session->options->duration_ms;
    progress->done = duration >= 0 && cluster->now >= duration && cluster_has_answered(cluster);
}

int cmd_record(const struct options *options)
{
    struct session session;
    struct record_progress progress = { .session = &session };
    const int status =
        session_open(&session, options,
                     (struct session_mode){ .on_interval = on_interval, .context = &progress });
    if (status)
        return session_close(&session, status);
    if (session.player) {
        session_play_through(&session);
        return session_close(&session, session_signal_status());
    }
    if (options->duration_ms < 0 && isatty(STDERR_FILENO))
        complain("recording %s to %s; Ctrl-C stops",
                 text_count(session.cluster->count, "node").text, options->output);
    while (!progress.done && !session_interrupted && !session.recording_failed &&
           !live_is_lost(session.live, false))
        session_step(&session);
    if (!progress.done && !session_interrupted && !session.recording_failed)
        end_cause_find(&session, NULL);
    return session_close(&session, session_report_unread(&session));
}
