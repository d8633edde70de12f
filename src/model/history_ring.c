/* A ring of rows. The newest are kept as they are. Older ones are packed in blocks, without loss: a
 * figure changes little from one interval to the next, so a column of a block is its least value,
 * and as many bits as the distance from that needs. */
#include "model/history_ring.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "util/alloc.h"

enum { BLOCK_ROWS = 16, BLOCKS = (HISTORY_LENGTH + BLOCK_ROWS - 1) / BLOCK_ROWS };
enum { GROUP_COLUMNS = 16 }; /* which are packed at once */
enum { FEW_ROWS = 4 };       /* a brief look needs room for no more */

typedef uint8_t group_bytes __attribute__((vector_size(GROUP_COLUMNS), aligned(1), may_alias));
typedef uint16_t bit_plane; /* one bit of a column, from each row of a block */

struct column_group {
    uint32_t first_plane;
    uint8_t least[GROUP_COLUMNS];
    uint8_t ends[GROUP_COLUMNS]; /* of each column's planes, counted from the group's first */
};

struct history_block {
    size_t group_count;
    struct column_group groups[]; /* the planes follow */
};

struct history_ring {
    size_t size, stride; /* of a row: as asked for, and in whole groups */
    size_t room;         /* for rows */
    uint64_t intervals;  /* one more than that of the last row */
    struct history_block *blocks[BLOCKS];
    uint8_t rows[]; /* of the block that has the last row */
};

static size_t start_of(const struct column_group *group, size_t column)
{
    return column ? group->ends[column - 1] : 0;
}

static bit_plane *planes_of(const struct history_block *block)
{
    return (bit_plane *)(block->groups + block->group_count);
}

/* Returns how many planes the group has. */
static size_t measure_group(struct column_group *group, const uint8_t *rows, size_t stride)
{
    group_bytes least = *(const group_bytes *)rows, most = least;
    for (size_t row = 1; row < BLOCK_ROWS; row++) {
        const group_bytes values = *(const group_bytes *)(rows + row * stride);
        least ^= (least ^ values) & (group_bytes)(values < least);
        most ^= (most ^ values) & (group_bytes)(values > most);
    }
    int count = 0;
    for (size_t i = 0; i < GROUP_COLUMNS; i++) {
        count += 31 - __builtin_clz(2U * (unsigned)(most[i] - least[i]) + 1);
        group->least[i] = least[i];
        group->ends[i] = (uint8_t)count;
    }
    return (size_t)count;
}

static void fill_planes(bit_plane *planes, const struct column_group *group, const uint8_t *rows,
                        size_t stride)
{
    enum { BITS = 8 };
    group_bytes halves[2][BITS] = { 0 }; /* of the planes, by bit */
    for (size_t half = 0; half < 2; half++) {
        for (size_t row = BITS; row-- > 0;) {
            const group_bytes distances =
                *(const group_bytes *)(rows + (half * BITS + row) * stride) -
                *(const group_bytes *)group->least;
#pragma GCC unroll 8
            for (int bit = 0; bit < BITS; bit++)
                halves[half][bit] += halves[half][bit] + (distances >> bit & 1);
        }
    }
    for (size_t i = 0, plane = 0; i < GROUP_COLUMNS; i++)
        for (size_t bit = 0, end = group->ends[i]; plane < end; bit++)
            planes[plane++] = (bit_plane)(halves[0][bit][i] | halves[1][bit][i] << BITS);
}

static struct history_block *pack(const uint8_t *rows, size_t stride)
{
    const size_t count = stride / GROUP_COLUMNS;
    AUTO_FREE struct column_group *groups = alloc_resize(NULL, count, sizeof *groups);
    size_t planes = 0;
    for (size_t i = 0; i < count; i++) {
        groups[i].first_plane = (uint32_t)planes;
        planes += measure_group(&groups[i], rows + i * GROUP_COLUMNS, stride);
    }
    struct history_block *block =
        alloc_resize(NULL, sizeof *block + count * sizeof *groups + planes * sizeof(bit_plane), 1);
    block->group_count = count;
    memcpy(block->groups, groups, count * sizeof *groups);
    for (size_t i = 0; i < count; i++)
        fill_planes(planes_of(block) + groups[i].first_plane, &groups[i], rows + i * GROUP_COLUMNS,
                    stride);
    return block;
}

static uint8_t unpack(const struct history_block *block, size_t row, size_t column)
{
    if (!block || column / GROUP_COLUMNS >= block->group_count)
        return 0;
    const struct column_group *group = &block->groups[column / GROUP_COLUMNS];
    const bit_plane *planes = planes_of(block) + group->first_plane;
    const size_t own = column % GROUP_COLUMNS;
    unsigned distance = 0;
    for (size_t plane = group->ends[own]; plane-- > start_of(group, own);)
        distance = 2 * distance + (planes[plane] >> row & 1U);
    return (uint8_t)(group->least[own] + distance);
}

static struct history_ring *with_room(struct history_ring *old, size_t room, size_t stride)
{
    if (old && old->room >= room && old->stride == stride)
        return old;
    room = old ? MAX(room, old->room) : room;
    struct history_ring *ring = alloc_zeroed(sizeof *ring + room * stride, 1);
    if (old)
        *ring = *old;
    ring->room = room;
    ring->stride = stride;
    for (size_t row = 0; old && row < old->room; row++)
        memcpy(ring->rows + row * stride, old->rows + row * old->stride, old->stride);
    free(old);
    return ring;
}

static uint8_t *last_row(struct history_ring *ring)
{
    return ring->rows + (ring->intervals - 1) % BLOCK_ROWS * ring->stride;
}

static void add_row(struct history_ring *ring)
{
    if (ring->intervals % BLOCK_ROWS == 0) {
        struct history_block **block = &ring->blocks[(ring->intervals / BLOCK_ROWS - 1) % BLOCKS];
        free(*block);
        *block = pack(ring->rows, ring->stride);
    }
    ring->intervals++;
}

static void repeat_until(struct history_ring *ring, uint64_t interval)
{
    enum { ALL_ROWS = (BLOCKS + 2) * BLOCK_ROWS };
    if (interval > ring->intervals + ALL_ROWS) /* the rows in between would be overwritten */
        ring->intervals += (interval - ring->intervals - ALL_ROWS) / BLOCK_ROWS * BLOCK_ROWS;
    while (ring->intervals < interval) {
        const uint8_t *before = last_row(ring);
        add_row(ring);
        memcpy(last_row(ring), before, ring->stride);
    }
}

uint8_t *history_ring_new_row(struct history_ring **ring, uint64_t interval, size_t size)
{
    struct history_ring *own = *ring =
        with_room(*ring, interval < FEW_ROWS ? FEW_ROWS : BLOCK_ROWS, roundup(size, GROUP_COLUMNS));
    own->size = size;
    if (!own->intervals)
        own->intervals = interval + 1;
    repeat_until(own, interval);
    if (own->intervals == interval)
        add_row(own);
    return memset(last_row(own), 0, own->stride);
}

uint8_t history_ring_byte(const struct history_ring *ring, uint64_t interval, size_t column)
{
    if (!ring || column >= ring->size)
        return 0;
    const uint64_t last = ring->intervals - 1, wanted = MIN(interval, last);
    if (wanted / BLOCK_ROWS == last / BLOCK_ROWS)
        return ring->rows[wanted % BLOCK_ROWS * ring->stride + column];
    return unpack(ring->blocks[wanted / BLOCK_ROWS % BLOCKS], wanted % BLOCK_ROWS, column);
}

size_t history_ring_row_size(const struct history_ring *ring)
{
    return ring ? ring->size : 0;
}

void history_ring_forget(struct history_ring *ring, size_t column)
{
    const size_t own = column % GROUP_COLUMNS;
    if (column >= history_ring_row_size(ring))
        return;
    for (size_t row = 0; row < ring->room; row++)
        ring->rows[row * ring->stride + column] = 0;
    for (size_t i = 0; i < BLOCKS; i++) {
        if (!ring->blocks[i] || column / GROUP_COLUMNS >= ring->blocks[i]->group_count)
            continue;
        struct column_group *group = &ring->blocks[i]->groups[column / GROUP_COLUMNS];
        group->least[own] = 0;
        for (size_t plane = start_of(group, own); plane < group->ends[own]; plane++)
            planes_of(ring->blocks[i])[group->first_plane + plane] = 0;
    }
}

void history_ring_clear(struct history_ring **ring)
{
    for (size_t i = 0; *ring && i < BLOCKS; i++)
        free((*ring)->blocks[i]);
    free(*ring);
    *ring = NULL;
}
