/* ranktop summary and ranktop diff */
#include "cli/commands.h"
#include "report/diff.h"
#include "report/document.h"
#include "report/summary_json.h"
#include "summary/summary_text.h"
#include "ui/summary_page.h"
#include "util/alloc.h"

struct played_run {
    struct options options;
    struct session session;
    struct summary summary;
};

static void on_interval(void *context)
{
    struct played_run *run = context;
    session_analyse(&run->session);
    summary_add(&run->summary, run->session.analysis);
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
    return run->session.cluster->intervals ? STATUS_FINE
                                           : complain("%s has no whole interval", path);
}

static int finish(struct played_run *run, int status)
{
    if (status == STATUS_FINE || status == STATUS_UNREAD)
        status = session_report_unread(&run->session) ? STATUS_UNREAD : status;
    summary_clear(&run->summary);
    return session_close(&run->session, status);
}

int cmd_summary(const struct options *options)
{
    struct played_run run;
    const int status = play(&run, options, options->replay);
    const struct cluster *cluster = run.session.cluster;
    if (status != STATUS_FINE)
        return finish(&run, status);
    if (options->format == FORMAT_JSON) {
        document_print(stdout, summary_json(&run.summary, cluster));
    } else if (options->format == FORMAT_SVG) {
        summary_page_print_svg(stdout, &run.summary, cluster);
    } else {
        char *text = summary_text(&run.summary, cluster, false);
        fputs(text, stdout);
        free(text);
    }
    fflush(stdout);
    return finish(&run, status);
}

int cmd_diff(const struct options *options)
{
    struct played_run first, second;
    int status = play(&first, options, options->compared[0]);
    if (status != STATUS_FINE)
        return finish(&first, status);
    status = play(&second, options, options->compared[1]);
    char *names[2] = { text_clean(alloc_string(options->compared[0])),
                       text_clean(alloc_string(options->compared[1])) };
    const struct diff_run runs[2] = { { names[0], &first.summary, first.session.cluster },
                                      { names[1], &second.summary, second.session.cluster } };
    if (status == STATUS_FINE && options->format == FORMAT_JSON)
        document_print(stdout, diff_json(runs));
    else if (status == STATUS_FINE)
        diff_print(stdout, runs);
    fflush(stdout);
    free(names[0]);
    free(names[1]);
    return finish(&first, finish(&second, status));
}
