/* Events from a recording, with seeking. */
#ifndef RANKTOP_COLLECT_PLAYER_H
#define RANKTOP_COLLECT_PLAYER_H

#include "checkpoint/archive.h"
#include "collect/collector.h"
#include "recording/recording.h"

/* What the player needs of whoever draws conclusions from the model. */
struct player_handlers {
    void (*reset)(void *context); /* no node has data now: let go of the jobs */
    /* The model has been loaded from a checkpoint: load the rest of that. */
    void (*load)(void *context, struct archive *archive);
    void *context;
};

struct player;

/* Become the collector's source, which frees the result. It borrows the replay. */
struct player *player_start(struct collector *collector, struct replay *replay,
                            struct player_handlers handlers);
/* Start a seek to the end of so many intervals, but at least one and at most all. The model will be
 * as if it had been played through, with the history of at least `history` intervals. */
void player_seek(struct player *player, uint64_t intervals, uint64_t history);
/* Take one small step, or steps for about so long. False once it is there. The model can be shown
 * in between. */
bool player_advance(struct player *player);
bool player_work(struct player *player, int ms);
/* At the end: play what follows the last whole interval. No analysis or seek may come after. */
void player_play_tail(struct player *player);
uint64_t player_goal(const struct player *player);
double player_progress(const struct player *player); /* from 0 to 1 */
void player_stop(struct player *player);             /* make the next whole interval the goal */

#endif
