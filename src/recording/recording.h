/* Recordings: a header and then events, as gzip-compressed lines. See docs/recording.md. */
#ifndef RANKTOP_RECORDING_RECORDING_H
#define RANKTOP_RECORDING_RECORDING_H

#include <stdbool.h>

#include "hosts/session_info.h"
#include "transport/event.h"

enum { RECORDING_FORMAT = 1 };
/* The kind of line that gives the cause of the EVENT_DOWN behind it. It is no event itself. */
enum { RECORDING_CAUSE = 'c' };

struct recorder;

/* NULL, with the reason in err, if the file cannot be made, or exists and `force` is false. */
struct recorder *recorder_open(const char *path, bool force, const struct session_info *info,
                               struct error *err);
/* An interval is in the file once its EVENT_INTERVAL is written. After a failure the recorder
 * writes no more. */
int recorder_write(struct recorder *recorder, const struct event *event, struct error *err);
/* A file that was there is kept as it is, and the new recording in memory, until this is called. */
int recorder_replace_earlier(struct recorder *recorder, struct error *err);
bool recorder_has_kept_earlier(const struct recorder *recorder);
int recorder_close(struct recorder *recorder, struct error *err);

struct replay;

/* Takes over fd, which errors call `name`. Fills `info`, which the caller clears. */
struct replay *replay_open(int fd, const char *name, struct session_info *info, struct error *err);
void replay_close(struct replay *replay); /* NULL is fine */
/* The next event, whose text lasts until the next call. False after the last whole interval. */
bool replay_next(struct replay *replay, struct event *event);
void replay_rewind(struct replay *replay);
int64_t replay_length(const struct replay *replay); /* when its last interval ends */
bool replay_is_cut(const struct replay *replay);    /* it was not closed properly */
/* A position counts events. Times cannot stand in for it: several intervals may end at one. */
uint64_t replay_position(const struct replay *replay);
/* The position after the last interval that ends at or before `time`, or 0. It reads the file. */
uint64_t replay_position_at(struct replay *replay, int64_t time);
/* The time of the last key at or before `time`, or 0. */
int64_t replay_key_before(const struct replay *replay, int64_t time);

#endif
