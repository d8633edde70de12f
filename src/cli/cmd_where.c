/* ranktop where */
#include "cli/commands.h"
#include "stacks/folded.h"
#include "symbols/module.h"
#include "util/alloc.h"

enum { INTERVAL_MS = 250, DURATION_MS = 2000, STACKS_PER_SECOND = 100 };
enum { LEAD_INTERVALS = 1 }; /* a probe starts with its next sample */

struct stack_watch {
    struct session *session;
    int64_t end; /* 0 until stacks have been asked for */
    bool is_done;
};

static void on_interval(void *context)
{
    struct stack_watch *watch = context;
    struct session *session = watch->session;
    const struct cluster *cluster = session->cluster;
    if (watch->end || !session->live || !cluster_has_answered(cluster)) {
        watch->is_done = watch->end && cluster->now >= watch->end;
        return;
    }
    const int64_t duration = session->options->duration_ms;
    const int64_t ms =
        (duration < 0 ? DURATION_MS : duration) + LEAD_INTERVALS * (int64_t)cluster->interval_ms;
    session_analyse(session);
    live_ask_stacks(session->live, ms, STACKS_PER_SECOND);
    watch->end = cluster->now + ms;
    watch->is_done = !session->analysis->placements.rank_count;
}

/* Ctrl-C ends it early, with what has come. */
static void collect(struct session *session, const struct stack_watch *watch)
{
    live_defer_names(session->live, true);
    while (!watch->is_done && !session_interrupted)
        session_step_showing(session);
    session_name_stacks(session);
}

int cmd_where(const struct options *given)
{
    struct options options = *given;
    if (!options.replay && !module_is_supported())
        return complain("%s", MODULE_UNSUPPORTED);
    if (!options.replay && options.no_sampling)
        return complain("where needs sampling, which --no-sampling or RANKTOP_SAMPLING turns off");
    if (options.folded && options.format != FORMAT_TEXT)
        return complain("give only one of --json and --folded");
    if (!options.has_interval)
        options.interval_ms = INTERVAL_MS;
    struct session session;
    struct stack_watch watch = { .session = &session };
    int status = session_open(&session, &options,
                              (struct session_mode){ .is_brief = !options.replay,
                                                     .report_at_once = true,
                                                     .on_interval = on_interval,
                                                     .context = &watch });
    if (status == STATUS_FINE && session.live)
        collect(&session, &watch);
    else if (status == STATUS_FINE)
        status = session_snapshot(&session);
    if (status != STATUS_FINE)
        return session_close(&session, status);
    session_analyse(&session);
    AUTO_FREE char *folded =
        options.folded ? folded_stacks(&session.analysis->placements, session.cluster) : NULL;
    if (folded)
        fputs(folded, stdout);
    else
        document_print(output_page(&options),
                       SECTIONS(&verdict_section, &batch_job_section, &stacks_section),
                       &(struct subject){ session.analysis, .is_replay = session.player });
    return session_close(&session, session_report_unread(&session));
}
