/* Recordings: a header and then events, as gzip-compressed lines. See docs/recording.md. */
#ifndef RANKTOP_RECORDING_RECORDING_H
#define RANKTOP_RECORDING_RECORDING_H

#include <stdbool.h>

#include "hosts/hostlist.h"
#include "transport/event.h"

enum { RECORDING_FORMAT = 1 };

/* What is being watched. A recording starts with it. Its texts may be NULL. */
struct session_info {
    struct hostlist hosts;
    char *front_end; /* this machine's name, if it is probed as one more node */
    char *scheduler; /* if one named the hosts: its plugin's name */
    char *batch_job;
    char *process; /* the program that was named for want of ranks */
    char *label;   /* for the title row: "DEMO" */
    int64_t start; /* ms since 1970 */
    int interval_ms;
};

void session_info_clear(struct session_info *info);

struct recorder;

/* NULL, with the reason in err, if the file cannot be made, or exists and `force` is false. */
struct recorder *recorder_open(const char *path, bool force, const struct session_info *info,
                               struct error *err);
/* Everything up to a tick is in the file once the tick is written. After a failure the recorder
 * writes no more. */
int recorder_write(struct recorder *recorder, const struct event *event, struct error *err);
int recorder_close(struct recorder *recorder, struct error *err);

struct replay;

/* Takes over fd, which errors call `name`. Fills `subject`, which the caller clears. */
struct replay *replay_open(int fd, const char *name, struct session_info *info, struct error *err);
void replay_close(struct replay *replay); /* NULL is fine */
/* The next event, whose text lasts until the next call. False after the last tick. */
bool replay_next(struct replay *replay, struct event *event);
void replay_rewind(struct replay *replay);
int64_t replay_length(const struct replay *replay); /* the time of the last tick */
bool replay_is_cut(const struct replay *replay);    /* it was not closed properly */
/* The time of the last tick at or before `time`, or 0. It reads the file to find out. */
int64_t replay_interval_before(struct replay *replay, int64_t time);
/* The time of the last key at or before `time`, or 0. */
int64_t replay_key_before(const struct replay *replay, int64_t time);

#endif
