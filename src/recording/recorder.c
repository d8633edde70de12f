/* Writes a recording. */
#include "recording/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "recording/header.h"
#include "util/alloc.h"

struct recorder {
    gzFile file;
    char *path;
    int fd;                /* what `file` writes to */
    struct mark next_mark; /* with the intervals since the last */
    int64_t time;          /* of the last line */
    int earlier;    /* a recording that is still to be replaced, while `fd` is in memory; or -1 */
    bool is_new;    /* the file was not there before */
    bool is_wanted; /* the recording is worth keeping */
    bool is_cut;
    bool failed;
};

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
    const bool existed = lstat(path, &status) == 0;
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
                                   .earlier = replaces ? fd : -1,
                                   .is_new = S_ISREG(status.st_mode) && !existed };
    AUTO_FREE char *header = header_text(info);
    gzputs(recorder->file, header);
    gzputc(recorder->file, '\n');
    return recorder;
}

static int fail(struct recorder *recorder, struct error *err)
{
    recorder->failed = true;
    return error_set(err, "%s: recording stopped: %s", recorder->path, strerror(errno));
}

int recorder_keep(struct recorder *recorder, struct error *err)
{
    recorder->is_wanted = true;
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

const char *recorder_why_not_kept(const struct recorder *recorder)
{
    if (recorder->is_wanted || recorder->failed)
        return NULL;
    if (recorder->earlier >= 0)
        return "no node was read, so the earlier file is kept";
    return recorder->is_new ? "no node was read, so there is no recording" : NULL;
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
    struct mark *mark = &recorder->next_mark;
    recorder->time = event->time;
    if (event->kind == EVENT_INTERVAL && mark->end_count < CHECKPOINT_EVERY)
        mark->ends[mark->end_count++] = event->time;
    return recorder->failed || write_event(recorder->file, event) ? 0 : fail(recorder, err);
}

/* In a pipe the offset is not known, so such a recording gets no index. */
int recorder_mark(struct recorder *recorder, enum mark_kind kind, struct error *err)
{
    struct mark *mark = &recorder->next_mark;
    if (recorder->failed)
        return 0;
    if (gzflush(recorder->file, Z_FINISH) != Z_OK)
        return fail(recorder, err);
    mark->kind = kind;
    mark->offset = lseek(recorder->fd, 0, SEEK_CUR);
    if (mark->offset > 0 && mark_write(recorder->fd, mark) < 0)
        return fail(recorder, err);
    *mark = (struct mark){ .previous = mark->offset };
    return 0;
}

void recorder_cut(struct recorder *recorder)
{
    recorder->is_cut = true;
}

int recorder_close(struct recorder *recorder, struct error *err)
{
    if (recorder->is_new && !recorder->is_wanted)
        unlink(recorder->path);
    if (!recorder->failed && !recorder->is_cut)
        write_line(recorder->file, &(struct event){ .time = recorder->time }, RECORDING_END, "", 0);
    const int result = gzclose(recorder->file) == Z_OK || recorder->failed
                           ? 0
                           : error_set(err, "%s: %s", recorder->path, strerror(errno));
    if (recorder->earlier >= 0)
        close(recorder->earlier);
    free(recorder->path);
    free(recorder);
    return result;
}
