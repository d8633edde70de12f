/* Recordings: a header and then events, as gzip-compressed lines. See docs/recording.md. */
#ifndef RANKTOP_RECORDING_RECORDING_H
#define RANKTOP_RECORDING_RECORDING_H

#include <stdbool.h>

#include "hosts/session_info.h"
#include "protocol/event.h"
#include "recording/mark.h"

enum { RECORDING_FORMAT = 3 };
/* Kinds of lines that are no events. */
enum {
    RECORDING_CAUSE = 'c', /* of the EVENT_DOWN behind it */
    RECORDING_CHECKPOINT =
        'k', /* the line starts a checkpoint, with the hash of the rules that made it */
    RECORDING_STATE = 's', /* a line of the checkpoint */
    RECORDING_END = 'e',   /* the recording was closed */
};

struct recorder;

/* NULL, with the reason in err, if the file cannot be made, or exists and `force` is false. */
struct recorder *recorder_open(const char *path, bool force, const struct session_info *info,
                               struct error *err);
/* An interval is in the file once its EVENT_INTERVAL is written. After a failure the recorder
 * writes no more. */
int recorder_write(struct recorder *recorder, const struct event *event, struct error *err);
/* Enter what comes next in the index. A checkpoint must come after every CHECKPOINT_EVERY
 * intervals. */
int recorder_mark(struct recorder *recorder, enum mark_kind kind, struct error *err);
/* The recording is worth keeping. Until this is called, a file that was there stays as it is, and
 * one that was not is removed at the end. */
int recorder_keep(struct recorder *recorder, struct error *err);
const char *recorder_why_not_kept(const struct recorder *recorder); /* for the user; or NULL */
void recorder_cut(struct recorder *recorder); /* have it read as cut off, though it is closed */
int recorder_close(struct recorder *recorder, struct error *err);

struct replay;

/* Takes over fd, which errors call `name`. Reads only the header, into `info`, which the caller
 * clears. The rest needs replay_index(). */
struct replay *replay_open(int fd, const char *name, struct session_info *info, struct error *err);
void replay_close(struct replay *replay); /* NULL is fine */
int replay_check_start(struct replay *replay,
                       struct error *err); /* the recording has a whole interval */
/* Find its intervals. A file without an index is read to its end, which may take long, so
 * `progress` is told how far that is, from 0 to 1. */
int replay_index(struct replay *replay, void (*progress)(void *context, double part), void *context,
                 struct error *err);

/* Places count intervals. Times cannot stand in for that: several intervals may end at one. */
uint64_t replay_interval_count(const struct replay *replay);
/* How many end at or before that time. */
uint64_t replay_intervals_by(const struct replay *replay, int64_t time);
int64_t replay_length(const struct replay *replay);  /* when its last interval ends */
bool replay_is_cut(const struct replay *replay);     /* the recording was not closed properly */
bool replay_is_damaged(const struct replay *replay); /* an event that should be there was not */

/* The next event, whose text lasts until the next call. False after the last whole interval. */
bool replay_next(struct replay *replay, struct event *event);
/* The same for the events after that, if the recording was closed properly. */
bool replay_next_of_tail(struct replay *replay, struct event *event);
void replay_rewind(struct replay *replay);

/* A mark, and how many intervals are before it. */
struct replay_place {
    enum mark_kind kind;
    int64_t offset;
    uint64_t intervals;
};

/* In the order of the file. A whole interval follows each. */
const struct replay_place *replay_places(const struct replay *replay, size_t *count);
void replay_go_to(struct replay *replay, const struct replay_place *place);
/* The text of the next line, if it is of that kind; else NULL. It lasts until the next call. */
char *replay_read(struct replay *replay, int kind);

#endif
