/* Writes a recording. */
#include "transport/recording.h"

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

void subject_clear(struct subject *subject)
{
    hostlist_clear(&subject->hosts);
    free(subject->front_end);
    free(subject->scheduler);
    free(subject->job);
    free(subject->process);
    free(subject->label);
    *subject = (struct subject){ 0 };
}

static void write_header(gzFile file, const struct subject *subject)
{
    json_t *nodes = json_array();
    for (size_t i = 0; i < subject->hosts.count; i++) {
        const struct host *host = &subject->hosts.hosts[i];
        json_array_append_new(nodes, json_pack("[sI]", host->name, (json_int_t)host->slots));
    }
    json_t *header = json_pack(
        "{s:i, s:I, s:i, s:s?, s:s?, s:s?, s:s?, s:s?, s:o}", "ranktop_recording", RECORDING_FORMAT,
        "start", (json_int_t)subject->start, "interval", subject->interval_ms, "scheduler",
        subject->scheduler, "job", subject->job, "process", subject->process, "label",
        subject->label, "front_end", subject->front_end, "nodes", nodes);
    char *line = alloc_check(json_dumps(header, JSON_COMPACT));
    gzputs(file, line);
    gzputc(file, '\n');
    free(line);
    json_decref(header);
}

struct recorder *recorder_open(const char *path, bool force, const struct subject *subject,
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
    write_header(recorder->file, subject);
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
        (event->kind == EVENT_TICK && gzflush(file, Z_SYNC_FLUSH) != Z_OK);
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
