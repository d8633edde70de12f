/* Starts and ends the pool's attempts to reach a host. */
#include <stdlib.h>
#include <string.h>

#include "transport/pool_state.h"
#include "transport/srun/srun.h"
#include "transport/ssh/openssh.h"
#include "transport/stream_child.h"
#include "util/alloc.h"
#include "util/clock.h"

/* Attempts that have taken over a second are probably hung, and make room for others. */
enum { MAX_FRESH = 32, MAX_PENDING = 128, FRESH_MS = 1000 };
enum { FEW_RETRIES = 5, FIRST_PAUSE_MS = 1000, MAX_PAUSE_MS = 30000, STEP_EVERY = 10 };
enum { REDIAL_MS = 100, MAX_REDIAL_DOUBLINGS = 3, MIN_LEFT_MS = 500 };

enum method attempt_first_method(const struct pool *pool, const struct target *target)
{
    const struct pool_settings *settings = &pool->settings;
    if (!target->host)
        return METHOD_LOCAL;
    /* A job may have only so many steps, and a dead node must not use them up. */
    const bool worth_a_step = target->failures <= FEW_RETRIES || target->failures % STEP_EVERY == 0;
    return settings->method == METHOD_AUTO && settings->slurm_job && worth_a_step
               ? METHOD_SRUN
               : settings->method;
}

void attempt_detach(struct pool *pool, struct target *target, enum phase phase)
{
    if (target->demux)
        target->demux->members--;
    target->demux = NULL;
    target->phase = phase;
    pool->next_scan = 0;
}

void attempt_fail(struct pool *pool, struct target *target, enum retry retry, const char *reason)
{
    const int failures = ++target->failures;
    const bool exhausted = retry == RETRY_FEW && ++target->refusals > FEW_RETRIES;
    const bool again = !pool->settings.once && retry != RETRY_NEVER && !exhausted;
    struct buffer words = { 0 };
    buffer_printf(&words, "%s%s", exhausted ? "gave up: " : "", reason);
    if (target->earlier)
        buffer_printf(&words, " (before that, %s)", target->earlier);
    char *text = buffer_take(&words);
    alloc_replace(&target->earlier, NULL);
    attempt_detach(pool, target, again ? PHASE_WAITING : PHASE_OVER);
    target->due = clock_steady_ms() +
                  (failures > FEW_RETRIES ? MAX_PAUSE_MS : FIRST_PAUSE_MS << (failures - 1));
    target->started = target->redials = 0;
    target->method = attempt_first_method(pool, target);
    struct event event = { EVENT_DOWN, (size_t)(target - pool->targets), 0, text, strlen(text) };
    pool->settings.deliver(pool->settings.context, &event);
    free(text);
}

void attempt_hand_over(struct pool *pool, struct target *target, enum method method,
                       const char *why)
{
    char *note = alloc_printf("using %s: %s", method == METHOD_SRUN ? "a new step" : "ssh", why);
    pool->settings.explain(pool->settings.context, target->host->name, note);
    free(note);
    attempt_detach(pool, target, PHASE_WAITING);
    target->method = method;
    target->due = 0;
}

/* The pauses differ, so that those who were dropped together do not come back together. */
bool attempt_redial(struct pool *pool, struct target *target, int64_t now)
{
    const int doublings =
        target->redials < MAX_REDIAL_DOUBLINGS ? target->redials : MAX_REDIAL_DOUBLINGS;
    const int64_t pause = REDIAL_MS << doublings, due = now + pause / 2 + random() % pause;
    if (due + MIN_LEFT_MS > target->due)
        return false;
    attempt_detach(pool, target, PHASE_WAITING);
    target->redials++;
    target->due = due;
    return true;
}

static void attach(struct pool *pool, struct target *target, struct demux *demux, int64_t now)
{
    target->demux = demux;
    target->phase = PHASE_CONNECTING;
    if (!target->started)
        target->started = now;
    target->due = target->started + pool->settings.timeout_ms;
    demux->members++;
}

static struct demux *add_link(struct pool *pool, struct stream *stream, size_t tasks)
{
    return *ARRAY_PUSH(pool->links, pool->link_count) =
               demux_create(stream, tasks, &pool->bootstrap, &pool->handlers);
}

/* Decide between libssh and the ssh program. False if neither may be used. */
static bool choose_route(struct pool *pool, struct target *target, struct ssh_target *route)
{
    if (!pool->ssh_targets)
        pool->ssh_targets = ssh_targets_read(pool->settings.ssh_config);
    *route = ssh_targets_find(pool->ssh_targets, target->host->name);
    target->lenient = route->lenient;
    if (target->method == METHOD_LIBSSH && route->need == SSH_CLIENT_OPENSSH_ONLY) {
        struct error err;
        error_set(&err, "libssh cannot honour this: %s; use --transport auto", route->why.text);
        attempt_fail(pool, target, RETRY_NEVER, err.text);
        return false;
    }
    if (target->method == METHOD_AUTO && route->need != SSH_CLIENT_LIBSSH)
        attempt_hand_over(pool, target, METHOD_OPENSSH, route->why.text);
    else
        target->method = METHOD_LIBSSH;
    return true;
}

static void start_one(struct pool *pool, struct target *target, int64_t now)
{
    const struct pool_settings *settings = &pool->settings;
    struct ssh_target route;
    if ((target->method == METHOD_AUTO || target->method == METHOD_LIBSSH) &&
        !choose_route(pool, target, &route))
        return;
    struct error err;
    struct stream *stream;
    if (target->method == METHOD_LIBSSH) {
        stream = stream_libssh_open(pool->connector, &route, target->host->user,
                                    pool->bootstrap.command, &err);
    } else if (target->method == METHOD_OPENSSH) {
        struct openssh_call call;
        openssh_prepare(&call, target->host,
                        &(struct openssh_settings){ settings->ssh_config, settings->timeout_ms,
                                                    settings->accept_new_keys, false },
                        pool->bootstrap.command);
        stream = stream_child_open(pool->loop, call.argv, NULL, &err);
    } else {
        const char *const argv[] = { "/bin/sh", "-c", pool->bootstrap.script, NULL };
        stream = stream_child_open(pool->loop, argv, NULL, &err);
    }
    if (stream)
        attach(pool, target, add_link(pool, stream, 0), now);
    else
        attempt_fail(pool, target, RETRY_FEW, err.text);
}

static bool is_due(const struct target *target, int64_t now)
{
    return target->phase == PHASE_WAITING && target->due <= now;
}

static void start_step(struct pool *pool, int64_t now)
{
    const char **names = NULL;
    size_t count = 0;
    for (size_t i = 0; i < pool->count; i++)
        if (is_due(&pool->targets[i], now) && pool->targets[i].method == METHOD_SRUN)
            *ARRAY_PUSH(names, count) = pool->targets[i].host->name;
    if (!count)
        return;
    struct error err;
    struct stream *stream =
        srun_open(pool->loop, pool->settings.slurm_job, names, count, pool->bootstrap.script, &err);
    struct demux *demux = stream ? add_link(pool, stream, count) : NULL;
    for (size_t i = 0; i < pool->count; i++) {
        struct target *target = &pool->targets[i];
        if (!is_due(target, now) || target->method != METHOD_SRUN)
            continue;
        if (demux)
            attach(pool, target, demux, now);
        else if (pool->settings.method == METHOD_AUTO)
            attempt_hand_over(pool, target, METHOD_AUTO, err.text);
        else
            attempt_fail(pool, target, RETRY_NEVER, err.text);
    }
    free(names);
}

void attempt_start_due(struct pool *pool, int64_t now)
{
    start_step(pool, now);
    size_t pending = 0, fresh = 0;
    for (size_t i = 0; i < pool->count; i++) {
        const struct target *target = &pool->targets[i];
        if (target->phase <= PHASE_CONNECTING && target->started && target->method != METHOD_SRUN) {
            pending++;
            fresh += now - target->started < FRESH_MS;
        }
    }
    /* The front end is last in the list, and first in line. */
    for (size_t n = 0; n < pool->count; n++) {
        const size_t i =
            pool->settings.front_end_requests ? (n + pool->count - 1) % pool->count : n;
        struct target *target = &pool->targets[i];
        const bool is_new = !target->started; /* otherwise its time is running already */
        if (!is_due(target, now) || (is_new && (fresh >= MAX_FRESH || pending >= MAX_PENDING)))
            continue;
        if (pool->link_count < pool->link_limit) {
            start_one(pool, target, now);
            fresh += is_new, pending += is_new;
        } else if (!pool->settings.once) {
            attempt_fail(pool, target, RETRY_ALWAYS,
                         "too many nodes for the limit on open files: raise 'ulimit -n'");
        }
    }
}
