/* Reads rows of integers. No strtol(), since this runs for every PU and thread of every sample. */
#include "protocol/rows.h"

#include <string.h>

#include "protocol/constants.h"
#include "util/alloc.h"
#include "util/numbers.h"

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

static bool is_digit(char byte, int first)
{
    return (unsigned)(byte - first) < PACKED_BASE;
}

/* Returns what follows the number, or NULL. */
static inline const char *read_packed_number(const char *at, int64_t *number)
{
    if (__builtin_expect(is_digit(*at, PACKED_LAST_DIGIT), true)) {
        *number = *at - PACKED_LAST_DIGIT;
        return at + 1;
    }
    int64_t sum = 0, weight = 1;
    for (; !is_digit(*at, PACKED_LAST_DIGIT); weight *= PACKED_BASE, at++) {
        if (!is_digit(*at, PACKED_DIGIT) || weight >= MAX_NUMBER)
            return NULL;
        sum += weight * (*at - PACKED_DIGIT);
    }
    *number = sum + weight * (*at - PACKED_LAST_DIGIT);
    return at + 1;
}

/* Returns what follows the column, or NULL. A run of equal steps is in range if its ends are. */
__attribute__((noinline)) static const char *read_column(const char *at, int64_t *values,
                                                         size_t count, size_t stride, int64_t least)
{
    const size_t end = count * stride;
    int64_t value = 0, step;
    for (size_t i = 0; i < end; i += stride) {
        if (!(at = read_packed_number(at, &step)))
            return NULL;
        step = (step >> 1) ^ -(step & 1);
        values[i] = value += step;
        if (value < least || value > MAX_NUMBER)
            return NULL;
        if (__builtin_expect(*at != PACKED_REPEAT, true))
            continue;
        int64_t repeats, last;
        if (!(at = read_packed_number(at + 1, &repeats)) || repeats > MAX_PACKED_ROWS ||
            i + (size_t)repeats * stride >= end || __builtin_mul_overflow(step, repeats, &last) ||
            last < least - value || last > MAX_NUMBER - value)
            return NULL;
#pragma GCC unroll 8
        for (int64_t left = repeats; left; left--)
            values[i += stride] = value += step;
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

static int by_pid(const void *left, const void *right)
{
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

void rows_sort_by_pid(struct rows rows, size_t columns)
{
    sort_if_needed(rows.values, rows.count, columns * sizeof *rows.values, by_pid);
}
