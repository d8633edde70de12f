/* Events from the nodes. Each is stamped with the time, recorded, and applied to the model. */
#include "collect/live.h"

#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>

#include "collect/job_end.h"
#include "collect/snapshot.h"
#include "collect/stack_requests.h"
#include "stacks/unwinder.h"
#include "transport/ssh/agent.h"
#include "util/alloc.h"
#include "util/clock.h"

enum { KEY_EVERY_INTERVALS = 120 };

struct live {
    struct event_source source; /* first, so that its address is ours */
    struct collector *collector;
    struct cluster *cluster;
    struct pool *pool;
    struct agent *agent;
    struct recorder *recorder;
    struct job_end *job_end; /* or NULL */
    struct unwinder *unwinder;
    struct stack_requests stack_requests;
    char *initial_requests, *front_end_requests, *ping;
    bool once, paused, recording_failed;
    int64_t began; /* on the steady clock; other times count from here */
    int64_t interval_start;
    int intervals_since_key;
    bool *has_sample; /* by node: it has sent one in this interval */
    size_t sample_count;
    size_t up_count, down_count;
    unsigned generation; /* the cluster's, when those two were counted */
};

static int64_t elapsed(const struct live *live)
{
    return clock_steady_ms() - live->began;
}

static void log_line(const struct live *live, enum log_kind kind, const char *about,
                     const char *text)
{
    const struct collector_settings *settings = &live->collector->settings;
    settings->log(settings->context, kind, about, text);
}

static void on_transport_change(void *context, const char *host, const char *why)
{
    log_line(context, LOG_DETAIL, host, why);
}

/* The request may be NULL, and is freed. */
static void broadcast(struct live *live, char *request)
{
    if (request)
        pool_broadcast(live->pool, request);
    free(request);
}

static void fail_recording(struct live *live, const struct error *err)
{
    log_line(live, LOG_WARNING, "warning", err->text);
    live->recording_failed = true;
}

static void record(struct live *live, const struct event *event)
{
    struct error err;
    if (live->recorder && recorder_write(live->recorder, event, &err) < 0)
        fail_recording(live, &err);
}

/* Any event but EVENT_LINE. */
static void take_event(struct live *live, struct event *event)
{
    text_clean(event->text);
    record(live, event);
    if (event->kind == EVENT_DOWN && !live->once)
        log_line(live, LOG_DETAIL, live->cluster->nodes[event->node].name, event->text);
    if (event->kind != EVENT_INTERVAL || !live->paused)
        collector_apply_event(live->collector, event);
}

static void emit(struct live *live, enum event_kind kind, const char *text)
{
    live->cluster->now = elapsed(live);
    struct event event = { kind, .time = live->cluster->now, .text = alloc_string(text),
                           .len = strlen(text) };
    take_event(live, &event);
    free(event.text);
}

static void start_interval(struct live *live)
{
    memset(live->has_sample, 0, live->cluster->count * sizeof *live->has_sample);
    live->sample_count = 0;
    live->interval_start = elapsed(live);
}

static void end_interval(struct live *live)
{
    struct error err;
    const bool has_figures = live->sample_count > 0;
    start_interval(live);
    emit(live, EVENT_INTERVAL, "");
    if (!live->paused)
        broadcast(live, stack_requests_check(&live->stack_requests, live->cluster));
    if (live->recorder && has_figures && recorder_replace_earlier(live->recorder, &err) < 0)
        fail_recording(live, &err);
    if (live->recorder && ++live->intervals_since_key >= KEY_EVERY_INTERVALS) {
        live->intervals_since_key = 0;
        emit(live, EVENT_KEY, "");
        broadcast(live, request_state());
    }
}

/* An interval ends when all nodes have reported, or it is overdue. A probe's second sample may come
 * an interval and a half after its first. */
static bool is_interval_over(const struct live *live)
{
    if (live->up_count && live->sample_count >= live->up_count &&
        !topologies_busy(live->collector->topologies))
        return true;
    return elapsed(live) - live->interval_start > live->cluster->info->interval_ms * INT64_C(8) / 5;
}

static void note_sample(struct live *live, size_t node, const struct message_sample *sample)
{
    if (sample->ms || !live->cluster->nodes[node].is_sampling)
        pool_alive(live->pool, node);
    if (!sample->ms || live->once || node >= live->cluster->count)
        return;
    if (live->has_sample[node])
        end_interval(live);
    live->has_sample[node] = true;
    live->sample_count++;
}

/* Nodes have no directory service that a static probe could ask, so names are looked up here. */
static void name_user(struct live *live, int64_t uid)
{
    if (uid < 0 || cluster_user(live->cluster, uid) || live->cluster->users.count >= MAX_USERS)
        return;
    const struct passwd *user = getpwuid((uid_t)uid);
    const struct label number = text_label("%" PRId64, uid);
    emit(live, EVENT_USER,
         text_label("%s %s", number.text, user ? user->pw_name : number.text).text);
}

static int take_message(struct live *live, struct event *event, const struct message *message,
                        struct error *err)
{
    struct node *node = &live->cluster->nodes[event->node];
    if (message->type == MESSAGE_FILES) {
        if (collector_offer_files(live->collector, event, message))
            record(live, event);
        return 0;
    }
    if (message->type == MESSAGE_CODE) {
        unwinder_add_code(live->unwinder, event->node, &message->code);
        return 0;
    }
    if (message->type == MESSAGE_SAMPLE)
        note_sample(live, event->node, &message->sample);
    if (message->type == MESSAGE_PROCESS)
        name_user(live, message->process.uid);
    record(live, event);
    if (message->type == MESSAGE_SAMPLE && live->paused)
        return 0;
    if (cluster_apply_message(live->cluster, node, message, err) < 0)
        return -1;
    if (message->type == MESSAGE_HELLO && !message->hello.again)
        log_line(
            live, LOG_DETAIL, node->name,
            text_label("reached through %s, with the %s probe", node->transport, node->probe).text);
    return 0;
}

/* Only its names are recorded, and reach the model. */
static int take_stack(struct live *live, struct event event, const struct message *stack,
                      struct error *err)
{
    struct message frames;
    event.text = unwinder_name(live->unwinder, event.node, stack);
    event.len = strlen(event.text);
    int result = message_parse(&frames, event.text, err);
    if (result == 0 && node_process(&live->cluster->nodes[event.node], stack->pid))
        result = take_message(live, &event, &frames, err);
    message_clear(&frames);
    free(event.text);
    return result;
}

static void on_event(void *context, struct event *event)
{
    struct live *live = context;
    live->cluster->now = event->time = elapsed(live);
    if (event->kind != EVENT_LINE) {
        take_event(live, event);
        return;
    }
    struct message message;
    struct error err;
    if (message_parse(&message, event->text, &err) < 0 ||
        (message.type == MESSAGE_STACK ? take_stack(live, *event, &message, &err)
                                       : take_message(live, event, &message, &err)) < 0)
        pool_fail(live->pool, event->node, err.text);
    message_clear(&message);
}

static bool step(struct event_source *source)
{
    struct live *live = (struct live *)source;
    struct cluster *cluster = live->cluster;
    pool_step(live->pool);
    loop_run(live->collector->loop, MAX_POLL_MS);
    cluster->now = elapsed(live);
    topologies_step(live->collector->topologies, live->pool);
    if (cluster->front_end && cluster->front_end->state == NODE_UP)
        pool_finish(live->pool, cluster->count);
    if (live->job_end && job_end_step(live->job_end, cluster))
        pool_end_batch_job(live->pool);
    if (live->generation != cluster->generation) {
        live->generation = cluster->generation;
        live->up_count = cluster_count_state(cluster, NODE_UP);
        live->down_count = cluster_count_state(cluster, NODE_DOWN);
    }
    if (!live->once && is_interval_over(live))
        end_interval(live);
    return true;
}

static void snapshot(struct event_source *source, int64_t at_ms)
{
    (void)at_ms;
    struct live *live = (struct live *)source;
    snapshot_take(live->collector, live->pool);
}

static void fail(struct event_source *source, size_t node, const char *reason)
{
    pool_fail(((struct live *)source)->pool, node, reason);
}

static bool destroy(struct event_source *source)
{
    struct live *live = (struct live *)source;
    const bool threads_ended = pool_destroy(live->pool);
    job_end_destroy(live->job_end);
    unwinder_destroy(live->unwinder);
    agent_stop(live->agent);
    free(live->initial_requests);
    free(live->front_end_requests);
    free(live->ping);
    free(live->has_sample);
    free(live);
    return threads_ended;
}

static bool starts_with_ssh(const struct transport_settings *transport)
{
    if (transport->method == METHOD_AUTO)
        return !transport->has_srun;
    return transport->method == METHOD_LIBSSH || transport->method == METHOD_OPENSSH;
}

struct live *live_start(struct collector *collector, const struct live_settings *settings)
{
    const struct session_info *info = collector->settings.info;
    const struct request_watch watch = { collector->settings.rules.registry,
                                         info->process,
                                         info->batch_job ? info->scheduler : NULL,
                                         info->command.node,
                                         info->command.pid,
                                         info->interval_ms,
                                         info->samples,
                                         settings->runs_nvidia_smi,
                                         settings->once };
    struct live *live = alloc_zeroed(1, sizeof *live);
    *live = (struct live){
        .source = { step, snapshot, fail, destroy },
        .collector = collector,
        .cluster = collector->cluster,
        .recorder = settings->recorder,
        .unwinder = unwinder_create(cluster_count_all(collector->cluster)),
        .initial_requests = request_initial(&watch, settings->files),
        .front_end_requests = info->front_end ? request_initial(NULL, settings->files) : NULL,
        .ping = request_ping(),
        .once = settings->once,
        .has_sample = alloc_zeroed(info->hosts.count, sizeof(bool)),
    };
    if (settings->may_prompt && starts_with_ssh(&settings->transport))
        live->agent = agent_start_if_needed(&info->hosts, settings->transport.ssh_config,
                                            settings->transport.accept_new_keys);
    if (settings->batch_job)
        live->job_end =
            job_end_create(collector->loop, settings->batch_job, settings->transport.timeout_ms);
    live->began = clock_steady_ms();
    const struct pool_settings pool = {
        .hosts = &info->hosts,
        .transport = settings->transport,
        .requests = { live->initial_requests, live->front_end_requests, live->ping, request_quit },
        .probe = settings->probe,
        .interval_ms = info->interval_ms,
        .once = settings->once,
        .deliver = on_event,
        .explain = on_transport_change,
        .context = live,
    };
    live->pool = pool_create(collector->loop, &pool);
    collector->source = &live->source;
    return live;
}

static bool is_any_connected(const struct cluster *cluster)
{
    for (size_t i = 0; i < cluster->count; i++)
        if (!cluster->nodes[i].error)
            return true;
    return false;
}

bool live_is_lost(const struct live *live, bool impatient)
{
    return live->down_count == live->cluster->count || pool_has_given_up(live->pool) ||
           (impatient && !is_any_connected(live->cluster));
}

void live_pause(struct live *live, bool paused)
{
    live->paused = paused;
    if (paused)
        return;
    /* The model has missed this interval's samples, and would call their nodes stale. */
    start_interval(live);
    broadcast(live, request_state());
}

void live_ask_memory(struct live *live, size_t node, int pid)
{
    char *request = request_memory(live->cluster->nodes[node].identity, pid);
    pool_send(live->pool, node, request);
    free(request);
}

void live_ask_all_memory(struct live *live)
{
    broadcast(live, request_memory(NULL, 0));
}

void live_ask_stacks(struct live *live, int64_t ms)
{
    broadcast(live, stack_requests_extend(&live->stack_requests, live->cluster, ms));
}

void live_take_last_sample(struct live *live, int wait_ms)
{
    const struct cluster *cluster = live->cluster;
    const int64_t asked = elapsed(live);
    if (!cluster->intervals)
        return;
    broadcast(live, request_sample("*", cluster->info->interval_ms));
    for (size_t next = 0; next < cluster->count && elapsed(live) < asked + wait_ms;) {
        const struct node *node = &cluster->nodes[next];
        if (node->state != NODE_UP || (node->sampled >= asked && !node->interval_ms))
            next++;
        else
            step(&live->source);
    }
    end_interval(live);
}

void live_stop_recording(struct live *live)
{
    struct error err;
    if (!live->recorder)
        return;
    if (live->cluster->batch_job_ended)
        end_interval(live); /* or the recording would end on a lost connection */
    if (recorder_has_kept_earlier(live->recorder))
        log_line(live, LOG_WARNING, "warning", "no node was read, so the earlier file is kept");
    if (recorder_close(live->recorder, &err) < 0)
        fail_recording(live, &err);
    live->recorder = NULL;
}

bool live_recording_failed(const struct live *live)
{
    return live->recording_failed;
}
