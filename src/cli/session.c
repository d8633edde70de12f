/* Opens, drives and closes a session. */
#include "cli/session.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/intake.h"
#include "cli/snapshot.h"
#include "cli/topologies.h"
#include "protocol/request.h"
#include "transport/ssh/agent.h"
#include "util/alloc.h"
#include "util/child.h"
#include "util/clock.h"

enum { HOLD_SAMPLES = 3, MAX_POLL_MS = 100, LAST_WAIT_MS = 2000 };

volatile sig_atomic_t session_interrupted;

static void on_signal(int signal)
{
    session_interrupted = signal;
}

static void catch_signals(void)
{
    static const int signals[] = { SIGINT, SIGTERM, SIGHUP };
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction before;
        sigaction(signals[i], NULL, &before);
        if (signals[i] != SIGHUP || before.sa_handler != SIG_IGN) /* nohup */
            sigaction(signals[i],
                      &(struct sigaction){ .sa_handler = on_signal, .sa_flags = SA_RESTART }, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); /* a recording past the quota is an error like any other */
}

static void keep_first_host(struct hostlist *hosts)
{
    struct hostlist first = { 0 };
    struct error err;
    hostlist_add(&first, hosts->hosts->name, hosts->hosts->user, hosts->hosts->slots, &err);
    hostlist_clear(hosts);
    *hosts = first;
}

static int connect_nodes(struct session *session)
{
    const struct options *options = session->options;
    const struct session_info *info = &session->source.info;
    const bool slurm = info->scheduler && info->batch_job && strcmp(info->scheduler, "slurm") == 0;
    const enum method method = session->source.is_local && options->transport == METHOD_AUTO
                                   ? METHOD_LOCAL
                                   : options->transport;
    struct error err;
    if (method == METHOD_SRUN && !slurm)
        return complain("--transport srun needs a Slurm job: run inside one, or pass --job ID");
    if (options->ssh_config && access(options->ssh_config, R_OK) < 0 &&
        strcmp(options->ssh_config, "none") != 0)
        return complain("%s: %m", options->ssh_config);
    if (options->output &&
        !(session->recorder = recorder_open(options->output, options->force, info, &err)))
        return complain("%s", err.text);
    if (!session->mode.unattended && method < METHOD_SRUN && !(slurm && method == METHOD_AUTO))
        session->agent =
            agent_start_if_needed(&info->hosts, options->ssh_config, options->accept_new_keys);
    const char *extra = session->mode.extra ? session->mode.extra : "";
    const struct request_watch watch = { session->source.registry, options->process,
                                         info->interval_ms, session->mode.once,
                                         session->mode.once };
    session->initial_requests = request_initial(&watch, extra);
    session->front_end_requests = info->front_end ? request_initial(NULL, extra) : NULL;
    session->fresh = alloc_zeroed(info->hosts.count, sizeof *session->fresh);
    session->began = clock_steady_ms();
    session->pool =
        pool_create(session->loop, &(struct pool_settings){
                                       .hosts = &info->hosts,
                                       .method = method,
                                       .slurm_job = slurm ? info->batch_job : NULL,
                                       .probe = options->probe,
                                       .ssh_config = options->ssh_config,
                                       .accept_new_keys = options->accept_new_keys,
                                       .timeout_ms = (int)options->timeout_ms,
                                       .interval_ms = info->interval_ms,
                                       .once = session->mode.once,
                                       .initial_requests = session->initial_requests,
                                       .front_end_requests = session->front_end_requests,
                                       .deliver = intake_event,
                                       .explain = intake_explanation,
                                       .context = session,
                                   });
    return STATUS_FINE;
}

int session_open(struct session *session, const struct options *options, struct session_mode mode)
{
    *session = (struct session){ .options = options, .mode = mode };
    struct session_info *info = &session->source.info;
    int status = source_open(&session->source, options);
    if (status)
        return status;
    if (!session->source.replay && mode.first_only)
        keep_first_host(&info->hosts);
    if (!session->source.replay && (mode.front_end || options->output))
        info->front_end = alloc_string(source_own_name().text);
    if (options->process)
        alloc_replace(&info->process, options->process);
    session->loop = loop_create();
    session->cluster = cluster_create(
        info, (struct rank_rules){ session->source.registry, info->process, options->rank_base });
    session->analysis = analysis_create(session->cluster, mode.once ? 1 : HOLD_SAMPLES);
    session->analysis->compares_front_end = mode.front_end;
    session->topologies = topologies_create(session->loop, session->cluster,
                                            (int)options->timeout_ms, intake_failure, session);
    if (!session->source.replay)
        status = connect_nodes(session);
    catch_signals();
    return status;
}

void session_stop_recording(struct session *session)
{
    struct error err;
    if (session->recorder && session->cluster->batch_job_ended)
        intake_tick(session); /* or the recording would end on a lost connection */
    if (session->recorder && recorder_close(session->recorder, &err) < 0) {
        intake_say(session, "warning", err.text);
        session->recording_failed = true;
    }
    session->recorder = NULL;
}

int session_close(struct session *session, int status)
{
    session_stop_recording(session);
    char *rest = session->held_back.data;
    for (const char *line; (line = strsep(&rest, "\n")) && *line;)
        complain("%s", line);
    status = session->recording_failed ? STATUS_USAGE : status;
    if (session->topologies)
        topologies_destroy(session->topologies);
    const bool quiet = !session->pool || pool_destroy(session->pool);
    agent_stop(session->agent);
    child_await_released(LAST_WAIT_MS);
    if (!quiet) /* a thread is stuck in a library whose exit handler would pull it apart */
        _exit(fflush(stdout) == 0 ? status : STATUS_USAGE);
    analysis_destroy(session->analysis);
    cluster_destroy(session->cluster);
    loop_destroy(session->loop);
    source_clear(&session->source);
    buffer_clear(&session->held_back);
    free(session->initial_requests);
    free(session->front_end_requests);
    free(session->fresh);
    return status;
}

void session_poll(struct session *session, int timeout_ms)
{
    struct cluster *cluster = session->cluster;
    pool_step(session->pool);
    loop_run(session->loop, timeout_ms < MAX_POLL_MS ? timeout_ms : MAX_POLL_MS);
    cluster->now = intake_now(session);
    topologies_step(session->topologies, session->pool);
    if (cluster->front_end && cluster->front_end->state == NODE_UP)
        pool_finish(session->pool, cluster->count);
    if (!session->mode.once)
        intake_tick_if_due(session);
}

bool session_is_lost(const struct session *session, bool impatient)
{
    const struct cluster *cluster = session->cluster;
    size_t lost = 0;
    for (size_t i = 0; i < cluster->count; i++)
        lost += cluster->nodes[i].state == NODE_DOWN || (impatient && cluster->nodes[i].error);
    return lost == cluster->count || pool_has_given_up(session->pool);
}

void session_pause(struct session *session, bool paused)
{
    session->paused = paused;
    if (paused)
        return;
    /* The model has missed this interval's samples, and would call their nodes stale. */
    intake_restart_interval(session);
    pool_broadcast(session->pool, "* state\n");
}

/* Before `from`, samples and processes are passed over: a key there makes up for them. */
static bool replay_interval(struct session *session, int64_t from)
{
    struct event event;
    while (!session_interrupted && replay_next(session->source.replay, &event)) {
        if (event.time < from && (event.kind == EVENT_INTERVAL ||
                                  (event.kind == EVENT_LINE && message_is_transient(event.text))))
            continue;
        intake_event(session, &event);
        for (; topologies_busy(session->topologies); topologies_step(session->topologies, NULL))
            loop_run(session->loop, MAX_POLL_MS);
        if (event.kind == EVENT_INTERVAL)
            return true;
    }
    return false;
}

bool session_replay_step(struct session *session)
{
    return replay_interval(session, 0);
}

static void replay_until(struct session *session, int64_t from, int64_t time)
{
    const int64_t last = replay_interval_before(session->source.replay, time);
    while ((!session->cluster->intervals || session->cluster->now < last) &&
           replay_interval(session, from))
        continue;
}

void session_seek(struct session *session, int64_t time)
{
    /* Start early enough to fill the history. */
    struct cluster *cluster = session->cluster;
    const int64_t from = replay_key_before(
        session->source.replay, time - (int64_t)HISTORY_LENGTH * cluster->info->interval_ms);
    if (time < cluster->now || from > cluster->now) {
        replay_rewind(session->source.replay);
        cluster_reset(cluster);
        replay_until(session, from, time);
    } else {
        replay_until(session, 0, time);
    }
}

static void replay_snapshot(struct session *session)
{
    const struct cluster *cluster = session->cluster;
    const int64_t at = session->options->at_ms;
    replay_until(session, 0, at < 0 ? INT64_MAX : at);
    if (at > replay_length(session->source.replay))
        complain("the recording ends at %.1f s", (double)cluster->now / 1000);
    if (at < 0 && cluster->ranks_seen >= 0 && cluster->ranks_seen < cluster->now)
        complain("this is the end of the recording; ranks were last seen with --at %.3f",
                 (double)cluster->ranks_seen / 1000);
}

int session_snapshot(struct session *session)
{
    if (session->source.replay)
        replay_snapshot(session);
    else
        snapshot_take(session);
    return session_interrupted ? 128 + session_interrupted : STATUS_FINE;
}

bool session_has_missed(const struct session *session, const struct node *node)
{
    return node->state != NODE_UP &&
           !(node->state == NODE_STALE && session->cluster->batch_job_ended);
}

int session_report_unread(const struct session *session)
{
    int status = STATUS_FINE;
    for (size_t i = 0; i < session->cluster->count; i++) {
        const struct node *node = &session->cluster->nodes[i];
        if (session_has_missed(session, node)) {
            complain("%s: %s", node->name, node_down_reason(node));
            status = STATUS_UNREAD;
        }
    }
    return status;
}
