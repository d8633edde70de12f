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

void session_info_clear(struct session_info *info)
{
    hostlist_clear(&info->hosts);
    free(info->front_end);
    free(info->scheduler);
    free(info->batch_job);
    free(info->process);
    free(info->label);
    *info = (struct session_info){ 0 };
}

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

int recorder_write(struct recorder *recorder, const struct event *event, struct error *err)
{
    gzFile file = recorder->file;
    if (recorder->failed)
        return 0;
    recorder->failed =
        gzprintf(file, "%" PRId64 " %zu %c ", event->time, event->node, (int)event->kind) <= 0 ||
        gzwrite(file, event->text, (unsigned)event->len) != (int)event->len ||
        gzputc(file, '\n') < 0 ||
        (event->kind == EVENT_INTERVAL && gzflush(file, Z_SYNC_FLUSH) != Z_OK);
    return recorder->failed
               ? error_set(err, "%s: recording stopped: %s", recorder->path, strerror(errno))
               : 0;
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
