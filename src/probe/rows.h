/* Writes a field with rows of integers: in plain decimals, or packed if the front end has asked for
 * that. docs/protocol.md describes both. */
#ifndef RANKTOP_PROBE_ROWS_H
#define RANKTOP_PROBE_ROWS_H

#include <stddef.h>
#include <stdint.h>

void rows_allow_packing(void);

/* Any number of rows of one length, and then rows_send(). */
void rows_add(const int64_t *row, size_t columns);
#define ROWS_ADD(...)                                                                              \
    rows_add((const int64_t[]){ __VA_ARGS__ },                                                     \
             sizeof((const int64_t[]){ __VA_ARGS__ }) / sizeof(int64_t))
void rows_send(const char *key);

#endif
