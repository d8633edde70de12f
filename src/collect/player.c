/* Events from a recording. */
#include "collect/player.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

struct player {
    struct event_source source; /* first, so that its address is ours */
    struct collector *collector;
    struct replay *replay;
};

static void fail(struct event_source *source, size_t node, const char *reason)
{
    struct collector *collector = ((struct player *)source)->collector;
    struct event event = { EVENT_DOWN,           node,           collector->cluster->now,
                           alloc_string(reason), strlen(reason), CAUSE_UNUSABLE };
    collector_apply_event(collector, &event);
    free(event.text);
}

static void take_line(struct player *player, struct event *event)
{
    struct cluster *cluster = player->collector->cluster;
    struct message message;
    struct error err;
    cluster->now = event->time;
    int result = message_parse(&message, event->text, &err);
    if (result == 0 && message.type == MESSAGE_FILES)
        collector_offer_files(player->collector, event, &message);
    else if (result == 0)
        result = cluster_apply_message(cluster, &cluster->nodes[event->node], &message, &err);
    message_clear(&message);
    if (result < 0)
        fail(&player->source, event->node, err.text);
}

/* Whether a later key makes up for the event. */
static bool is_transient(const struct event *event)
{
    return event->kind == EVENT_INTERVAL ||
           (event->kind == EVENT_LINE && message_is_transient(event->text));
}

/* Before `key`, samples and processes are passed over. False at the end of the recording. */
static bool play_interval(struct player *player, int64_t key)
{
    struct collector *collector = player->collector;
    struct event event;
    while (!*collector->settings.interrupted && replay_next(player->replay, &event)) {
        if (event.time < key && is_transient(&event))
            continue;
        if (event.kind == EVENT_LINE)
            take_line(player, &event);
        else
            collector_apply_event(collector, &event);
        while (topologies_busy(collector->topologies)) {
            loop_run(collector->loop, MAX_POLL_MS);
            topologies_step(collector->topologies, NULL);
        }
        if (event.kind == EVENT_INTERVAL)
            return true;
    }
    return false;
}

static void play_until(struct player *player, int64_t key, int64_t time)
{
    const struct cluster *cluster = player->collector->cluster;
    const uint64_t last = replay_position_at(player->replay, time);
    while ((!cluster->intervals || replay_position(player->replay) < last) &&
           play_interval(player, key))
        continue;
}

void player_seek(struct player *player, int64_t time)
{
    /* Start early enough to fill the history. */
    struct cluster *cluster = player->collector->cluster;
    const int64_t key = replay_key_before(player->replay, time - (int64_t)HISTORY_LENGTH *
                                                                     cluster->info->interval_ms);
    if (time < cluster->now || key > cluster->now) {
        replay_rewind(player->replay);
        cluster_reset(cluster);
        play_until(player, key, time);
    } else {
        play_until(player, 0, time);
    }
}

static bool step(struct event_source *source)
{
    return play_interval((struct player *)source, 0);
}

static void snapshot(struct event_source *source, int64_t at_ms)
{
    play_until((struct player *)source, 0, at_ms < 0 ? INT64_MAX : at_ms);
}

static bool destroy(struct event_source *source)
{
    free(source);
    return true;
}

struct player *player_start(struct collector *collector, struct replay *replay)
{
    struct player *player = alloc_zeroed(1, sizeof *player);
    *player = (struct player){ { step, snapshot, fail, destroy }, collector, replay };
    collector->source = &player->source;
    return player;
}
