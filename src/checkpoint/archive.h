/* Saves values as lines of text, and loads them again. One function lists a struct's fields for
 * both ways, so the two cannot differ. What is loaded is not trusted: every number has a range, and
 * texts are cleaned. After a failure, numbers load as the least of their range and texts as empty.
 */
#ifndef RANKTOP_CHECKPOINT_ARCHIVE_H
#define RANKTOP_CHECKPOINT_ARCHIVE_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "model/job.h"
#include "util/alloc.h"
#include "util/buffer.h"

/* Set `put` to save, or `get` and `is_loading` to load, and zero the rest. Without `put`, all that
 * is saved stays in `line`; without `get`, only `rest` is loaded. */
struct archive {
    void (*put)(void *context, char *line);
    char *(*get)(void *context); /* NULL at the end. The line may be changed */
    void *context;
    bool is_loading, has_failed;
    const struct job_table *jobs; /* the table that references are to */
    struct buffer line;           /* the line that is being saved */
    char *rest;                   /* of the line that is being loaded */
};

/* NOLINTBEGIN(bugprone-narrowing-conversions): the range is that of the field */
#define ARCHIVE_NUMBER(archive, field, least, most)                                                \
    ((field) = archive_number((archive), (int64_t)(field), (least), (most)))
#define ARCHIVE_REAL(archive, field, least, most)                                                  \
    ((field) = archive_real((archive), (field), (least), (most)))
/* NOLINTEND(bugprone-narrowing-conversions) */

/* Whether there is what a pointer owns. To load, it must be NULL, and is then allocated. */
#define ARCHIVE_OPTIONAL(archive, pointer)                                                         \
    (archive_number((archive), (pointer) != NULL, 0, 1) &&                                         \
     ((pointer) || ((pointer) = alloc_zeroed(1, sizeof *(pointer)))))

/* The count of an array that grows by ARRAY_PUSH(), and a loop over its items. It must be empty
 * before it is loaded, and has as many as were begun if that fails. */
#define ARCHIVE_EACH(archive, index, array, count, most)                                           \
    for (size_t index = 0,                                                                         \
                index##_end = (size_t)archive_number((archive), (int64_t)(count), 0, (most));      \
         (index) < index##_end && !(archive)->has_failed &&                                        \
         (!(archive)->is_loading || ARRAY_PUSH(array, count));                                     \
         (index)++)

/* Both return the value that was saved or loaded. A real may also be NAN. */
int64_t archive_number(struct archive *archive, int64_t value, int64_t least, int64_t most);
double archive_real(struct archive *archive, double value, double least, double most);
/* The text may be NULL, and has no control characters. One that is loaded lasts until the next
 * call. */
const char *archive_borrowed_text(struct archive *archive, const char *text);
void archive_text(struct archive *archive, char **text);       /* loaded as by alloc_replace() */
void archive_known_text(struct archive *archive, char **text); /* the same, but never NULL */
void archive_lines(struct archive *archive, char **text); /* likewise, but it may have newlines */
void archive_chars(struct archive *archive, char *text, size_t size);
void archive_label(struct archive *archive, struct label *label);
void archive_cpus(struct archive *archive, hwloc_bitmap_t *cpus); /* to load, it must be NULL */
void archive_mask(struct archive *archive, hwloc_const_bitmap_t *mask); /* shared, or NULL */
void archive_job(struct archive *archive, struct job **job); /* or NULL. Loading adds a reference */
/* Fail to load unless the condition holds. Returns whether all is well so far. */
bool archive_require(struct archive *archive, bool condition);
/* Pass what is in `line` to `put`. Call it after the last value is saved. */
void archive_end_line(struct archive *archive);

#endif
