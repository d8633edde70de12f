/* Keeps a probe running on every host, and passes on what the probes say. */
#include "transport/pool.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "transport/pool_state.h"
#include "util/alloc.h"
#include "util/child.h"
#include "util/clock.h"

enum { SCAN_MS = 50, STOPPED_MS = 1000, PING_MS = 8000, SPARE_FDS = 24, FDS_PER_LINK = 3 };

const char *const method_names[] = { "auto", "libssh", "openssh", "srun", "local" };

static int by_name(const void *a, const void *b, void *context)
{
    const struct host *hosts = ((const struct pool *)context)->settings.hosts->hosts;
    return strcmp(hosts[*(const size_t *)a].name, hosts[*(const size_t *)b].name);
}

struct name_key {
    const struct host *hosts;
    const char *name;
};

static int with_name(const void *key, const void *index)
{
    const struct name_key *wanted = key;
    return strcmp(wanted->name, wanted->hosts[*(const size_t *)index].name);
}

static struct target *find_member(struct pool *pool, const struct demux *demux, const char *name)
{
    const struct hostlist *hosts = pool->settings.hosts;
    if (demux->labelled) {
        const size_t *index = bsearch(&(struct name_key){ hosts->hosts, name }, pool->by_name,
                                      hosts->count, sizeof *index, with_name);
        return index && pool->targets[*index].demux == demux ? &pool->targets[*index] : NULL;
    }
    for (size_t i = 0; i < pool->count; i++)
        if (pool->targets[i].demux == demux)
            return &pool->targets[i];
    return NULL;
}

static long on_ready(void *context, struct demux *demux, const char *name)
{
    struct pool *pool = context;
    struct target *target = find_member(pool, demux, name);
    const char *initial_requests = target && !target->host ? pool->settings.front_end_requests
                                                           : pool->settings.initial_requests;
    if (!demux->sent_payload)
        demux_send(demux, initial_requests, strlen(initial_requests));
    if (!target || target->phase != PHASE_CONNECTING)
        return -1;
    target->phase = PHASE_READY;
    alloc_replace(&target->earlier, NULL);
    if (demux->labelled)
        pool->last_ready = clock_steady_ms();
    else
        pool->next_scan = 0;
    return target - pool->targets;
}

static void on_line(void *context, struct demux *demux, size_t node, char *text, size_t len)
{
    struct pool *pool = context;
    struct target *target = &pool->targets[node];
    if (target->demux != demux)
        return;
    if (target->phase == PHASE_READY) {
        char *name = alloc_string(method_names[target->method]);
        target->phase = PHASE_HEARD;
        pool->step_worked |= demux->labelled;
        pool->settings.deliver(pool->settings.context,
                               &(struct event){ EVENT_OPEN, node, 0, name, strlen(name) });
        free(name);
    }
    pool->settings.deliver(pool->settings.context,
                           &(struct event){ EVENT_LINE, node, 0, text, len });
}

static void on_lost(void *context, struct demux *demux, size_t node, const char *reason)
{
    struct pool *pool = context;
    if (pool->targets[node].demux == demux)
        pool_fail(pool, node, reason);
}

static void sweep_links(struct pool *pool)
{
    for (size_t i = pool->link_count; i-- > 0;) {
        if (!pool->links[i]->members) {
            demux_destroy(pool->links[i]);
            pool->links[i] = pool->links[--pool->link_count];
        }
    }
}

/* We were stopped or blocked for a while: the silence was ours. */
static void extend_deadlines(struct pool *pool, int64_t pause)
{
    for (size_t i = 0; i < pool->count; i++) {
        struct target *target = &pool->targets[i];
        target->started += target->started ? pause : 0;
        target->due += target->demux ? pause : 0;
    }
    pool->last_ready += pause;
}

void pool_step(struct pool *pool)
{
    const int64_t now = clock_steady_ms();
    if (now < pool->next_scan)
        return;
    if (now - pool->last_scan > STOPPED_MS)
        extend_deadlines(pool, now - pool->last_scan);
    pool->last_scan = now;
    setback_check(pool, now);
    sweep_links(pool);
    child_reap_released();
    attempt_start_due(pool, now);
    pool->next_scan = now + SCAN_MS;
    if (now >= pool->next_ping) {
        pool_broadcast(pool, "* ping\n");
        pool->next_ping = now + PING_MS;
    }
}

bool pool_has_given_up(const struct pool *pool)
{
    for (size_t i = 0; i < pool->settings.hosts->count; i++)
        if (pool->targets[i].phase != PHASE_OVER)
            return false;
    return true;
}

void pool_send(struct pool *pool, size_t node, const char *request)
{
    if (pool->targets[node].phase == PHASE_HEARD)
        demux_send(pool->targets[node].demux, request, strlen(request));
}

void pool_broadcast(struct pool *pool, const char *request)
{
    for (size_t i = 0; i < pool->link_count; i++)
        if (pool->links[i]->sent_payload && pool->links[i]->members)
            demux_send(pool->links[i], request, strlen(request));
}

void pool_alive(struct pool *pool, size_t node)
{
    struct target *target = &pool->targets[node];
    const int64_t now = clock_steady_ms();
    if (!target->demux)
        return;
    /* The pause between the first two samples may be an interval and a half. */
    const int64_t patience =
        pool->settings.interval_ms * INT64_C(3) / 2 + pool->settings.timeout_ms;
    /* A node that keeps starting over must not hold up a one-shot command for ever. */
    if (!pool->settings.once || now - target->started < 2 * patience)
        target->due = now + patience;
    if (now - target->started > pool->settings.timeout_ms)
        target->failures = target->refusals = 0;
}

void pool_finish(struct pool *pool, size_t node)
{
    if (pool->targets[node].phase != PHASE_OVER)
        attempt_detach(pool, &pool->targets[node], PHASE_OVER);
}

void pool_fail(struct pool *pool, size_t node, const char *reason)
{
    struct target *target = &pool->targets[node];
    if (target->demux)
        target->demux->hung = true;
    attempt_fail(pool, target, RETRY_FEW, reason);
}

/* libssh takes a known_hosts file that it cannot open for an empty one, so keep well clear. */
static size_t most_links(size_t targets)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    /* Children inherit the limit, so it is raised only if it may get in the way. */
    if (limit.rlim_cur < 2 * (SPARE_FDS + targets * FDS_PER_LINK))
        limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur > SPARE_FDS + FDS_PER_LINK ? (limit.rlim_cur - SPARE_FDS) / FDS_PER_LINK
                                                     : 1;
}

struct pool *pool_create(struct loop *loop, const struct pool_settings *settings)
{
    const struct hostlist *hosts = settings->hosts;
    struct pool *pool = alloc_zeroed(1, sizeof *pool);
    pool->loop = loop;
    pool->settings = *settings;
    pool->handlers = (struct demux_handlers){ on_ready, on_line, on_lost, pool };
    pool->connector = connector_create(loop, settings->timeout_ms);
    pool->link_limit = most_links(hosts->count + 1);
    pool->last_scan = clock_steady_ms();
    pool->count = hosts->count + (settings->front_end_requests != NULL);
    pool->targets = alloc_zeroed(pool->count, sizeof *pool->targets);
    pool->by_name = alloc_zeroed(pool->count, sizeof *pool->by_name);
    bootstrap_init(&pool->bootstrap, settings->probe);
    for (size_t i = 0; i < pool->count; i++) {
        pool->by_name[i] = i;
        pool->targets[i].host = i < hosts->count ? &hosts->hosts[i] : NULL;
        pool->targets[i].method = attempt_first_method(pool, &pool->targets[i]);
    }
    qsort_r(pool->by_name, hosts->count, sizeof *pool->by_name, by_name, pool);
    return pool;
}

bool pool_destroy(struct pool *pool)
{
    for (size_t i = 0; i < pool->link_count; i++)
        demux_destroy(pool->links[i]);
    for (size_t i = 0; i < pool->count; i++)
        free(pool->targets[i].earlier);
    const bool quiet = connector_destroy(pool->connector);
    ssh_targets_destroy(pool->ssh_targets);
    bootstrap_clear(&pool->bootstrap);
    free(pool->links);
    free(pool->by_name);
    free(pool->targets);
    free(pool);
    return quiet;
}
