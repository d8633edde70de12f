/* The rows of integers in a field of a message, plain or packed. docs/protocol.md describes both.
 */
#ifndef RANKTOP_PROTOCOL_ROWS_H
#define RANKTOP_PROTOCOL_ROWS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_NUMBER (INT64_C(1) << 50)

/* Each integer is from -1, which is unknown, to MAX_NUMBER. */
struct rows {
    int64_t *values;
    size_t count;
};

struct row_shape {
    size_t columns;       /* any further ones are left out */
    size_t signed_column; /* the one that may be below -1, or SIZE_MAX */
};

/* For rows that start with a pid, and are read as the processes are gone through. */
struct row_cursor {
    const int64_t *row, *end;
    size_t columns;
};

static inline struct row_cursor rows_cursor(struct rows rows, size_t columns)
{
    return (struct row_cursor){ rows.values,
                                rows.count ? rows.values + rows.count * columns : rows.values,
                                columns };
}

/* The next row of that pid, or NULL. The rows and the pids that are asked for must ascend. */
static inline const int64_t *rows_next_of(struct row_cursor *cursor, int64_t pid)
{
    while (cursor->row != cursor->end && *cursor->row <= pid) {
        const int64_t *row = cursor->row;
        cursor->row += cursor->columns;
        if (*row == pid)
            return row;
    }
    return NULL;
}

static inline int64_t rows_next_pid(const struct row_cursor *cursor) /* INT64_MAX at the end */
{
    return cursor->row != cursor->end ? *cursor->row : INT64_MAX;
}

void rows_sort_by_pid(struct rows rows, size_t columns);

/* False if the text is malformed. The caller frees `values` either way. */
bool rows_parse(struct rows *rows, const char *text, struct row_shape shape);

#endif
