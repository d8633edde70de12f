/* Tells steady growth from a step, over the last few seconds and the later half of all time. */
#ifndef RANKTOP_MODEL_TREND_H
#define RANKTOP_MODEL_TREND_H

#include <stdint.h>

#include "util/saved.h"

enum { TREND_POINTS = 16 };

struct trend_point {
    int64_t ms SAVED_IN(0, MOST_TIME);
    double value SAVED_IN(0, MOST_REAL);
};

struct trend_points {
    struct trend_point items[TREND_POINTS] SAVED;
    int count SAVED_IN(0, TREND_POINTS);
};

/* Zeroed is empty. */
struct trend {
    struct trend_points recent, all SAVED;
    int64_t spacing_ms SAVED_IN(-MOST_TIME, MOST_TIME); /* of `all` */
};

struct growth {
    double per_second; /* 0 unless it grew all through that time, and has not slowed much */
    double seconds;
};

void trend_add(struct trend *trend, int64_t ms, double value);
struct growth trend_recent(const struct trend *trend);
struct growth trend_long(const struct trend *trend);

#endif
