/* ranktop check */

#include "cli/commands.h"

/* --wait goes through these. One more interval is needed to learn where the ranks' memory is. */
enum wait_stage { WAITING_FOR_JOB, WAITING_FOR_MEMORY, WAITING_DONE };

struct job_wait {
    struct session *session;
    enum wait_stage stage;
    uint64_t bindings; /* a hash of the ranks and their masks, an interval ago */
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
static void on_interval(void *context)
{
    struct job_wait *wait = context;
    struct session *session = wait->session;
    const struct cluster *cluster = session->cluster;
    session_analyse(session);
    uint64_t bindings = 0;
    EACH_NODE (node, cluster)
        bindings += node->ranks.rank_hash;
    const bool is_steady = bindings == wait->bindings && has_whole_job(session->analysis);
    wait->bindings = bindings;
    if (wait->stage != WAITING_FOR_JOB) {
        wait->stage = WAITING_DONE;
    } else if (cluster_has_answered(cluster) &&
               (is_steady || cluster->now >= session->options->wait_ms)) {
        live_ask_all_memory(session->live);
        wait->stage = WAITING_FOR_MEMORY;
    }
}

static int open_and_wait(struct session *session, const struct options *options,
                         struct job_wait *wait)
{
    const int status =
        session_open(session, options,
                     (struct session_mode){
                         .report_at_once = true, .on_interval = on_interval, .context = wait });
    if (status != STATUS_FINE)
        return status;
    while (wait->stage != WAITING_DONE && !session_interrupted)
        session_step(session);
    return session_signal_status();
}

int cmd_check(const struct options *options)
{
    struct session session;
    struct job_wait wait = { .session = &session };
    const int status = options->wait_ms > 0 && !options->replay
                           ? open_and_wait(&session, options, &wait)
                           : session_open_snapshot(&session, options, (struct session_mode){ 0 });
    if (status != STATUS_FINE)
        return session_close(&session, status);
    session_analyse(&session);
    document_print(output_page(options),
                   SECTIONS(&batch_job_section, &jobs_section, &findings_section,
                            &expectation_section, &no_ranks_section),
                   &(struct subject){ session.analysis, .is_replay = session.player });
    const struct engine *engine = &session.analysis->engine;
    const int unread = session_report_unread(&session);
    return session_close(&session, engine->failures.count || findings_warnings(&engine->findings)
                                       ? STATUS_WARNING
                                       : unread);
}
