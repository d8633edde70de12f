/* Keeps a probe running on every host. docs/internals.md draws the states of a host.
 *
 * An attempt lasts from WAITING to a failure that is reported. Within it, fail() may go back to
 * WAITING silently, to try the next transport or to reconnect. retry.c has the rules for that.
 * A connection is one stream with the hosts on it: one host, or many under srun. */
#include "transport/pool.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "transport/retry.h"
#include "util/alloc.h"
#include "util/child.h"
#include "util/map.h"

enum { SCAN_MS = 50, PING_MS = 8000, MIN_RECONNECT_LEFT_MS = 500 };
enum { SPARE_FDS = 24, FDS_PER_CONNECTION = 3 };
/* Attempts that have taken over a second are probably hung, and make room for others. */
enum { MAX_FRESH = 32, MAX_PENDING = 128, FRESH_MS = 1000 };

enum host_state {
    HOST_WAITING,
    HOST_CONNECTING,
    HOST_STARTING,
    HOST_RUNNING,
    HOST_FOLLOWING,
    HOST_FINISHED
};

struct pool_host {
    const struct host *host; /* NULL for the front end */
    enum host_state state;
    enum method method;             /* of this attempt, or of the next */
    struct connection *connection;  /* NULL while waiting or finished */
    int64_t due;                    /* while waiting, when to start; else the deadline */
    int64_t started;                /* when this attempt did; 0 between attempts */
    const struct pool_host *leader; /* while following */
    bool has_followers;
    struct retry_count retries;
    int reconnects;   /* in this attempt */
    char *srun_error; /* why this attempt went on from srun to SSH, or NULL */
};

struct connection {
    struct pool *pool;
    struct demux *demux;
    enum method method;
    struct pool_host *first;
    struct map by_name;  /* all its hosts, if the transport carries many */
    size_t members;      /* hosts that still use it */
    size_t unannounced;  /* hosts whose bootstrap has not announced itself */
    int64_t last_marker; /* when one last did */
    bool hung;           /* a probe on it may not end with its input */
};

struct pool {
    struct loop *loop;
    struct pool_settings settings;
    struct bootstrap bootstrap;
    struct transport_context contexts[METHOD_COUNT];
    struct pool_host *hosts; /* the front end is last */
    size_t count;
    struct connection **connections;
    size_t connection_count, max_connections;
    int64_t next_scan, next_ping;
};

static bool carries_many(enum method method)
{
    return transports[method]->read_label != NULL;
}

static enum method first_method(const struct pool *pool, const struct pool_host *host)
{
    return host->host ? retry_first_method(&pool->settings.transport, host->retries) : METHOD_LOCAL;
}

static void deliver(struct pool *pool, const struct pool_host *host, struct event event)
{
    event.node = (size_t)(host - pool->hosts);
    pool->settings.deliver(pool->settings.context, &event);
}

/* A probe that shares its stream would live on with the others, unless it is told to quit. */
static void send_quit(const struct connection *connection, const char *name)
{
    if (!carries_many(connection->method))
        return;
    AUTO_FREE char *request = connection->pool->settings.requests.quit(name);
    demux_send(connection->demux, request);
}

static void leave_connection(struct pool *pool, struct pool_host *host, enum host_state state)
{
    if (host->connection)
        host->connection->members--;
    host->connection = NULL;
    host->state = state;
    pool->next_scan = 0;
}

static void change_transport(struct pool *pool, struct pool_host *host,
                             const struct failed_attempt *attempt, enum method next)
{
    AUTO_FREE char *why =
        next == METHOD_OPENSSH ? failure_text_of_libssh(attempt) : failure_text(attempt);
    if (next == METHOD_LIBSSH) { /* SSH gets the whole time-out */
        free(host->srun_error);
        host->srun_error = alloc_printf("srun: %s", why);
        alloc_replace(&why, host->srun_error);
        host->started = 0;
    }
    AUTO_FREE char *note =
        alloc_printf("using %s: %s", next == METHOD_SRUN ? "a new step" : "ssh", why);
    pool->settings.explain(pool->settings.context, host->host->name, note);
    leave_connection(pool, host, HOST_WAITING);
    host->method = next;
    host->due = 0;
}

/* False if the attempt has no time left for that. */
static bool reconnect(struct pool *pool, struct pool_host *host)
{
    const int64_t due = loop_now(pool->loop) + retry_reconnect_pause(host->reconnects);
    if (due + MIN_RECONNECT_LEFT_MS > host->due)
        return false;
    leave_connection(pool, host, HOST_WAITING);
    host->reconnects++;
    host->due = due;
    return true;
}

static void release_followers(struct pool *pool, struct pool_host *leader)
{
    for (struct pool_host *host = pool->hosts;
         leader->has_followers && host < pool->hosts + pool->count; host++) {
        if (host->state == HOST_FOLLOWING && host->leader == leader) {
            host->state = HOST_WAITING;
            host->due = host->started = 0;
        }
    }
    leader->has_followers = false;
}

static void end_attempt(struct pool *pool, struct pool_host *host,
                        const struct failed_attempt *attempt)
{
    const int64_t pause = retry_pause(&host->retries, attempt, host->method);
    char *reason = failure_text(attempt);
    AUTO_CLEAR(buffer_clear) struct buffer text = { 0 };
    buffer_printf(&text, "%s%s", retry_is_exhausted(host->retries) ? "gave up: " : "", reason);
    if (host->srun_error)
        buffer_printf(&text, " (before that, %s)", host->srun_error);
    free(reason);
    alloc_replace(&host->srun_error, NULL);
    leave_connection(pool, host,
                     pool->settings.once || pause == RETRY_NEVER ? HOST_FINISHED : HOST_WAITING);
    host->due = loop_now(pool->loop) + pause;
    host->started = host->reconnects = 0;
    host->method = first_method(pool, host);
    release_followers(pool, host);
    deliver(pool, host,
            (struct event){ EVENT_DOWN, .text = text.data, .len = text.len,
                            .cause = attempt->failure->cause });
}

static void fail(struct pool *pool, struct pool_host *host, const struct failure *failure)
{
    struct connection *connection = host->connection;
    struct failed_attempt attempt = { failure, &pool->settings.transport, host->host,
                                      connection ? connection->demux : NULL, PROGRESS_NO_ANSWER };
    if (host->state == HOST_STARTING)
        attempt.progress = PROGRESS_BOOTSTRAP;
    else if (host->state == HOST_RUNNING)
        attempt.progress = PROGRESS_PROBE;
    if (connection && (failure->cause == CAUSE_TIMEOUT || failure->cause == CAUSE_UNUSABLE))
        connection->hung = true;
    if (connection && host->host && attempt.progress != PROGRESS_NO_ANSWER &&
        connection->demux->stream->cause == CAUSE_NONE)
        send_quit(connection, host->host->name);

    const enum method next = host->host ? retry_next_method(&attempt, host->method) : METHOD_AUTO;
    if (next != METHOD_AUTO)
        change_transport(pool, host, &attempt, next);
    else if (failure->cause != CAUSE_DROPPED || !reconnect(pool, host))
        end_attempt(pool, host, &attempt);
}

static long on_marker(void *context, const char *name)
{
    struct connection *connection = context;
    struct pool *pool = connection->pool;
    const struct pool_requests *requests = &pool->settings.requests;
    struct pool_host *host =
        carries_many(connection->method) ? map_get(&connection->by_name, name) : connection->first;
    if (!connection->demux->sent_payload)
        demux_send(connection->demux,
                   connection->first->host ? requests->initial : requests->front_end);
    if (host && host->host && host->connection != connection) /* the line came too late */
        send_quit(connection, host->host->name);
    if (!host || host->connection != connection || host->state != HOST_CONNECTING)
        return -1;
    host->state = HOST_STARTING;
    pool->contexts[connection->method].has_worked = true;
    alloc_replace(&host->srun_error, NULL);
    connection->unannounced--;
    connection->last_marker = loop_now(pool->loop);
    if (!carries_many(connection->method)) /* a finished login makes room for another */
        pool->next_scan = 0;
    return host - pool->hosts;
}

static void on_message(void *context, size_t node, char *text, size_t len)
{
    const struct connection *connection = context;
    struct pool *pool = connection->pool;
    struct pool_host *host = &pool->hosts[node];
    if (host->connection != connection)
        return;
    if (host->state == HOST_STARTING) {
        AUTO_FREE char *name = alloc_string(method_names[host->method]);
        host->state = HOST_RUNNING;
        deliver(pool, host, (struct event){ EVENT_OPEN, .text = name, .len = strlen(name) });
    }
    deliver(pool, host, (struct event){ EVENT_LINE, .text = text, .len = len });
}

static void on_too_long(void *context, size_t node)
{
    const struct connection *connection = context;
    if (connection->pool->hosts[node].connection == connection)
        pool_fail(connection->pool, node, "the node sent a message above the limit of 32 MiB");
}

static void add_connection(struct pool *pool, struct stream *stream, struct pool_host **members,
                           size_t count)
{
    const int64_t now = loop_now(pool->loop);
    const enum method method = members[0]->method;
    struct connection *connection = alloc_zeroed(1, sizeof *connection);
    *connection = (struct connection){
        .pool = pool, .method = method, .first = members[0], .members = count, .unannounced = count
    };
    connection->demux =
        demux_create(stream, count, transports[method]->read_label, &pool->bootstrap,
                     (struct demux_handlers){ on_marker, on_message, on_too_long, connection });
    *ARRAY_PUSH(pool->connections, pool->connection_count) = connection;
    for (size_t i = 0; i < count; i++) {
        struct pool_host *host = members[i];
        if (carries_many(method))
            map_set(&connection->by_name, host->host->name, host);
        host->connection = connection;
        host->state = HOST_CONNECTING;
        if (!host->started)
            host->started = now;
        host->due = host->started + pool->settings.transport.timeout_ms;
    }
}

/* The hosts have one method. */
static void start(struct pool *pool, struct pool_host **members, size_t count)
{
    const enum method method = members[0]->method;
    AUTO_FREE const struct host **hosts = alloc_zeroed(count, sizeof *hosts);
    for (size_t i = 0; i < count; i++)
        hosts[i] = members[i]->host;
    struct failure failure = { CAUSE_NONE };
    struct stream *stream =
        transports[method]->open(&pool->contexts[method], hosts, count, &failure);
    if (stream)
        add_connection(pool, stream, members, count);
    for (size_t i = 0; !stream && i < count; i++)
        fail(pool, members[i], &failure);
}

static bool is_due(const struct pool_host *host, int64_t now)
{
    return host->state == HOST_WAITING && host->due <= now;
}

/* A step cannot span the parts of a heterogeneous job. Returns whether any host was due. */
static bool start_together(struct pool *pool, enum method method, int64_t now)
{
    AUTO_FREE struct pool_host **members = NULL;
    size_t count = 0;
    for (struct pool_host *host = pool->hosts; host < pool->hosts + pool->count; host++)
        if (is_due(host, now) && host->method == method &&
            (!count || host->host->part == members[0]->host->part))
            *ARRAY_PUSH(members, count) = host;
    if (count)
        start(pool, members, count);
    return count > 0;
}

static void start_singly(struct pool *pool, int64_t now)
{
    size_t pending = 0, fresh = 0;
    EACH_ITEM (struct pool_host, host, pool->hosts, pool->count) {
        if (host->state > HOST_CONNECTING || !host->started || carries_many(host->method))
            continue;
        pending++;
        if (now - host->started < FRESH_MS)
            fresh++;
    }
    const size_t first = pool->settings.requests.front_end ? pool->count - 1 : 0;
    for (size_t n = 0; n < pool->count; n++) {
        struct pool_host *host = &pool->hosts[(first + n) % pool->count];
        const bool is_new = !host->started; /* otherwise its time is running already */
        if (!is_due(host, now) || (is_new && (fresh >= MAX_FRESH || pending >= MAX_PENDING)))
            continue;
        if (pool->connection_count >= pool->max_connections) {
            if (!pool->settings.once)
                fail(pool, host, &(struct failure){ .cause = CAUSE_FILE_LIMIT });
            continue;
        }
        while (is_due(host, now)) /* a transport may pass it on at once */
            start(pool, &host, 1);
        if (is_new) {
            fresh++;
            pending++;
        }
    }
}

/* srun passes no input on until every node has answered, so one hung node holds up the rest. */
static bool is_held_up(const struct connection *connection, int64_t now)
{
    return connection->demux->sent_payload && !connection->demux->got_message &&
           connection->unannounced &&
           now - connection->last_marker > connection->pool->settings.transport.timeout_ms / 3;
}

static void check_host(struct pool *pool, struct pool_host *host, int64_t now)
{
    const struct connection *connection = host->connection;
    const struct stream *stream = connection->demux->stream;
    const struct transport *transport = transports[connection->method];
    enum cause cause = stream->cause;
    if (cause == CAUSE_NONE && is_held_up(connection, now))
        cause = host->state == HOST_STARTING ? CAUSE_STEP_HELD_UP : CAUSE_STEP_NOT_STARTED;
    else if (cause == CAUSE_NONE && now >= host->due)
        cause = CAUSE_TIMEOUT;
    if (cause == CAUSE_NONE)
        return;
    struct failure failure = { cause, stream->reason };
    if (stream->cause != CAUSE_NONE && transport->diagnose)
        transport->diagnose(&pool->contexts[connection->method], connection->demux, &failure);
    fail(pool, host, &failure);
}

static void close_connection(struct pool *pool, size_t index)
{
    struct connection *connection = pool->connections[index];
    demux_destroy(connection->demux, connection->hung);
    map_clear(&connection->by_name, NULL);
    pool->connections[index] = pool->connections[--pool->connection_count];
    free(connection);
}

void pool_step(struct pool *pool)
{
    const int64_t now = loop_now(pool->loop);
    if (now < pool->next_scan)
        return;
    for (size_t i = 0; i < pool->count; i++)
        if (pool->hosts[i].connection)
            check_host(pool, &pool->hosts[i], now);
    for (size_t i = pool->connection_count; i-- > 0;)
        if (!pool->connections[i]->members)
            close_connection(pool, i);
    child_reap_released();
    for (enum method method = METHOD_LIBSSH; method < METHOD_COUNT; method++)
        while (carries_many(method) && start_together(pool, method, now))
            continue;
    start_singly(pool, now);
    pool->next_scan = now + SCAN_MS;
    if (now >= pool->next_ping) {
        pool_broadcast(pool, pool->settings.requests.ping);
        pool->next_ping = now + PING_MS;
    }
}

bool pool_has_given_up(const struct pool *pool)
{
    for (size_t i = 0; i < pool->settings.hosts->count; i++)
        if (pool->hosts[i].state != HOST_FINISHED)
            return false;
    return true;
}

void pool_send(struct pool *pool, size_t node, const char *request)
{
    if (pool->hosts[node].state == HOST_RUNNING)
        demux_send(pool->hosts[node].connection->demux, request);
}

void pool_broadcast(struct pool *pool, const char *request)
{
    for (size_t i = 0; i < pool->connection_count; i++)
        if (pool->connections[i]->demux->sent_payload && pool->connections[i]->members)
            demux_send(pool->connections[i]->demux, request);
}

void pool_alive(struct pool *pool, size_t node)
{
    struct pool_host *host = &pool->hosts[node];
    if (!host->connection)
        return;
    const int64_t now = loop_now(pool->loop), timeout = pool->settings.transport.timeout_ms;
    /* The pause between the first two samples may be an interval and a half. */
    const int64_t max_silence = pool->settings.interval_ms * INT64_C(3) / 2 + timeout;
    /* A node that keeps starting over must not hold up a one-shot command for ever. */
    if (!pool->settings.once || now - host->started < 2 * max_silence)
        host->due = now + max_silence;
    if (now - host->started > timeout)
        host->retries = (struct retry_count){ 0 };
}

void pool_finish(struct pool *pool, size_t node)
{
    if (pool->hosts[node].state != HOST_FINISHED)
        leave_connection(pool, &pool->hosts[node], HOST_FINISHED);
}

bool pool_follow(struct pool *pool, size_t node, size_t leader)
{
    struct pool_host *host = &pool->hosts[node];
    if (carries_many(host->method))
        return false;
    leave_connection(pool, host, HOST_FOLLOWING);
    host->leader = &pool->hosts[leader];
    pool->hosts[leader].has_followers = true;
    return true;
}

void pool_set_interval(struct pool *pool, int interval_ms, const char *initial)
{
    for (struct pool_host *host = pool->hosts; host < pool->hosts + pool->count; host++)
        if (host->connection && interval_ms > pool->settings.interval_ms)
            host->due += interval_ms * INT64_C(3) / 2;
    pool->settings.interval_ms = interval_ms;
    pool->settings.requests.initial = initial;
}

void pool_fail(struct pool *pool, size_t node, const char *reason)
{
    struct failure failure = { .cause = CAUSE_UNUSABLE };
    error_set(&failure.detail, "%s", reason);
    fail(pool, &pool->hosts[node], &failure);
}

void pool_end_batch_job(struct pool *pool)
{
    for (size_t i = 0; i < pool->settings.hosts->count; i++) {
        alloc_replace(&pool->hosts[i].srun_error, NULL);
        if (pool->hosts[i].state != HOST_FINISHED)
            fail(pool, &pool->hosts[i], &(struct failure){ .cause = CAUSE_JOB_ENDED });
    }
}

/* libssh takes a known_hosts file that it cannot open for an empty one, so keep well clear. */
static size_t max_connections(size_t hosts)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    /* Children inherit the limit, so it is raised only if it may get in the way. */
    if (limit.rlim_cur < 2 * (SPARE_FDS + hosts * FDS_PER_CONNECTION))
        limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_cur <= SPARE_FDS + FDS_PER_CONNECTION)
        return 1;
    return (limit.rlim_cur - SPARE_FDS) / FDS_PER_CONNECTION;
}

struct pool *pool_create(struct loop *loop, const struct pool_settings *settings)
{
    const struct hostlist *hosts = settings->hosts;
    struct pool *pool = alloc_zeroed(1, sizeof *pool);
    pool->loop = loop;
    pool->settings = *settings;
    pool->max_connections = max_connections(hosts->count + 1);
    pool->count = settings->requests.front_end ? hosts->count + 1 : hosts->count;
    pool->hosts = alloc_zeroed(pool->count, sizeof *pool->hosts);
    bootstrap_init(&pool->bootstrap, settings->probe);
    for (enum method method = METHOD_LIBSSH; method < METHOD_COUNT; method++)
        pool->contexts[method] = (struct transport_context){ .settings = &pool->settings.transport,
                                                             .loop = loop,
                                                             .bootstrap = &pool->bootstrap };
    for (size_t i = 0; i < pool->count; i++) {
        pool->hosts[i].host = i < hosts->count ? &hosts->hosts[i] : NULL;
        pool->hosts[i].method = first_method(pool, &pool->hosts[i]);
    }
    return pool;
}

bool pool_destroy(struct pool *pool)
{
    while (pool->connection_count)
        close_connection(pool, pool->connection_count - 1);
    for (size_t i = 0; i < pool->count; i++)
        free(pool->hosts[i].srun_error);
    bool threads_ended = true;
    for (enum method method = METHOD_LIBSSH; method < METHOD_COUNT; method++)
        if (transports[method]->stop && !transports[method]->stop(&pool->contexts[method]))
            threads_ended = false;
    bootstrap_clear(&pool->bootstrap);
    free(pool->connections);
    free(pool->hosts);
    free(pool);
    return threads_ended;
}
