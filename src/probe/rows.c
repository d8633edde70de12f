/* Writes rows of integers. */
#include "rows.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "out.h"
#include "protocol/constants.h"
#include "util.h"

enum { MIN_PACKED_ROWS = 8, MIN_REPEATS = 3 };

static struct {
    int64_t *values;
    size_t count, columns, room;
    bool may_pack;
} rows;

void rows_allow_packing(void)
{
    rows.may_pack = true;
}

void rows_add(const int64_t *row, size_t columns)
{
    const size_t used = rows.count++ * columns;
    if (used + columns > rows.room)
        rows.values =
            array_resize(rows.values, used, rows.room = 2 * (used + columns), sizeof *row);
    memcpy(rows.values + used, row, columns * sizeof *row);
    rows.columns = columns;
}

static void put_number(uint64_t number)
{
    for (; number >= PACKED_BASE; number /= PACKED_BASE)
        putchar_unlocked(PACKED_DIGIT + (int)(number % PACKED_BASE));
    putchar_unlocked(PACKED_LAST_DIGIT + (int)number);
}

static void put_column(const int64_t *values)
{
    const size_t stride = rows.columns;
    for (size_t row = 0, repeats; row < rows.count; row += 1 + repeats) {
        const int64_t *at = values + row * stride, step = *at - (row ? *(at - stride) : 0);
        put_number(step < 0 ? 2 * (uint64_t)-step - 1 : 2 * (uint64_t)step);
        for (repeats = 0; row + repeats + 1 < rows.count && at[stride] - *at == step; at += stride)
            repeats++;
        if (repeats < MIN_REPEATS) {
            repeats = 0;
            continue;
        }
        putchar_unlocked(PACKED_REPEAT);
        put_number(repeats);
    }
}

void rows_send(const char *key)
{
    out_key(key);
    putchar_unlocked('"');
    if (rows.may_pack && rows.count >= MIN_PACKED_ROWS && rows.count <= MAX_PACKED_ROWS) {
        putchar_unlocked(PACKED_MARK);
        put_number(rows.count);
        for (size_t column = 0; column < rows.columns; column++)
            put_column(rows.values + column);
    } else {
        for (size_t i = 0; i < rows.count * rows.columns; i++)
            printf("%" PRId64 "%c", rows.values[i], (i + 1) % rows.columns ? ' ' : ';');
    }
    putchar_unlocked('"');
    rows.count = 0;
}
