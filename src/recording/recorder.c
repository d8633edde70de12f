/* Writes a recording. */
#include "recording/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "util/alloc.h"

struct recorder {
    gzFile file;
    char *path;
    bool failed;
};

static void write_header(gzFile file, const struct session_info *info)
{
    json_t *nodes = json_array();
    for (size_t i = 0; i < info->hosts.count; i++) {
        const struct host *host = &info->hosts.hosts[i];
        json_array_append_new(nodes, json_pack("[sI]", host->name, (json_int_t)host->slots));
    }
    json_t *header =
        json_pack("{s:i, s:I, s:i, s:s?, s:s?, s:s?, s:s?, s:s?, s:o}", "ranktop_recording",
                  RECORDING_FORMAT, "start", (json_int_t)info->start, "interval", info->interval_ms,
                  "scheduler", info->scheduler, "job", info->batch_job, "process", info->process,
                  "label", info->label, "front_end", info->front_end, "nodes", nodes);
    char *line = alloc_check(json_dumps(header, JSON_COMPACT));
    gzputs(file, line);
    gzputc(file, '\n');
    free(line);
    json_decref(header);
}

struct recorder *recorder_open(const char *path, bool force, const struct session_info *info,
                               struct error *err)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | (force ? O_TRUNC : O_EXCL), 0666);
    if (fd < 0) {
        error_set(err, "%s: %s", path,
                  errno == EEXIST ? "the file exists; pass --force to overwrite it"
                                  : strerror(errno));
        return NULL;
    }
    struct recorder *recorder = alloc_zeroed(1, sizeof *recorder);
    recorder->file = alloc_check(gzdopen(fd, "wb"));
    recorder->path = alloc_string(path);
    write_header(recorder->file, info);
    return recorder;
}

static bool write_line(gzFile file, const struct event *event, int kind, const char *text,
                       size_t len)
{
    return gzprintf(file, "%" PRId64 " %zu %c ", event->time, event->node, kind) > 0 &&
           gzwrite(file, text, (unsigned)len) == (int)len && gzputc(file, '\n') >= 0;
}

static bool write_event(gzFile file, const struct event *event)
{
    const char *cause = cause_names[event->cause];
    if (event->kind == EVENT_DOWN &&
        !write_line(file, event, RECORDING_CAUSE, cause, strlen(cause)))
        return false;
    if (!write_line(file, event, (int)event->kind, event->text, event->len))
        return false;
    return event->kind != EVENT_INTERVAL || gzflush(file, Z_SYNC_FLUSH) == Z_OK;
}

int recorder_write(struct recorder *recorder, const struct event *event, struct error *err)
{
    if (recorder->failed || write_event(recorder->file, event))
        return 0;
    recorder->failed = true;
    return error_set(err, "%s: recording stopped: %s", recorder->path, strerror(errno));
}

int recorder_close(struct recorder *recorder, struct error *err)
{
    const int result = gzclose(recorder->file) == Z_OK || recorder->failed
                           ? 0
                           : error_set(err, "%s: %s", recorder->path, strerror(errno));
    free(recorder->path);
    free(recorder);
    return result;
}
