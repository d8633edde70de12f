/* The index of a recording. A mark is a gzip member without content, so zcat passes over it. Its
 * comment says what the next member starts with, and where the mark before it is. So the whole
 * index is found from the end of the file, even of one that was cut off or is still growing. */
#ifndef RANKTOP_RECORDING_MARK_H
#define RANKTOP_RECORDING_MARK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CHECKPOINT_EVERY = 120 }; /* intervals */

enum mark_kind {
    MARK_TOPOLOGY = 'f',   /* a `files` message follows */
    MARK_CHECKPOINT = 'k', /* a checkpoint does */
};

struct mark {
    enum mark_kind kind;
    int64_t offset, previous;       /* in the file; the second is 0 for none */
    int64_t ends[CHECKPOINT_EVERY]; /* of the intervals since the mark before */
    size_t end_count;
};

/* Returns how many bytes were written, or -1 with errno set. */
int64_t mark_write(int fd, const struct mark *mark);
bool mark_read(int fd, int64_t offset, struct mark *mark);
bool mark_find_last(int fd, struct mark *mark);

#endif
