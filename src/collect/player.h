/* Events from a recording, with seeking. */
#ifndef RANKTOP_COLLECT_PLAYER_H
#define RANKTOP_COLLECT_PLAYER_H

#include "collect/collector.h"
#include "recording/recording.h"

struct player;

/* Become the collector's source, which frees the result. It borrows the replay. */
struct player *player_start(struct collector *collector, struct replay *replay);
/* Go to the last interval that ends at or before a time, or to the first. */
void player_seek(struct player *player, int64_t time);

#endif
