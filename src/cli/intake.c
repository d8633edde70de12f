/* The path of an event into the recording and the model. */
#include "cli/intake.h"

#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>

#include "cli/topologies.h"
#include "util/alloc.h"
#include "util/clock.h"

enum { KEY_EVERY_INTERVALS = 120, MAX_USERS = 4096, MAX_HELD_BACK = 1 << 20 };

int64_t intake_now(const struct session *session)
{
    return clock_steady_ms() - session->began;
}

void intake_say(struct session *session, const char *about, const char *text)
{
    if (!session->mode.quiet)
        complain("%s: %s", about, text);
    else if (session->held_back.len < MAX_HELD_BACK)
        buffer_printf(&session->held_back, "%s: %s\n", about, text);
}

void intake_explanation(void *context, const char *host, const char *why)
{
    struct session *session = context;
    if (session->options->verbose)
        intake_say(session, host, why);
}

static void record(struct session *session, const struct event *event)
{
    struct error err;
    if (session->recorder && recorder_write(session->recorder, event, &err) < 0) {
        intake_say(session, "warning", err.text);
        session->recording_failed = true;
    }
}

static void emit(struct session *session, enum event_kind kind, size_t node, const char *text)
{
    struct event event = { kind, node, session->cluster->now, alloc_string(text), strlen(text) };
    intake_event(session, &event);
    free(event.text);
}

void intake_failure(void *context, size_t node, const char *reason)
{
    struct session *session = context;
    if (session->pool)
        pool_fail(session->pool, node, reason);
    else
        emit(session, EVENT_DOWN, node, reason);
}

void intake_restart_interval(struct session *session)
{
    memset(session->fresh, 0, session->cluster->count * sizeof *session->fresh);
    session->fresh_count = 0;
    session->interval_start = intake_now(session);
}

void intake_tick(struct session *session)
{
    intake_restart_interval(session);
    emit(session, EVENT_INTERVAL, 0, "");
    if (session->recorder && ++session->intervals_since_key >= KEY_EVERY_INTERVALS) {
        session->intervals_since_key = 0;
        emit(session, EVENT_KEY, 0, "");
        pool_broadcast(session->pool, "* state\n");
    }
}

/* A probe's second sample may come an interval and a half after its first. */
void intake_tick_if_due(struct session *session)
{
    const struct cluster *cluster = session->cluster;
    if (session->generation != cluster->generation)
        session->up_count = cluster_count_state(cluster, NODE_UP);
    session->generation = cluster->generation;
    const bool complete = session->fresh_count && session->fresh_count >= session->up_count &&
                          !topologies_busy(session->topologies) && session->up_count;
    if (complete ||
        intake_now(session) - session->interval_start > cluster->info->interval_ms * INT64_C(8) / 5)
        intake_tick(session);
}

/* Nodes have no directory service that a static probe could ask, so names are looked up here. */
static void name_user(struct session *session, int64_t uid)
{
    if (uid < 0 || cluster_user(session->cluster, uid) || session->cluster->user_count >= MAX_USERS)
        return;
    const struct passwd *user = getpwuid((uid_t)uid);
    emit(session, EVENT_USER, 0,
         user ? text_label("%" PRId64 " %s", uid, user->pw_name).text
              : text_label("%" PRId64 " %" PRId64, uid, uid).text);
}

static void note_sample(struct session *session, size_t node, const struct message_sample *sample)
{
    if (sample->ms || !session->cluster->nodes[node].is_sampling)
        pool_alive(session->pool, node);
    if (!sample->ms || session->mode.once || node >= session->cluster->count)
        return;
    if (session->fresh[node])
        intake_tick(session);
    session->fresh[node] = true;
    session->fresh_count++;
}

static void take_line(struct session *session, struct event *event)
{
    struct node *node = &session->cluster->nodes[event->node];
    struct message message;
    struct error err;
    int result = message_parse(&message, event->text, &err);
    if (result == 0 && session->pool && message.type == MESSAGE_SAMPLE)
        note_sample(session, event->node, &message.sample);
    if (result == 0 && session->pool && message.type == MESSAGE_PROCESS)
        name_user(session, message.process.uid);
    if (result == 0 && message.type == MESSAGE_FILES) {
        if (node->lacks_topo &&
            topologies_offer(session->topologies, event->node, &message.files, event->text))
            record(session, event);
    } else if (result == 0) {
        record(session, event);
        if (!session->paused || message.type != MESSAGE_SAMPLE)
            result = cluster_apply_message(session->cluster, node, &message, &err);
    }
    if (result == 0 && message.type == MESSAGE_HELLO && !message.hello.again && session->pool)
        intake_explanation(
            session, node->name,
            text_label("reached through %s, with the %s probe", node->transport, node->probe).text);
    message_clear(&message);
    if (result < 0)
        intake_failure(session, event->node, err.text);
}

void intake_event(void *context, struct event *event)
{
    struct session *session = context;
    if (session->pool)
        event->time = intake_now(session);
    session->cluster->now = event->time;
    if (event->kind == EVENT_LINE) {
        take_line(session, event);
        return;
    }
    text_clean(event->text);
    record(session, event);
    if (event->kind == EVENT_DOWN && !session->mode.once && session->pool)
        intake_explanation(session, session->cluster->nodes[event->node].name, event->text);
    if (event->kind == EVENT_INTERVAL && session->paused)
        return;
    cluster_apply_event(session->cluster, event);
    if (event->kind == EVENT_INTERVAL && session->mode.on_interval)
        session->mode.on_interval(session->mode.context);
}
