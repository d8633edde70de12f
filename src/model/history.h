/* The last so many intervals. All rings of a cluster turn together, by its count of ticks. */
#ifndef RANKTOP_MODEL_HISTORY_H
#define RANKTOP_MODEL_HISTORY_H

#include <math.h>
#include <stdint.h>

enum { HISTORY_LENGTH = 200 };

/* A percentage in a byte. Zeroed memory is unknown. */
static inline uint8_t history_pack(float percent)
{
    return isnan(percent) ? 0 : percent >= 100 ? 101 : (uint8_t)(percent + 1.5F);
}

static inline float history_unpack(uint8_t packed)
{
    return packed ? (float)(packed - 1) : NAN;
}

#endif
