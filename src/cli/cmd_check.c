/* ranktop check */
#include <stdlib.h>

#include "cli/commands.h"
#include "report/document.h"
#include "report/plain.h"
#include "util/alloc.h"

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
    for (size_t j = 0; j < analysis->placements.job_count; j++) {
        const struct placement *placement = &analysis->placements.jobs[j];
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
    for (size_t i = 0; i < cluster->count; i++)
        bindings += cluster->nodes[i].ranks.rank_hash;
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
                         .holds_nothing = true, .on_interval = on_interval, .context = wait });
    if (status != STATUS_FINE)
        return status;
    while (wait->stage != WAITING_DONE && !session_interrupted)
        session_step(session);
    return session_signal_status();
}

static struct label expectation_name(struct expectation expected)
{
    if (expected.level == LEVEL_NONE)
        return text_label("%s", policy_names[expected.policy]);
    return text_label("%s:%s", policy_names[expected.policy], level_names[expected.level].id);
}

static char *failure_line(const struct finding *failure)
{
    return alloc_printf("%s%s%s", failure->message, *failure->fix ? "; " : "", failure->fix);
}

static void print_json(const struct options *options, const struct analysis *analysis)
{
    const struct findings *failures = &analysis->engine.failures;
    json_t *document = document_create(analysis, false);
    if (options->has_expectation) {
        json_t *lines = json_array();
        for (size_t i = 0; i < failures->count; i++) {
            char *line = failure_line(failures->items[i]);
            json_array_append_new(lines, document_text(line));
            free(line);
        }
        json_object_set_new(document, "expect",
                            json_pack("{ss sb so so}", "policy",
                                      expectation_name(options->expectation).text, "holds",
                                      !failures->count, "failures", lines, "remedy",
                                      failures->count ? document_remedy(&failures->items[0]->remedy)
                                                      : json_null()));
    }
    document_print(stdout, document);
}

static void print_text(const struct options *options, const struct analysis *analysis)
{
    const struct findings *failures = &analysis->engine.failures;
    if (analysis->cluster->info->batch_job)
        plain_heading(stdout, analysis->cluster);
    plain_jobs(stdout, analysis, false);
    plain_findings(stdout, &analysis->engine.findings);
    for (size_t i = 0; i < failures->count; i++) {
        char *line = failure_line(failures->items[i]);
        printf("FAILED: expected %s, but %s\n", expectation_name(options->expectation).text, line);
        free(line);
    }
    if (options->has_expectation && !failures->count)
        printf("as expected: %s\n", expectation_name(options->expectation).text);
    if (options->has_expectation || analysis->placements.job_count)
        return;
    puts("no ranks were found");
    if (!options->process && !options->replay && !analysis->cluster->info->batch_job &&
        cluster_count_state(analysis->cluster, NODE_UP))
        puts("  to check a program that has no launcher, name it with --process NAME");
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
    if (options->format == FORMAT_JSON)
        print_json(options, session.analysis);
    else
        print_text(options, session.analysis);
    fflush(stdout);
    const struct engine *engine = &session.analysis->engine;
    const int unread = session_report_unread(&session);
    return session_close(&session, engine->failures.count || findings_warnings(&engine->findings)
                                       ? STATUS_WARNING
                                       : unread);
}
