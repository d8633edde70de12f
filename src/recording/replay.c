/* Reads a recording. */
#include "recording/recording.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "recording/header.h"
#include "recording/upgrade.h"
#include "util/alloc.h"
#include "util/buffer.h"

enum { MAX_INTERVALS = 1 << 26, PROGRESS_EVERY = 4096 };

struct replay {
    int fd;
    char *name;
    gzFile file; /* from the start, or from a mark */
    struct upgrade upgrade;
    size_t nodes;
    struct buffer line;
    int64_t *ends;            /* of its whole intervals */
    uint64_t count, position; /* how many there are, and have been read */
    struct replay_place *places;
    size_t place_count;
    bool is_closed; /* the last line said so */
    bool is_cut, is_damaged;
};

/* False at the end, and for a line that lacks its newline or has a NUL. */
static bool read_line(struct replay *replay)
{
    enum { PIECE = 16384 };
    struct buffer *line = &replay->line;
    line->len = 0;
    while (line->len < MAX_EVENT_TEXT + PIECE &&
           gzgets(replay->file, buffer_reserve(line, PIECE), PIECE)) {
        const size_t got = strlen(line->data + line->len);
        line->len += got;
        if (line->len && line->data[line->len - 1] == '\n') {
            line->data[--line->len] = '\0';
            return true;
        }
        if (got < PIECE - 1)
            break;
    }
    return false;
}

static bool parse_line(struct replay *replay, struct event *event)
{
    if (!read_line(replay))
        return false;
    char *at;
    event->time = strtoll(replay->line.data, &at, 10);
    event->node = strtoul(at, &at, 10);
    if (at[0] != ' ' || !at[1] || at[2] != ' ' || event->node >= replay->nodes || event->time < 0 ||
        event->time > MAX_EVENT_TIME)
        return false;
    event->kind = (enum event_kind)at[1];
    event->text = at + 3;
    event->len = replay->line.len - (size_t)(event->text - replay->line.data);
    return true;
}

static bool read_event(struct replay *replay, struct event *event)
{
    event->cause = CAUSE_NONE;
    while (parse_line(replay, event)) {
        if ((int)event->kind == RECORDING_CAUSE) {
            event->cause = cause_named(event->text);
            continue;
        }
        replay->is_closed = (int)event->kind == RECORDING_END;
        if (replay->is_closed || (int)event->kind == RECORDING_CHECKPOINT ||
            (int)event->kind == RECORDING_STATE)
            continue;
        upgrade_event(&replay->upgrade, event);
        return true;
    }
    return false;
}

static void read_from(struct replay *replay, int64_t offset)
{
    gzclose(replay->file);
    lseek(replay->fd, offset, SEEK_SET);
    replay->file = alloc_check(gzdopen(fcntl(replay->fd, F_DUPFD_CLOEXEC, 0), "rb"));
    gzbuffer(replay->file, 65536);
}

void replay_rewind(struct replay *replay)
{
    read_from(replay, 0);
    read_line(replay);
    replay->position = 0;
}

void replay_go_to(struct replay *replay, const struct replay_place *place)
{
    read_from(replay, place->offset);
    replay->position = place->intervals;
}

static int read_header(struct replay *replay, struct session_info *info, struct error *err)
{
    struct stat status;
    if (fstat(replay->fd, &status) < 0 || !S_ISREG(status.st_mode))
        return error_set(err, "a recording must be a file, not a pipe, device or folder");
    read_from(replay, 0);
    const bool is_whole = read_line(replay);
    if (replay->line.len >= MAX_EVENT_TEXT)
        return error_set(err, "its first line is longer than the limit of 32 MiB");
    return header_read(is_whole ? replay->line.data : NULL, info, err);
}

struct replay *replay_open(int fd, const char *name, struct session_info *info, struct error *err)
{
    struct replay *replay = alloc_zeroed(1, sizeof *replay);
    *replay = (struct replay){ .fd = fd, .name = alloc_string(name) };
    const int format = read_header(replay, info, err);
    if (format < 0) {
        error_set(err, "%s: %s", name, err->text);
        replay_close(replay);
        return NULL;
    }
    replay->nodes = info->front_end ? info->hosts.count + 1 : info->hosts.count;
    replay->upgrade = upgrade_from(format, info);
    return replay;
}

void replay_close(struct replay *replay)
{
    if (!replay)
        return;
    gzclose(replay->file);
    close(replay->fd);
    buffer_clear(&replay->line);
    free(replay->name);
    free(replay->ends);
    free(replay->places);
    upgrade_clear(&replay->upgrade);
    free(replay);
}

static int fail_empty(const struct replay *replay, struct error *err)
{
    return error_set(err, "%s: the recording ends before its first whole interval", replay->name);
}

int replay_check_start(struct replay *replay, struct error *err)
{
    for (struct event event; read_event(replay, &event);)
        if (event.kind == EVENT_INTERVAL)
            return 0;
    return fail_empty(replay, err);
}

/* If the chain of marks is broken, there is no index. */
static void read_marks(struct replay *replay)
{
    struct mark mark;
    AUTO_FREE int64_t *offsets = NULL;
    size_t count = 0;
    bool is_whole = !replay->upgrade.lacks_index && mark_find_last(replay->fd, &mark);
    for (; is_whole; is_whole = mark_read(replay->fd, mark.previous, &mark)) {
        *ARRAY_PUSH(offsets, count) = mark.offset;
        if (!mark.previous)
            break;
    }
    while (is_whole && count && replay->count < MAX_INTERVALS &&
           mark_read(replay->fd, offsets[--count], &mark)) {
        for (size_t i = 0; i < mark.end_count; i++)
            *ARRAY_PUSH(replay->ends, replay->count) = mark.ends[i];
        *ARRAY_PUSH(replay->places, replay->place_count) =
            (struct replay_place){ mark.kind, mark.offset, replay->count };
    }
}

static int read_to_end(struct replay *replay, void (*progress)(void *context, double part),
                       void *context, struct error *err)
{
    struct stat status = { 0 };
    struct event event;
    size_t users = 0;
    fstat(replay->fd, &status);
    for (uint64_t events = 1; read_event(replay, &event); events++) {
        if (event.kind == EVENT_USER && ++users > MAX_USERS)
            return error_set(err, "%s: it names more than the limit of %d users", replay->name,
                             MAX_USERS);
        if (event.kind == EVENT_INTERVAL && replay->count >= MAX_INTERVALS)
            return error_set(err, "%s: it has more than the limit of %d intervals", replay->name,
                             MAX_INTERVALS);
        if (event.kind == EVENT_INTERVAL)
            *ARRAY_PUSH(replay->ends, replay->count) = event.time;
        if (events % PROGRESS_EVERY == 0)
            progress(context, (double)gzoffset(replay->file) / (double)status.st_size);
    }
    int code;
    gzerror(replay->file, &code);
    replay->is_cut = code != Z_OK || replay->line.len > 0 ||
                     (!replay->upgrade.lacks_index && !replay->is_closed);
    return replay->count ? 0 : fail_empty(replay, err);
}

int replay_index(struct replay *replay, void (*progress)(void *context, double part), void *context,
                 struct error *err)
{
    read_marks(replay);
    if (replay->place_count)
        replay_go_to(replay, &replay->places[replay->place_count - 1]);
    else
        replay_rewind(replay);
    if (read_to_end(replay, progress, context, err) < 0)
        return -1;
    while (replay->place_count &&
           replay->places[replay->place_count - 1].intervals >= replay->count)
        replay->place_count--;
    replay_rewind(replay);
    return 0;
}

bool replay_next(struct replay *replay, struct event *event)
{
    if (replay->position >= replay->count)
        return false;
    if (!read_event(replay, event)) {
        replay->is_damaged = true;
        replay->position = replay->count;
        return false;
    }
    replay->position += event->kind == EVENT_INTERVAL;
    return true;
}

bool replay_next_of_tail(struct replay *replay, struct event *event)
{
    return !replay->is_cut && !replay->is_damaged && replay->position == replay->count &&
           read_event(replay, event) && event->kind != EVENT_INTERVAL;
}

char *replay_read(struct replay *replay, int kind)
{
    struct event event;
    return parse_line(replay, &event) && (int)event.kind == kind ? event.text : NULL;
}

const struct replay_place *replay_places(const struct replay *replay, size_t *count)
{
    *count = replay->place_count;
    return replay->places;
}

uint64_t replay_interval_count(const struct replay *replay)
{
    return replay->count;
}

uint64_t replay_intervals_by(const struct replay *replay, int64_t time)
{
    uint64_t low = 0;
    for (uint64_t high = replay->count; low < high;) {
        const uint64_t middle = low + (high - low) / 2;
        if (replay->ends[middle] <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int64_t replay_length(const struct replay *replay)
{
    return replay->ends[replay->count - 1];
}

bool replay_is_cut(const struct replay *replay)
{
    return replay->is_cut;
}

bool replay_is_damaged(const struct replay *replay)
{
    return replay->is_damaged;
}
