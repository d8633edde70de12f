/* Events from a recording. A seek goes on from where it is or, if that is further, loads the last
 * checkpoint that is early enough. Without one, it starts again. */
#include "collect/player.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "checkpoint/cluster_archive.h"
#include "collect/update.h"
#include "util/alloc.h"
#include "util/clock.h"

enum player_stage { PLAYING, STARTING_AGAIN, CLEARING_NODES, LOADING_TOPOLOGIES, LOADING_NODES };

struct player {
    struct event_source source; /* first, so that its address is ours */
    struct collector *collector;
    struct replay *replay;
    struct player_handlers handlers;
    enum player_stage stage;
    uint64_t from, played, goal;           /* intervals */
    bool is_within_interval;               /* some of the next one's events have been played */
    const struct replay_place *checkpoint; /* to start from, or NULL */
    bool ignores_checkpoints;              /* one failed to load, so none is used */
    size_t next;                           /* the place or node to load */
    struct archive archive;
};

static void fail(struct event_source *source, size_t node, const char *reason)
{
    struct collector *collector = ((struct player *)source)->collector;
    struct event event = { EVENT_DOWN,           node,           collector->cluster->now,
                           alloc_string(reason), strlen(reason), CAUSE_UNUSABLE };
    collector_tap(collector, &event, NULL);
    collector_apply_event(collector, &event);
    free(event.text);
}

static void take_line(struct player *player, struct event *event)
{
    struct collector *collector = player->collector;
    struct cluster *cluster = collector->cluster;
    struct message message;
    struct error err;
    cluster->now = event->time;
    int result = message_parse(&message, event->text, &err);
    if (result == 0 && message.type == MESSAGE_FILES) {
        topologies_offer(collector->topologies, event->node, &message.files, event->text);
    } else if (result == 0) {
        collector_tap(collector, event, &message);
        result = update_with_message(cluster, &cluster->nodes[event->node], &message, &err);
    }
    message_clear(&message);
    if (result < 0)
        fail(&player->source, event->node, err.text);
}

static void take_event(struct player *player, struct event *event)
{
    if (event->kind == EVENT_LINE) {
        take_line(player, event);
        return;
    }
    collector_tap(player->collector, event, NULL);
    collector_apply_event(player->collector, event);
}

static void play_event(struct player *player)
{
    struct event event;
    if (!replay_next(player->replay, &event)) {
        player->goal = player->played;
        player->is_within_interval = false;
        return;
    }
    player->is_within_interval = event.kind != EVENT_INTERVAL;
    player->played += event.kind == EVENT_INTERVAL;
    take_event(player, &event);
}

void player_play_tail(struct player *player)
{
    for (struct event event; replay_next_of_tail(player->replay, &event);)
        take_event(player, &event);
}

/* A million ranks take too long to free in one step. */
static void start_again(struct player *player)
{
    cluster_disconnect(player->collector->cluster);
    player->handlers.reset(player->handlers.context);
    player->next = 0;
    player->stage = CLEARING_NODES;
}

static void clear_node(struct player *player)
{
    struct cluster *cluster = player->collector->cluster;
    if (player->next < cluster->count) {
        node_clear(&cluster->nodes[player->next++]);
        return;
    }
    cluster_reset(cluster);
    player->handlers.reset(player->handlers.context);
    job_table_clear(&cluster->jobs);
    replay_rewind(player->replay);
    player->is_within_interval = false;
    player->from = player->played = player->checkpoint ? player->checkpoint->intervals : 0;
    player->next = 0;
    player->stage = player->checkpoint ? LOADING_TOPOLOGIES : PLAYING;
}

static void do_without_checkpoints(struct player *player)
{
    player->ignores_checkpoints = true;
    player->checkpoint = NULL;
    player->stage = STARTING_AGAIN;
}

static char *read_state(void *replay)
{
    return replay_read(replay, RECORDING_STATE);
}

static void begin_checkpoint(struct player *player)
{
    struct cluster *cluster = player->collector->cluster;
    const char *rules = replay_read(player->replay, RECORDING_CHECKPOINT);
    player->archive =
        (struct archive){ .get = read_state, .context = player->replay, .is_loading = true };
    if (archive_require(&player->archive,
                        rules && strtoull(rules, NULL, 16) == cluster_rules_hash(cluster)))
        cluster_archive_start(&player->archive, cluster);
    archive_require(&player->archive, cluster->intervals == player->played);
    player->next = 0;
    player->stage = LOADING_NODES;
}

static void load_topology(struct player *player)
{
    size_t count;
    struct event event;
    const struct replay_place *place = &replay_places(player->replay, &count)[player->next++];
    if (place == player->checkpoint) {
        replay_go_to(player->replay, place);
        begin_checkpoint(player);
    } else if (place->kind == MARK_TOPOLOGY) {
        replay_go_to(player->replay, place);
        if (replay_next(player->replay, &event) && event.kind == EVENT_LINE)
            take_line(player, &event);
    }
}

static void load_node(struct player *player)
{
    struct cluster *cluster = player->collector->cluster;
    if (player->archive.has_failed) {
        do_without_checkpoints(player);
    } else if (player->next < cluster_count_all(cluster)) {
        node_archive(&player->archive, cluster, &cluster->nodes[player->next++]);
    } else {
        cluster_archive_end(&player->archive, cluster);
        player->handlers.load(player->handlers.context, &player->archive);
        if (!player->archive.has_failed)
            player->stage = PLAYING;
    }
}

static bool has_work(const struct player *player)
{
    return player->stage != PLAYING || player->played < player->goal;
}

bool player_advance(struct player *player)
{
    struct collector *collector = player->collector;
    if (!has_work(player) || *collector->settings.interrupted)
        return false;
    if (topologies_busy(collector->topologies)) {
        loop_run(collector->loop, MAX_POLL_MS);
        topologies_step(collector->topologies, NULL);
    } else if (player->stage == STARTING_AGAIN) {
        start_again(player);
    } else if (player->stage == CLEARING_NODES) {
        clear_node(player);
    } else if (player->stage == LOADING_TOPOLOGIES) {
        load_topology(player);
    } else if (player->stage == LOADING_NODES) {
        load_node(player);
    } else {
        play_event(player);
    }
    return true;
}

bool player_work(struct player *player, int ms)
{
    const int64_t end = clock_steady_ms() + ms;
    while (player_advance(player))
        if (clock_steady_ms() >= end)
            return true;
    return false;
}

static bool is_starting_again(const struct player *player)
{
    return player->stage == STARTING_AGAIN || player->stage == CLEARING_NODES;
}

/* Or NULL. */
static const struct replay_place *last_checkpoint_by(const struct player *player,
                                                     uint64_t intervals)
{
    size_t count;
    const struct replay_place *places = replay_places(player->replay, &count);
    while (count &&
           (places[count - 1].kind != MARK_CHECKPOINT || places[count - 1].intervals > intervals))
        count--;
    return count && !player->ignores_checkpoints ? &places[count - 1] : NULL;
}

void player_seek(struct player *player, uint64_t intervals, uint64_t history)
{
    const uint64_t count = replay_interval_count(player->replay);
    const uint64_t goal = intervals > count ? count : MAX(intervals, 1);
    const struct replay_place *checkpoint =
        last_checkpoint_by(player, goal > history ? goal - history : 0);
    if (!has_work(player))
        player->from = player->played;
    player->goal = goal;
    /* The history starts at the checkpoint that was loaded. */
    const uint64_t start = checkpoint ? checkpoint->intervals : 0;
    if (is_starting_again(player)) {
        player->checkpoint = checkpoint;
    } else if (goal < player->played + player->is_within_interval || start > player->played ||
               (player->checkpoint && player->checkpoint->intervals > start)) {
        player->checkpoint = checkpoint;
        player->stage = STARTING_AGAIN;
    }
}

uint64_t player_goal(const struct player *player)
{
    return player->goal;
}

double player_progress(const struct player *player)
{
    if (player->stage != PLAYING || player->goal <= player->from)
        return 0;
    return (double)(player->played - player->from) / (double)(player->goal - player->from);
}

void player_stop(struct player *player)
{
    if (!is_starting_again(player) && player->played < player->goal)
        player->goal = player->played + 1;
}

static bool step(struct event_source *source)
{
    struct player *player = (struct player *)source;
    const uint64_t before = player->played;
    player->goal = before + 1;
    while (player_work(player, MAX_POLL_MS))
        continue;
    return player->played > before;
}

static bool destroy(struct event_source *source)
{
    free(source);
    return true;
}

struct player *player_start(struct collector *collector, struct replay *replay,
                            struct player_handlers handlers)
{
    struct player *player = alloc_zeroed(1, sizeof *player);
    *player =
        (struct player){ { step, fail, destroy }, collector, replay, handlers, .stage = PLAYING };
    collector->source = &player->source;
    return player;
}
