/* A recording that is played through and summed up. */
#include "cli/played_run.h"

#include "summary/run_verdict.h"

static void on_interval(void *context)
{
    struct played_run *run = context;
    session_analyse(&run->session);
    summary_add(&run->summary, run->session.analysis);
    if (run->options.format == FORMAT_HTML)
        kept_trees_update(&run->trees, run->session.analysis);
}

int played_run_open(struct played_run *run, const struct options *options, const char *path)
{
    *run = (struct played_run){ .options = *options };
    run->options.replay = path;
    run->options.at_ms = -1;
    const int status = session_open(
        &run->session, &run->options,
        (struct session_mode){ .sums_up = true, .on_interval = on_interval, .context = run });
    if (status != STATUS_FINE)
        return status;
    run->summary.missed_end = replay_is_cut(run->session.source.replay);
    session_play_through(&run->session);
    if (session_interrupted)
        return session_signal_status();
    summary_finish(&run->summary, run->session.analysis);
    run_verdict_give(&run->summary, run->session.cluster);
    return run->session.cluster->intervals ? STATUS_FINE
                                           : complain("%s has no whole interval", path);
}

int played_run_close(struct played_run *run, int status)
{
    if (status == STATUS_FINE || status == STATUS_UNREAD)
        status = session_report_unread(&run->session) ? STATUS_UNREAD : status;
    summary_clear(&run->summary);
    kept_trees_clear(&run->trees);
    return session_close(&run->session, status);
}

struct run played_run_of(const struct played_run *run)
{
    return (struct run){ run->options.replay, &run->summary, run->session.cluster, &run->trees };
}
