/* ranktop summary and ranktop diff */
#include "cli/commands.h"
#include "summary/run_verdict.h"

struct played_run {
    struct options options;
    struct session session;
    struct summary summary;
    struct kept_trees trees;
};

static void on_interval(void *context)
{
    struct played_run *run = context;
    session_analyse(&run->session);
    summary_add(&run->summary, run->session.analysis);
    if (run->options.format == FORMAT_HTML)
        kept_trees_update(&run->trees, run->session.analysis);
}

/* finish() must follow. */
static int play(struct played_run *run, const struct options *options, const char *path)
{
    *run = (struct played_run){ .options = *options };
    run->options.replay = path;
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

static int finish(struct played_run *run, int status)
{
    if (status == STATUS_FINE || status == STATUS_UNREAD)
        status = session_report_unread(&run->session) ? STATUS_UNREAD : status;
    summary_clear(&run->summary);
    kept_trees_clear(&run->trees);
    return session_close(&run->session, status);
}

static struct run run_of(const struct played_run *run)
{
    return (struct run){ run->options.replay, &run->summary, run->session.cluster, &run->trees };
}

int cmd_summary(const struct options *options)
{
    struct played_run run;
    int status = play(&run, options, options->replay);
    if (status == STATUS_FINE)
        status = output_print(options, summary_sections,
                              &(struct subject){ .runs = { run_of(&run) } }, status);
    return finish(&run, status);
}

int cmd_diff(const struct options *options)
{
    struct played_run first, second;
    int status = play(&first, options, options->compared[0]);
    if (status != STATUS_FINE)
        return finish(&first, status);
    status = play(&second, options, options->compared[1]);
    if (status == STATUS_FINE)
        document_print(output_page(options), SECTIONS(&diff_section),
                       &(struct subject){ .runs = { run_of(&first), run_of(&second) } });
    return finish(&first, finish(&second, status));
}
