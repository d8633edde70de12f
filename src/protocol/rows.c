/* Reads rows of integers. No strtol(), since this runs for every PU and thread of every sample. */
#include "protocol/rows.h"

#include <string.h>

#include "protocol/constants.h"
#include "util/alloc.h"

static bool read_decimal(const char **text, int64_t *value)
{
    const bool negative = **text == '-';
    const char *digits = negative ? *text + 1 : *text, *at = digits;
    int64_t size = 0;
    for (; *at >= '0' && *at <= '9' && size <= MAX_NUMBER; at++)
        size = size * 10 + (*at - '0');
    *text = at;
    *value = negative ? -size : size;
    return at > digits && size <= MAX_NUMBER;
}

/* "1 2;3 4;" */
static bool read_plain(struct rows *rows, const char *at, struct row_shape shape)
{
    rows->values = alloc_resize(NULL, strlen(at) / 2 + 1, sizeof *rows->values);
    for (size_t column = 0; *at || column; at++) {
        int64_t value;
        const bool is_known = column < shape.columns;
        if (!read_decimal(&at, &value) ||
            (value < -1 && is_known && column != shape.signed_column) ||
            (*at != ' ' && (*at != ';' || column + 1 < shape.columns)))
            return false;
        if (is_known)
            rows->values[rows->count * shape.columns + column] = value;
        column++;
        if (*at == ';') {
            column = 0;
            rows->count++;
        }
    }
    return true;
}

/* Returns what follows the number, or NULL. */
static inline const char *read_packed_number(const char *at, int64_t *number)
{
    int64_t sum = 0;
    for (int64_t weight = 1; weight <= MAX_NUMBER; weight *= PACKED_BASE, at++) {
        if (*at >= PACKED_LAST_DIGIT && *at < PACKED_LAST_DIGIT + PACKED_BASE) {
            *number = sum + weight * (*at - PACKED_LAST_DIGIT);
            return at + 1;
        }
        if (*at < PACKED_DIGIT || *at >= PACKED_DIGIT + PACKED_BASE)
            break;
        sum += weight * (*at - PACKED_DIGIT);
    }
    return NULL;
}

/* Returns what follows the column, or NULL. */
static const char *read_column(const char *at, int64_t *values, size_t count, size_t stride,
                               int64_t least)
{
    int64_t value = 0;
    for (int64_t left = (int64_t)count; left;) {
        int64_t step, repeats = 0;
        at = read_packed_number(at, &step);
        if (at && *at == PACKED_REPEAT)
            at = read_packed_number(at + 1, &repeats);
        if (!at || repeats >= left)
            return NULL;
        step = (step >> 1) ^ -(step & 1);
        for (left -= repeats + 1; repeats >= 0; repeats--, values += stride) {
            *values = value += step;
            if (value < least || value > MAX_NUMBER)
                return NULL;
        }
    }
    return at;
}

static bool read_packed(struct rows *rows, const char *at, struct row_shape shape)
{
    int64_t count;
    at = read_packed_number(at, &count);
    if (!at || !count || count > MAX_PACKED_ROWS)
        return false;
    rows->values = alloc_resize(NULL, (size_t)count * shape.columns, sizeof *rows->values);
    for (size_t column = 0; at && column < shape.columns; column++)
        at = read_column(at, rows->values + column, (size_t)count, shape.columns,
                         column == shape.signed_column ? -MAX_NUMBER : -1);
    rows->count = at ? (size_t)count : 0;
    return at != NULL;
}

bool rows_parse(struct rows *rows, const char *text, struct row_shape shape)
{
    *rows = (struct rows){ 0 };
    if (*text == PACKED_MARK)
        return read_packed(rows, text + 1, shape);
    return !*text || read_plain(rows, text, shape);
}
