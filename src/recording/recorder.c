/* Writes a recording. */
#include "recording/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "util/alloc.h"

struct recorder {
    gzFile file;
    char *path;
    int fd;      /* that `file` writes to */
    int earlier; /* a recording that is still to be replaced, while `fd` is in memory; or -1 */
    bool failed;
};

static void write_header(gzFile file, const struct session_info *info)
{
    json_t *nodes = json_array();
    for (size_t i = 0; i < info->hosts.count; i++) {
        const struct host *host = &info->hosts.hosts[i];
        json_array_append_new(
            nodes, json_pack("[sII]", host->name, (json_int_t)host->slots, (json_int_t)host->cpus));
    }
    json_t *header =
        json_pack("{s:i, s:I, s:i, s:s?, s:s?, s:s?, s:s?, s:s?, s:o}", "ranktop_recording",
                  RECORDING_FORMAT, "start", (json_int_t)info->start, "interval", info->interval_ms,
                  "scheduler", info->scheduler, "job", info->batch_job, "process", info->process,
                  "label", info->label, "front_end", info->front_end, "nodes", nodes);
    json_object_set_new(header, "runtimes", json_boolean(info->knows_runtimes));
    json_object_set_new(header, "limits", json_boolean(info->knows_limits));
    json_object_set_new(header, "sampling", json_boolean(info->samples));
    json_object_set_new(header, "job_name", json_string(info->details.name));
    json_object_set_new(header, "job_user", json_string(info->details.user));
    if (info->details.has_elapsed)
        json_object_set_new(header, "job_elapsed", json_integer(info->details.elapsed));
    if (info->batch_job_gpus)
        json_object_set_new(header, "job_gpus", json_integer(info->batch_job_gpus));
    if (info->details.limit)
        json_object_set_new(header, "job_limit", json_integer(info->details.limit));
    if (info->command.node)
        json_object_set_new(header, "command",
                            json_pack("{ss si sI}", "node", info->command.node, "pid",
                                      info->command.pid, "start", (json_int_t)info->command.start));
    if (info->batch_job_is_part)
        json_object_set_new(header, "job_is_part", json_true());
    char *line = alloc_check(json_dumps(header, JSON_COMPACT));
    gzputs(file, line);
    gzputc(file, '\n');
    free(line);
    json_decref(header);
}

/* Some file systems have no locks. They give another error, and the recording goes ahead. */
static int open_locked(const char *path, bool force, struct stat *status, struct error *err)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | (force ? 0 : O_EXCL), 0666);
    if (fd < 0 || fstat(fd, status) < 0)
        return error_set(err, "%s: %s", path,
                         errno == EEXIST ? "the file exists; pass --force to overwrite it"
                                         : strerror(errno));
    if (S_ISREG(status->st_mode) && flock(fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK) {
        close(fd);
        return error_set(err, "%s: another ranktop is recording to it", path);
    }
    return fd;
}

struct recorder *recorder_open(const char *path, bool force, const struct session_info *info,
                               struct error *err)
{
    struct stat status = { 0 };
    const int fd = open_locked(path, force, &status, err);
    if (fd < 0)
        return NULL;
    const bool replaces = S_ISREG(status.st_mode) && status.st_size > 0;
    const int first = replaces ? memfd_create("recording", MFD_CLOEXEC) : fd;
    if (first < 0) {
        error_set(err, "%s: %s", path, strerror(errno));
        close(fd);
        return NULL;
    }
    struct recorder *recorder = alloc_zeroed(1, sizeof *recorder);
    *recorder = (struct recorder){ .file = alloc_check(gzdopen(first, "wb")),
                                   .path = alloc_string(path),
                                   .fd = first,
                                   .earlier = replaces ? fd : -1 };
    write_header(recorder->file, info);
    return recorder;
}

static int fail(struct recorder *recorder, struct error *err)
{
    recorder->failed = true;
    return error_set(err, "%s: recording stopped: %s", recorder->path, strerror(errno));
}

int recorder_replace_earlier(struct recorder *recorder, struct error *err)
{
    if (recorder->earlier < 0 || recorder->failed)
        return 0;
    if (ftruncate(recorder->earlier, 0) < 0)
        return fail(recorder, err);
    for (off_t at = 0, size = lseek(recorder->fd, 0, SEEK_CUR); at < size;)
        if (sendfile(recorder->earlier, recorder->fd, &at, (size_t)(size - at)) < 0)
            return fail(recorder, err);
    dup3(recorder->earlier, recorder->fd, O_CLOEXEC);
    close(recorder->earlier);
    recorder->earlier = -1;
    return 0;
}

bool recorder_has_kept_earlier(const struct recorder *recorder)
{
    return recorder->earlier >= 0 && !recorder->failed;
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
    return recorder->failed || write_event(recorder->file, event) ? 0 : fail(recorder, err);
}

int recorder_close(struct recorder *recorder, struct error *err)
{
    const int result = gzclose(recorder->file) == Z_OK || recorder->failed
                           ? 0
                           : error_set(err, "%s: %s", recorder->path, strerror(errno));
    if (recorder->earlier >= 0)
        close(recorder->earlier);
    free(recorder->path);
    free(recorder);
    return result;
}
