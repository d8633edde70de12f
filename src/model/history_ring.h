/* A row of bytes for each of the last so many intervals. NULL has none, and a byte that is unknown
 * is 0. */
#ifndef RANKTOP_MODEL_HISTORY_RING_H
#define RANKTOP_MODEL_HISTORY_RING_H

#include <stddef.h>
#include <stdint.h>

enum { HISTORY_LENGTH = 200 }; /* intervals, beside the one that has not ended */

struct history_ring;

/* A zeroed row, after the last one has been repeated up to it. `interval` may be the last row's,
 * but no earlier one, and `size` must not shrink. */
uint8_t *history_ring_new_row(struct history_ring **ring, uint64_t interval, size_t size);
/* The last row holds for all later intervals. `interval` must be within the history. */
uint8_t history_ring_byte(const struct history_ring *ring, uint64_t interval, size_t column);
size_t history_ring_row_size(const struct history_ring *ring);
void history_ring_forget(struct history_ring *ring, size_t column); /* zero it in all rows */
void history_ring_clear(struct history_ring **ring);

#endif
