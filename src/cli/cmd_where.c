/* ranktop where */
#include "cli/commands.h"
#include "cli/played_run.h"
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

/* A job that stood still at the end of its recording is best shown as it was then. */
static bool shows_whole_run(const struct session *session)
{
    bool is_still = false;
    for (size_t j = 0; j < session->analysis->accounts.count; j++)
        is_still |= session->analysis->accounts.jobs[j].is_still;
    return session->player && session->options->at_ms < 0 && session->cluster->intervals &&
           !is_still;
}

/* False, with nothing printed, if the recording has no stack. */
static bool print_profile(const struct options *options, const struct session *end, int *status)
{
    struct played_run played;
    *status = played_run_open(&played, options, options->replay);
    const struct run run = played_run_of(&played);
    const bool has_profile = *status == STATUS_FINE && run.cluster->profile.count;
    AUTO_FREE char *folded =
        has_profile && options->folded ? folded_profile(&run.cluster->profile) : NULL;
    if (folded)
        fputs(folded, stdout);
    else if (has_profile)
        document_print(
            output_page(options),
            SECTIONS(session_is_at_end_of_run(end) ? &run_verdict_section : &verdict_section,
                     &batch_job_section, &profile_section),
            &(struct subject){ end->analysis, .is_replay = true, .runs = &run });
    *status = played_run_close(&played, has_profile || *status ? *status : STATUS_CONTINUE);
    return *status != STATUS_CONTINUE;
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
    if (shows_whole_run(&session) && print_profile(&options, &session, &status))
        return session_close(&session, status);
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
