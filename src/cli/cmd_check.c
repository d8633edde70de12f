/* ranktop check */
#include <stdlib.h>

#include "cli/commands.h"
#include "placement/advice.h"
#include "report/document.h"
#include "report/plain.h"

/* MPI libraries bind while they start, so the masks must stand still for a while. */
enum { STEADY_INTERVALS = 2 };

struct waiter {
    struct session *session;
    unsigned bindings; /* their sum */
    int steady;
    bool asked, done; /* for the ranks' memory */
};

/* What a lost node last showed may have ended long ago. */
static bool is_judged(const struct cluster *cluster, const struct placement *placement)
{
    for (size_t p = 0; !placement->is_other && p < placement->share_count; p++)
        if (cluster->nodes[placement->shares[p].node].state == NODE_UP)
            return true;
    return false;
}

static bool has_whole_job(const struct analysis *analysis)
{
    bool any = false;
    for (size_t j = 0; j < analysis->job_count; j++) {
        const struct placement *placement = &analysis->placements[j];
        const bool all_nodes = analysis->cluster->info->scheduler != NULL;
        if (!is_judged(analysis->cluster, placement))
            continue;
        if (placement->size > (long)placement->rank_count && all_nodes)
            return false;
        any = true;
    }
    return any;
}

static void on_interval(void *context)
{
    struct waiter *waiter = context;
    struct session *session = waiter->session;
    const struct cluster *cluster = session->cluster;
    unsigned bindings = 0;
    for (size_t i = 0; i < cluster->count; i++)
        bindings += cluster->nodes[i].rank_is_ambiguous ? (unsigned)cluster->nodes[i].rank_count
                                                        : cluster->nodes[i].binding_generation;
    analysis_update(session->analysis);
    waiter->steady =
        bindings == waiter->bindings && has_whole_job(session->analysis) ? waiter->steady + 1 : 0;
    waiter->bindings = bindings;
    waiter->done = waiter->asked;
    if (!waiter->asked && cluster_has_answered(cluster) &&
        (waiter->steady + 1 >= STEADY_INTERVALS || cluster->now >= session->options->wait_ms)) {
        pool_broadcast(session->pool, "* memory 0\n");
        waiter->asked = true;
    }
}

static int await_job(struct session *session, const struct waiter *waiter)
{
    session->analysis->hold = 1;
    while (!waiter->done && !session_interrupted)
        session_poll(session, INT32_MAX);
    return session_interrupted ? 128 + session_interrupted : STATUS_FINE;
}

static char *expectation_fix(const struct cluster *cluster, const struct placement *placement,
                             struct expectation expected)
{
    if (expected.policy == POLICY_IRREGULAR)
        return NULL;
    const struct node_share *reference = &placement->shares[placement->reference];
    const struct ranktop_placement_request request = advice_request(
        cluster->nodes[reference->node].topo,
        expected.policy == POLICY_UNBOUND ? RANKTOP_UNBIND : advice_goal(expected.policy),
        expected.level, reference->placement.count,
        placement->width.binding == BINDING_CORES
            ? placement->width.cores
            : cluster->nodes[reference->node].ranks[reference->placement.first].busy_threads);
    return advice_flags(placement->job->plugin, &request);
}

/* What is not as expected, a sentence each. */
static json_t *find_misses(const struct analysis *analysis, struct expectation expected)
{
    json_t *misses = json_array();
    bool judged = false;
    for (size_t j = 0; j < analysis->job_count; j++) {
        const struct placement *placement = &analysis->placements[j];
        if (!is_judged(analysis->cluster, placement))
            continue;
        char *why = placement_misses(placement, analysis->cluster, expected);
        char *flags = why ? expectation_fix(analysis->cluster, placement, expected) : NULL;
        judged = true;
        if (why)
            json_array_append_new(misses, json_sprintf("job %s: %s%s%s", placement->job->id, why,
                                                       flags ? "; use " : "", flags ? flags : ""));
        free(why);
        free(flags);
    }
    if (!judged)
        json_array_append_new(
            misses, json_string("no ranks were found; --wait SECONDS waits for a job to start"));
    return misses;
}

static int judge(const struct options *options, const struct analysis *analysis)
{
    const struct expectation expected = options->expectation;
    const struct label name =
        text_label("%s%s%s", policy_names[expected.policy], expected.level == LEVEL_NONE ? "" : ":",
                   expected.level == LEVEL_NONE ? "" : level_names[expected.level]);
    json_t *misses = options->has_expectation ? find_misses(analysis, expected) : NULL;
    const size_t count = json_array_size(misses);
    if (options->format == FORMAT_JSON) {
        json_t *document = document_create(analysis, false);
        if (misses)
            json_object_set_new(
                document, "expect",
                json_pack("{ss sb sO}", "policy", name.text, "holds", !count, "failures", misses));
        document_print(stdout, document);
    } else {
        plain_jobs(stdout, analysis, false);
        plain_findings(stdout, &analysis->findings);
        for (size_t i = 0; i < count; i++)
            printf("FAILED: expected %s, but %s\n", name.text,
                   json_string_value(json_array_get(misses, i)));
        if (misses && !count)
            printf("as expected: %s\n", name.text);
        if (!misses && !analysis->job_count)
            puts("no ranks were found");
    }
    json_decref(misses);
    fflush(stdout);
    return count || findings_warnings(&analysis->findings) ? STATUS_WARNING : STATUS_FINE;
}

int cmd_check(const struct options *options)
{
    struct session session;
    struct waiter waiter = { .session = &session };
    const bool waits = options->wait_ms > 0 && !options->replay;
    int status = session_open(&session, options,
                              (struct session_mode){ .once = !waits,
                                                     .on_interval = waits ? on_interval : NULL,
                                                     .context = &waiter });
    if (status || (status = waits ? await_job(&session, &waiter) : session_snapshot(&session)))
        return session_close(&session, status);
    analysis_update(session.analysis);
    status = judge(options, session.analysis);
    const int unread = session_report_unread(&session);
    return session_close(&session, status ? status : unread);
}
