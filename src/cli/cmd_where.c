/* ranktop where */
#include "cli/commands.h"
#include "report/document.h"
#include "report/plain.h"
#include "report/where.h"
#include "symbols/module.h"
#include "ui/messages.h"

enum { INTERVAL_MS = 250, DURATION_MS = 2000 };
enum { LEAD_INTERVALS = 2 }; /* a probe starts with its next sample, and sends with the one after */

struct watch {
    struct session *session;
    int64_t end; /* 0 until stacks have been asked for */
    bool is_done;
};

static void on_interval(void *context)
{
    struct watch *watch = context;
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
    live_ask_stacks(session->live, ms);
    watch->end = cluster->now + ms;
    watch->is_done = !session->analysis->placements.rank_count;
}

/* Ctrl-C ends it early, with what has come. */
static void collect(struct session *session, const struct watch *watch)
{
    session->cluster->keeps_all_stacks = true;
    while (!watch->is_done && !session_interrupted)
        session_step(session);
}

static void print(const struct options *options, const struct analysis *analysis)
{
    const struct cluster *cluster = analysis->cluster;
    if (options->format == FORMAT_JSON) {
        json_t *document = document_create(analysis, false);
        json_object_set_new(document, "stacks", where_json(analysis));
        document_print(stdout, document);
        return;
    }
    if (cluster->info->batch_job)
        plain_heading(stdout, cluster);
    where_print(stdout, analysis, options->replay != NULL, options->ascii);
    bool has_ranks = false;
    for (size_t i = 0; i < analysis->placements.job_count; i++)
        has_ranks = has_ranks || placement_is_watched(&analysis->placements.jobs[i], cluster);
    if (!has_ranks && cluster_count_state(cluster, NODE_UP))
        puts(no_ranks_reason_text(cluster));
}

int cmd_where(const struct options *given)
{
    struct options options = *given;
    if (!options.replay && !module_is_supported())
        return complain("%s", MODULE_UNSUPPORTED);
    if (!options.replay && options.no_sampling)
        return complain("where needs sampling, which --no-sampling or RANKTOP_SAMPLING turns off");
    if (!options.has_interval)
        options.interval_ms = INTERVAL_MS;
    struct session session;
    struct watch watch = { .session = &session };
    int status =
        session_open(&session, &options,
                     (struct session_mode){
                         .holds_nothing = true, .on_interval = on_interval, .context = &watch });
    if (status == STATUS_FINE && session.live)
        collect(&session, &watch);
    else if (status == STATUS_FINE)
        status = session_snapshot(&session);
    if (status != STATUS_FINE)
        return session_close(&session, status);
    session_analyse(&session);
    print(&options, session.analysis);
    fflush(stdout);
    return session_close(&session, session_report_unread(&session));
}
