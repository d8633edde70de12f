/* The marks of a recording's index. */
#include "recording/mark.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "protocol/event.h"
#include "util/alloc.h"
#include "util/buffer.h"

enum { MAX_MARK = 4096, SEARCH_STEP = 1 << 20 };

/* A gzip header with a comment, and the comment's first word. */
static const char start[] = "\x1f\x8b\x08\x10\0\0\0\0\0\x03ranktop ";
/* The comment's end, an empty block, and the checksum and length of nothing. */
static const char end[11] = "\0\x03";
enum { START_LEN = sizeof start - 1 };

int64_t mark_write(int fd, const struct mark *mark)
{
    AUTO_CLEAR(buffer_clear) struct buffer bytes = { 0 };
    buffer_add(&bytes, start, START_LEN);
    buffer_printf(&bytes, "%c %" PRId64 " %" PRId64, mark->kind, mark->offset, mark->previous);
    for (size_t i = 0; i < mark->end_count; i++)
        buffer_printf(&bytes, " %" PRId64, mark->ends[i] - (i ? mark->ends[i - 1] : 0));
    buffer_add(&bytes, end, sizeof end);
    ssize_t written = 0;
    while (written >= 0 && (size_t)written < bytes.len) {
        const ssize_t more = write(fd, bytes.data + written, bytes.len - (size_t)written);
        written = more < 0 ? -1 : written + more;
    }
    const int code = errno;
    errno = code;
    return written;
}

bool mark_read(int fd, int64_t offset, struct mark *mark)
{
    char bytes[MAX_MARK + 1] = "", *at = bytes + START_LEN;
    const ssize_t got = pread(fd, bytes, MAX_MARK, offset);
    if (got <= START_LEN || memcmp(bytes, start, START_LEN) != 0 ||
        at + strlen(at) + sizeof end > bytes + got)
        return false;
    mark->kind = (enum mark_kind) * at++;
    mark->offset = strtoll(at, &at, 10);
    mark->previous = strtoll(at, &at, 10);
    mark->end_count = 0;
    for (int64_t time = 0; *at == ' ' && mark->end_count < CHECKPOINT_EVERY;) {
        const int64_t step = strtoll(at + 1, &at, 10);
        if (step < -time || step > MAX_EVENT_TIME - time)
            return false;
        mark->ends[mark->end_count++] = time += step;
    }
    return !*at && mark->offset == offset && mark->previous >= 0 && mark->previous < offset;
}

bool mark_find_last(int fd, struct mark *mark)
{
    AUTO_FREE char *bytes = alloc_resize(NULL, SEARCH_STEP + START_LEN, 1);
    bool found = false;
    for (int64_t first = lseek(fd, 0, SEEK_END); !found && first > 0;) {
        first = first > SEARCH_STEP ? first - SEARCH_STEP : 0;
        const ssize_t got = pread(fd, bytes, SEARCH_STEP + START_LEN, first);
        for (const char *at = bytes + (got > 0 ? got : 0);
             !found && (at = memrchr(bytes, *start, (size_t)(at - bytes)));)
            found = at + START_LEN <= bytes + got && memcmp(at, start, START_LEN) == 0 &&
                    mark_read(fd, first + (at - bytes), mark);
    }
    return found;
}
