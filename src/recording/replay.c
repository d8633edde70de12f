/* Reads a recording. It is read once on opening, to find its last whole interval. */
#include "recording/recording.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "util/alloc.h"
#include "util/buffer.h"
#include "util/json_load.h"
#include "util/text.h"

/* A longer recording keeps every second key, then every fourth, and so on. */
enum { MAX_KEYS = 4096 };

#define MAX_TIME (INT64_C(1) << 46)

struct replay {
    gzFile file;
    size_t nodes;
    struct buffer line;
    int64_t length;
    uint64_t events, position; /* up to the end of the last interval; read so far */
    bool cut;
    char *job_ended_text; /* see cause_of_old_event(); NULL without a batch job */
    int64_t keys[MAX_KEYS];
    size_t key_count;
};

/* False at the end, and for a last line that lacks its newline. */
static bool read_line(struct replay *replay)
{
    struct buffer *line = &replay->line;
    char piece[16384];
    line->len = 0;
    while (line->len < MAX_EVENT_TEXT + sizeof piece && gzgets(replay->file, piece, sizeof piece)) {
        buffer_add(line, piece, strlen(piece));
        if (line->len && line->data[line->len - 1] == '\n') {
            line->data[--line->len] = '\0';
            return true;
        }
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
        event->time > MAX_TIME)
        return false;
    event->kind = (enum event_kind)at[1];
    event->text = at + 3;
    event->len = replay->line.len - (size_t)(event->text - replay->line.data);
    return true;
}

/* Release 0cf156e wrote no causes. The end of the batch job is the only one that changes the
 * model, and had exactly this text, which no node's own words can make up. */
static enum cause cause_of_old_event(const struct replay *replay, const struct event *event)
{
    if (replay->job_ended_text && strcmp(event->text, replay->job_ended_text) == 0)
        return CAUSE_JOB_ENDED;
    return CAUSE_UNKNOWN;
}

static bool read_event(struct replay *replay, struct event *event)
{
    event->cause = CAUSE_NONE;
    while (parse_line(replay, event)) {
        if ((int)event->kind == RECORDING_CAUSE) {
            event->cause = cause_named(event->text);
            continue;
        }
        if (event->kind == EVENT_DOWN && event->cause == CAUSE_NONE)
            event->cause = cause_of_old_event(replay, event);
        return true;
    }
    return false;
}

static char *text_of(const json_t *header, const char *key)
{
    char *text = alloc_string(json_string_value(json_object_get(header, key)));
    return text ? text_clean(text) : NULL;
}

/* 0 if it is missing or makes no sense. */
static int64_t number_of(const json_t *object, const char *key, int64_t most)
{
    const json_int_t number = json_integer_value(json_object_get(object, key));
    return number > 0 && number <= most ? number : 0;
}

static void read_job(const json_t *header, struct session_info *info)
{
    const json_t *command = json_object_get(header, "command");
    info->details =
        (struct batch_details){ text_of(header, "job_name"), text_of(header, "job_user"),
                                json_object_get(header, "job_elapsed") != NULL,
                                (long)number_of(header, "job_elapsed", INT32_MAX),
                                (long)number_of(header, "job_limit", INT32_MAX) };
    info->batch_job_gpus = (int)number_of(header, "job_gpus", INT16_MAX);
    info->command =
        (struct command_info){ text_of(command, "node"), (int)number_of(command, "pid", INT32_MAX),
                               number_of(command, "start", MAX_TIME) };
}

static int read_header(json_t *header, struct session_info *info, struct error *err)
{
    json_int_t format, start, interval;
    json_t *nodes, *node;
    size_t i;
    if (json_unpack(header, "{s:I}", "ranktop_recording", &format) < 0)
        return error_set(err, "not a ranktop recording, or cut off within its header");
    if (format > RECORDING_FORMAT)
        return error_set(err,
                         "recorded in format %lld, and this ranktop reads up to %d: upgrade it",
                         (long long)format, RECORDING_FORMAT);
    if (json_unpack(header, "{s:I, s:I, s:o}", "start", &start, "interval", &interval, "nodes",
                    &nodes) < 0 ||
        interval < 1 || interval > INT32_MAX / 4 || start < 0 || start > MAX_TIME)
        return error_set(err, "the header is damaged");
    json_array_foreach (nodes, i, node) {
        const char *name;
        int slots;
        if (json_unpack(node, "[si]", &name, &slots) < 0)
            return error_set(err, "the header is damaged");
        if (hostlist_add(&info->hosts, name, NULL, slots, err) < 0)
            return -1;
        const json_int_t cpus = json_integer_value(json_array_get(node, 2));
        info->hosts.hosts[info->hosts.count - 1].cpus = cpus > 0 && cpus <= MAX_SLOTS ? cpus : 0;
    }
    info->start = start;
    info->interval_ms = (int)interval;
    info->front_end = text_of(header, "front_end");
    info->scheduler = text_of(header, "scheduler");
    info->batch_job = text_of(header, "job");
    info->batch_job_is_part = json_is_true(json_object_get(header, "job_is_part"));
    info->knows_runtimes = json_is_true(json_object_get(header, "runtimes"));
    info->knows_limits = json_is_true(json_object_get(header, "limits"));
    info->samples = json_is_true(json_object_get(header, "sampling"));
    info->process = text_of(header, "process");
    info->label = text_of(header, "label");
    read_job(header, info);
    return info->hosts.count ? 0 : error_set(err, "the header names no node");
}

static int load_header(struct replay *replay, struct session_info *info, struct error *err)
{
    enum { MAX_CONTAINERS = MAX_HOSTS + 64 };
    const bool is_whole = read_line(replay);
    if (replay->line.len >= MAX_EVENT_TEXT)
        return error_set(err, "its first line is longer than the limit of 32 MiB");
    json_t *header = is_whole ? json_load_limited(replay->line.data, MAX_CONTAINERS, err) : NULL;
    if (is_whole && !header)
        return error_set(err, "not a ranktop recording, or its header is damaged: %s", err->text);
    const int result = read_header(header, info, err);
    json_decref(header);
    return result;
}

static void add_key(struct replay *replay, int64_t time)
{
    if (replay->key_count == MAX_KEYS) {
        replay->key_count /= 2;
        for (size_t i = 0; i < replay->key_count; i++)
            replay->keys[i] = replay->keys[2 * i];
    }
    replay->keys[replay->key_count++] = time;
}

static int scan(struct replay *replay, struct error *err)
{
    struct event event;
    size_t users = 0;
    for (uint64_t count = 1; read_event(replay, &event); count++) {
        if (event.kind == EVENT_USER && ++users > MAX_USERS)
            return error_set(err, "it names more than the limit of %d users", MAX_USERS);
        if (event.kind == EVENT_KEY)
            add_key(replay, event.time);
        if (event.kind == EVENT_INTERVAL) {
            replay->length = event.time;
            replay->events = count;
        }
    }
    int code;
    gzerror(replay->file, &code);
    replay->cut = code != Z_OK || replay->line.len > 0;
    return 0;
}

struct replay *replay_open(int fd, const char *name, struct session_info *info, struct error *err)
{
    struct replay *replay = alloc_zeroed(1, sizeof *replay);
    const bool seekable = lseek(fd, 0, SEEK_CUR) >= 0;
    replay->file = alloc_check(gzdopen(fd, "rb"));
    gzbuffer(replay->file, 65536);
    int result = seekable ? load_header(replay, info, err)
                          : error_set(err, "a recording must be a file, not a pipe");
    if (result == 0) {
        replay->nodes = info->front_end ? info->hosts.count + 1 : info->hosts.count;
        if (info->batch_job)
            replay->job_ended_text = alloc_printf("job %s has ended", info->batch_job);
        result = scan(replay, err);
        if (result == 0 && !replay->events)
            result = error_set(err, "the recording ends before its first whole interval");
    }
    if (result < 0) {
        error_set(err, "%s: %s", name, err->text);
        replay_close(replay);
        return NULL;
    }
    replay_rewind(replay);
    return replay;
}

void replay_close(struct replay *replay)
{
    if (!replay)
        return;
    gzclose(replay->file);
    buffer_clear(&replay->line);
    free(replay->job_ended_text);
    free(replay);
}

bool replay_next(struct replay *replay, struct event *event)
{
    return replay->position++ < replay->events && read_event(replay, event);
}

void replay_rewind(struct replay *replay)
{
    gzclearerr(replay->file);
    gzrewind(replay->file);
    read_line(replay);
    replay->position = 0;
}

int64_t replay_length(const struct replay *replay)
{
    return replay->length;
}

bool replay_is_cut(const struct replay *replay)
{
    return replay->cut;
}

int64_t replay_key_before(const struct replay *replay, int64_t time)
{
    size_t count = replay->key_count;
    while (count && replay->keys[count - 1] > time)
        count--;
    return count ? replay->keys[count - 1] : 0;
}

uint64_t replay_position(const struct replay *replay)
{
    return replay->position;
}

uint64_t replay_position_at(struct replay *replay, int64_t time)
{
    if (time >= replay->length)
        return replay->events;
    const z_off_t offset = gztell(replay->file);
    const uint64_t position = replay->position;
    uint64_t found = 0;
    struct event event;
    replay_rewind(replay);
    while (replay_next(replay, &event) && event.time <= time)
        if (event.kind == EVENT_INTERVAL)
            found = replay->position;
    gzclearerr(replay->file);
    gzseek(replay->file, offset, SEEK_SET);
    replay->position = position;
    return found;
}
