/* Events from the nodes. Each is stamped with the time, tapped, and applied to the model. */
#include "collect/live.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "collect/job_end.h"
#include "collect/pace.h"
#include "collect/snapshot.h"
#include "collect/stack_naming.h"
#include "collect/stack_requests.h"
#include "collect/update.h"
#include "collect/user_names.h"
#include "transport/ssh/agent.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/hash.h"

enum { NAMES_WAIT_MS = 2000 };

struct live {
    struct event_source source; /* first, so that its address is ours */
    struct collector *collector;
    struct cluster *cluster;
    struct pool *pool;
    struct agent *agent;
    struct user_names *user_names;
    struct pace pace;
    struct request_watch watch;
    struct request_files files;
    uint64_t *hello_hashes;  /* by node */
    struct map by_hello;     /* the node that has the probe, by that hash */
    struct job_end *job_end; /* or NULL */
    struct stack_naming *naming;
    struct stack_requests stack_requests;
    char *initial_requests, *front_end_requests, *ping;
    bool once, paused, takes_profile;
    bool has_started; /* every node has had figures, or has failed */
    bool has_ended;   /* the command of `run`, so the clock ends no more intervals */
    int64_t began;    /* on the steady clock; other times count from here */
    int64_t interval_start;
    uint64_t samples; /* with figures, so far */
    bool *has_sample; /* by node: it has sent one in this interval */
    size_t sample_count;
    size_t probe_count, down_count; /* nodes that are up and follow none; and those down */
    unsigned cluster_version;       /* when those two were counted */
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

/* Any event but EVENT_LINE. */
static void take_event(struct live *live, struct event *event)
{
    text_clean(event->text);
    collector_tap(live->collector, event, NULL);
    if (event->kind == EVENT_DOWN && !live->once)
        log_line(live, LOG_DETAIL, live->cluster->nodes[event->node].name, event->text);
    if (event->kind != EVENT_INTERVAL || !live->paused)
        collector_apply_event(live->collector, event);
}

static void emit(struct live *live, enum event_kind kind, size_t node, const char *text)
{
    live->cluster->now = elapsed(live);
    struct event event = { kind, node, .time = live->cluster->now, .text = alloc_string(text),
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

static void set_interval(struct live *live, int interval_ms)
{
    const struct cluster *cluster = live->cluster;
    log_line(live, LOG_NOTE, "",
             text_label(interval_ms > cluster->interval_ms
                            ? "to keep up with %s, the interval is now %g s"
                            : "there is less to do for %s, so the interval is now %g s",
                        text_count(live->probe_count, "node").text, interval_ms / 1000.0)
                 .text);
    emit(live, EVENT_PACE, 0, text_label("%d", interval_ms).text);
    live->watch.interval_ms = interval_ms;
    free(live->initial_requests);
    live->initial_requests = request_initial(&live->watch, live->files);
    pool_set_interval(live->pool, interval_ms, live->initial_requests);
    broadcast(live, request_interval(&live->watch));
}

static void keep_pace(struct live *live)
{
    const int64_t now = elapsed(live);
    live->has_started = live->has_started || cluster_has_answered(live->cluster);
    const struct pace_reading reading = { now, clock_cpu_ms(),
                                          now - loop_waited_ms(live->collector->loop),
                                          live->samples, !live->has_started };
    const int interval_ms =
        pace_update(&live->pace, reading, live->probe_count, live->cluster->interval_ms);
    if (interval_ms != live->cluster->interval_ms)
        set_interval(live, interval_ms);
}

void live_end_interval(struct live *live)
{
    start_interval(live);
    emit(live, EVENT_INTERVAL, 0, "");
    if (live->paused)
        return;
    broadcast(live, stack_requests_check(&live->stack_requests, live->cluster));
    if (live->takes_profile && !live->has_ended)
        broadcast(live, stack_requests_profile(&live->stack_requests, live->cluster));
    keep_pace(live);
}

/* An interval ends when all nodes have reported, or it is overdue. A probe's second sample may come
 * an interval and a half after its first. */
static bool is_interval_over(const struct live *live)
{
    if (live->probe_count && live->sample_count >= live->probe_count &&
        !topologies_busy(live->collector->topologies))
        return true;
    return elapsed(live) - live->interval_start > live->cluster->interval_ms * INT64_C(8) / 5;
}

static void note_sample(struct live *live, size_t node, const struct message_sample *sample)
{
    if (sample->ms || !live->cluster->nodes[node].link.is_sampling)
        pool_alive(live->pool, node);
    if (!sample->ms || live->once || live->has_ended || node >= live->cluster->count)
        return;
    if (live->has_sample[node])
        live_end_interval(live);
    live->has_sample[node] = true;
    live->sample_count++;
    live->samples++;
}

static void on_user_name(void *context, const char *text)
{
    emit(context, EVENT_USER, 0, text);
}

/* Hosts that say the same hello are one node, which needs one probe. Two logins may see different
 * files. Returns whether this host now follows another. */
static bool follow_same_node(struct live *live, const struct event *event,
                             const struct message_hello *hello)
{
    struct cluster *cluster = live->cluster;
    if (event->node >= cluster->count || hello->again || !identity_is_unique(hello->id) ||
        live->files.count)
        return false;
    const uint64_t hash = live->hello_hashes[event->node] = hash_add_text(0, event->text);
    const struct label key = text_label("%" PRIx64, hash);
    const struct node *leader = map_get(&live->by_hello, key.text);
    struct node *node = &cluster->nodes[event->node];
    if (!leader || leader == node || leader->link.error || leader->link.leader ||
        node->link.first_follower || live->hello_hashes[leader - cluster->nodes] != hash ||
        !pool_follow(live->pool, event->node, (size_t)(leader - cluster->nodes))) {
        map_set(&live->by_hello, key.text, node);
        return false;
    }
    emit(live, EVENT_FOLLOW, event->node, text_label("%td", leader - cluster->nodes).text);
    log_line(live, LOG_DETAIL, node->name,
             text_label("it is %s, and shares its probe", leader->name).text);
    return true;
}

static int take_message(struct live *live, struct event *event, const struct message *message,
                        struct error *err)
{
    struct node *node = &live->cluster->nodes[event->node];
    if (message->type == MESSAGE_FILES) {
        topologies_offer(live->collector->topologies, event->node, &message->files, event->text);
        return 0;
    }
    if (message->type == MESSAGE_HELLO && follow_same_node(live, event, &message->hello))
        return 0;
    if (message->type == MESSAGE_SAMPLE)
        note_sample(live, event->node, &message->sample);
    if (message->type == MESSAGE_PROCESS)
        user_names_ask(live->user_names, message->process.uid);
    event->time = live->cluster->now; /* the interval may have ended meanwhile */
    collector_tap(live->collector, event, message);
    if (message->type == MESSAGE_SAMPLE && live->paused)
        return 0;
    if (update_with_message(live->cluster, node, message, err) < 0)
        return -1;
    if (message->type == MESSAGE_HELLO && !message->hello.again)
        log_line(live, LOG_DETAIL, node->name,
                 text_label("reached through %s, with the %s probe", node->link.transport,
                            node->link.probe)
                     .text);
    return 0;
}

/* Of a stack, only its names are recorded, and reach the model. */
static void take_frames(void *context, size_t node, char *text)
{
    struct live *live = context;
    struct event event = { EVENT_LINE, node, .text = text, .len = strlen(text) };
    struct message frames;
    struct error err;
    if (message_parse(&frames, text, &err) < 0 ||
        (node_process(&live->cluster->nodes[node], frames.pid) &&
         take_message(live, &event, &frames, &err) < 0))
        pool_fail(live->pool, node, err.text);
    message_clear(&frames);
}

static void ask_for_code(void *context, size_t node, int number, int pid)
{
    struct live *live = context;
    const char *identity = live->cluster->nodes[node].machine.identity;
    AUTO_FREE char *request = identity ? request_code(identity, number, pid) : NULL;
    if (request)
        pool_send(live->pool, node, request);
}

/* Reading a large program takes a while, in which no node can be heard. That makes none late. */
static bool name_stack(struct live *live, const struct event *event, const struct message *message)
{
    if (!stack_naming_take(live->naming, event->node, message, event->text, event->time))
        return false;
    live->interval_start += elapsed(live) - event->time;
    return true;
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
        (!name_stack(live, event, &message) && take_message(live, event, &message, &err) < 0))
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
    stack_naming_step(live->naming, cluster->now);
    if (cluster->front_end && cluster->front_end->link.state == NODE_UP)
        pool_finish(live->pool, cluster->count);
    if (live->job_end && job_end_step(live->job_end, cluster))
        pool_end_batch_job(live->pool);
    if (version_is_new(&live->cluster_version, cluster->version)) {
        live->probe_count = 0;
        EACH_NODE (node, cluster)
            live->probe_count += node->link.state == NODE_UP && !node->link.leader;
        live->down_count = cluster_count_state(cluster, NODE_DOWN);
    }
    if (!live->once && !live->has_ended && is_interval_over(live))
        live_end_interval(live);
    return true;
}

void live_snapshot(struct live *live, void (*on_step)(void *context), void *context)
{
    snapshot_take(live->collector, live->pool, on_step, context);
    const int64_t end = elapsed(live) + NAMES_WAIT_MS;
    while (user_names_busy(live->user_names) && elapsed(live) < end &&
           !*live->collector->settings.interrupted)
        loop_run(live->collector->loop, MAX_POLL_MS);
}

static void fail(struct event_source *source, size_t node, const char *reason)
{
    pool_fail(((struct live *)source)->pool, node, reason);
}

static bool destroy(struct event_source *source)
{
    struct live *live = (struct live *)source;
    const bool has_all_names = user_names_destroy(live->user_names);
    const bool threads_ended = pool_destroy(live->pool) && has_all_names;
    map_clear(&live->by_hello, NULL);
    free(live->hello_hashes);
    job_end_destroy(live->job_end);
    stack_naming_destroy(live->naming);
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
                                         info->batch_job,
                                         info->batch_job_cgroup,
                                         info->command.node,
                                         info->command.pid,
                                         info->interval_ms,
                                         info->samples,
                                         settings->runs_nvidia_smi,
                                         settings->once,
                                         settings->is_brief };
    struct live *live = alloc_zeroed(1, sizeof *live);
    *live = (struct live){
        .source = { step, fail, destroy },
        .collector = collector,
        .cluster = collector->cluster,
        .user_names = user_names_create(collector->loop, on_user_name, live),
        .pace = { .wanted_ms = info->interval_ms, .was_asked_for = settings->has_interval },
        .watch = watch,
        .files = settings->files,
        .hello_hashes = alloc_zeroed(info->hosts.count, sizeof(uint64_t)),
        .naming = stack_naming_create(cluster_count_all(collector->cluster),
                                      (struct naming_outlets){ ask_for_code, take_frames, live }),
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
    live->takes_profile = settings->takes_profile;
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
    pool_step(live->pool); /* the first step may wait for `srun --version`, which is best done
                              before any key */
    return live;
}

static bool is_any_connected(const struct cluster *cluster)
{
    EACH_NODE (node, cluster)
        if (!node->link.error)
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
    const struct node *own = &live->cluster->nodes[node];
    char *request = request_memory(own->machine.identity, pid);
    pool_send(live->pool,
              own->link.leader ? (size_t)(own->link.leader - live->cluster->nodes) : node, request);
    free(request);
}

void live_ask_all_memory(struct live *live)
{
    broadcast(live, request_memory(NULL, 0));
}

void live_ask_stacks(struct live *live, int64_t ms, int per_second)
{
    broadcast(live, stack_requests_extend(&live->stack_requests, live->cluster, ms, per_second));
}

void live_defer_names(struct live *live, bool defers)
{
    const int64_t start = elapsed(live);
    stack_naming_defer(live->naming, defers, start);
    live->interval_start += elapsed(live) - start;
}

bool live_awaits_names(const struct live *live)
{
    return stack_naming_waits(live->naming);
}

static size_t count_kills(const struct cluster *cluster)
{
    size_t count = 0;
    EACH_NODE (node, cluster)
        count += node->sample.oom.count;
    return count;
}

static void await_last_samples(struct live *live, int64_t asked, int wait_ms)
{
    const struct cluster *cluster = live->cluster;
    broadcast(live, request_sample("*", cluster->interval_ms));
    for (size_t next = 0; next < cluster->count && elapsed(live) < asked + wait_ms;) {
        const struct node *node = &cluster->nodes[next];
        if (node->link.state > NODE_UP ||
            (node->link.state == NODE_CONNECTING && cluster->ranks_seen >= 0) ||
            (node->link.state == NODE_UP && node->sample.time >= asked &&
             !node->sample.interval_ms))
            next++;
        else
            step(&live->source);
    }
}

/* Within the first interval, only a crash is worth waiting for the nodes. */
void live_end_command(struct live *live, const struct command_end *end, bool has_failed,
                      int wait_ms)
{
    const struct cluster *cluster = live->cluster;
    const int64_t asked = elapsed(live);
    size_t ranks = 0;
    emit(live, EVENT_ENDED, 0, command_end_text(end).text);
    if (has_failed)
        emit(live, EVENT_FAILED, 0, "");
    EACH_NODE (node, cluster)
        ranks += node->ranks.are_tasks ? 0 : node->ranks.count;
    live->has_ended = true;
    if (cluster->ranks_seen < 0 && command_end_may_be_illegal(end))
        await_last_samples(live, asked, NODES_AFTER_CRASH_MS);
    else if (cluster->intervals || signal_is_crash(command_end_signal(end)) ||
             (has_failed && ranks))
        await_last_samples(live, asked, wait_ms);
}

void live_note_cause(struct live *live, const char *text)
{
    emit(live, EVENT_CAUSE, 0, text);
}

/* A run that ends well leaves its last interval open, so that a replay ends with the ranks. A
 * script may exit 0 after its program was killed. */
void live_close_if_failed(struct live *live)
{
    const struct cluster *cluster = live->cluster;
    const bool has_died = death_is_failure(&cluster->ending.first) || cluster->ending.instruction ||
                          signal_is_crash(command_end_signal(&cluster->command_end));
    if (has_died || (cluster->intervals &&
                     (cluster->command_failed || cluster->ending.cause || count_kills(cluster))))
        live_end_interval(live);
}
