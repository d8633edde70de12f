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

/* False if the text is malformed. The caller frees `values` either way. */
bool rows_parse(struct rows *rows, const char *text, struct row_shape shape);

#endif
