/* Watches a job until its verdict is sure. */
#include "cli/check_watch.h"

#include "cli/certainty.h"
#include "cli/log.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/session.h"
#include "sections/document.h"

enum { STACK_INTERVALS = 3, STACKS_PER_SECOND = 30, FEW_RANKS = 1000 };

struct check_watch {
    struct session *session;
    atomic_bool *has_started; /* NULL unless the job is one of many */
    bool awaits_job;          /* for --wait */
    uint64_t bindings;        /* a hash of the ranks and their masks, an interval ago */
    int64_t watched_ms;
    struct progress progress;
    bool is_done;
};

static bool has_whole_job(const struct analysis *analysis)
{
    const bool sees_all_nodes = analysis->cluster->info->scheduler != NULL;
    bool any = false;
    EACH_PLACEMENT (placement, &analysis->placements) {
        if (placement->job->is_tasks || !placement_is_watched(placement, analysis->cluster))
            continue;
        if (placement->size > (long)placement->rank_count && sees_all_nodes)
            return false;
        any = true;
    }
    return any;
}

/* MPI libraries bind while they start, so the masks must be the same in two intervals. */
static bool has_job_started(struct check_watch *watch)
{
    const struct session *session = watch->session;
    uint64_t bindings = 0;
    EACH_NODE (node, session->cluster)
        bindings += node->ranks.rank_hash;
    const bool is_steady = bindings == watch->bindings && has_whole_job(session->analysis);
    watch->bindings = bindings;
    return is_steady || session->cluster->now >= session->options->wait_ms;
}

/* Python's frames cost little to read and to name, and tell where even a healthy job's work is. The
 * check of many jobs does not show that. */
static bool is_small_and_python(const struct analysis *analysis)
{
    for (size_t i = 0; analysis->placements.rank_count <= FEW_RANKS && i < analysis->cluster->count;
         i++)
        EACH_RANK (rank, &analysis->cluster->nodes[i])
            if (process_is_python(rank->process))
                return true;
    return false;
}

static void on_interval(void *context)
{
    struct check_watch *watch = context;
    struct session *session = watch->session;
    const struct options *options = session->options;
    if (watch->is_done)
        return;
    session_analyse(session);
    if (!cluster_has_answered(session->cluster))
        return;
    if (watch->awaits_job) {
        watch->awaits_job = !has_job_started(watch);
        if (!watch->awaits_job) /* the next interval tells where the ranks' memory is */
            live_ask_all_memory(session->live);
        return;
    }
    watch->watched_ms += session->cluster->interval_ms;
    const struct doubt_of_verdict doubt = certainty_doubt(session->analysis, watch->watched_ms);
    const int64_t end = options->duration_ms >= 0  ? options->duration_ms
                        : options->has_expectation ? 0
                                                   : doubt.until_ms;
    watch->is_done = watch->watched_ms >= end;
    if ((doubt.needs_stacks || options->format == FORMAT_HTML ||
         (!watch->has_started && is_small_and_python(session->analysis))) &&
        !watch->is_done)
        live_ask_stacks(session->live, STACK_INTERVALS * (int64_t)session->cluster->interval_ms,
                        STACKS_PER_SECOND);
    live_defer_names(session->live, !doubt.needs_names);
    watch->progress.what = doubt.why;
    if (!watch->is_done)
        progress_show(&watch->progress, (double)watch->watched_ms / (double)end);
}

/* Ctrl-C ends the watch early, with what has been seen. */
static int open_and_watch(struct session *session, const struct options *options,
                          struct check_watch *watch)
{
    const bool is_short = options->duration_ms >= 0 && options->duration_ms <= options->interval_ms;
    const int status =
        session_open(session, options,
                     (struct session_mode){ .is_brief = true,
                                            .unattended = watch->has_started,
                                            .report_at_once = options->has_expectation || is_short,
                                            .on_interval = on_interval,
                                            .context = watch });
    while (status == STATUS_FINE && !watch->is_done && !session_interrupted) {
        session_step_showing(session);
        if (watch->has_started && !*watch->has_started)
            *watch->has_started = !cluster_count_state(session->cluster, NODE_CONNECTING);
    }
    if (status == STATUS_FINE)
        session_name_stacks(session);
    progress_end(&watch->progress);
    return status != STATUS_FINE ? status
           : watch->watched_ms   ? STATUS_FINE
                                 : session_signal_status();
}

int check_watch(struct session *session, const struct options *options, atomic_bool *has_started)
{
    struct check_watch watch = { session, has_started, .awaits_job = options->wait_ms > 0 };
    const bool is_snapshot = options->replay || (options->has_expectation && !watch.awaits_job &&
                                                 options->duration_ms < 0);
    const int status = is_snapshot
                           ? session_open_snapshot(session, options, (struct session_mode){ 0 })
                           : open_and_watch(session, options, &watch);
    session->mode.on_interval = NULL;
    progress_end(&session->progress);
    if (status == STATUS_FINE)
        session_analyse(session);
    return status;
}
