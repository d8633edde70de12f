/* Tells steady growth from a step. */
#include "model/trend.h"

#include <string.h>

enum { RECENT_SPACING_MS = 900, RECENT_STEPS = 6, PARTS = 3, MIN_LONG_MS = 30000 };

static void add_if_due(struct trend_points *points, int64_t spacing_ms, struct trend_point point)
{
    if (!points->count || point.ms - points->items[points->count - 1].ms >= spacing_ms)
        points->items[points->count++] = point;
}

void trend_add(struct trend *trend, int64_t ms, double value)
{
    struct trend_points *recent = &trend->recent, *all = &trend->all;
    if (recent->count == TREND_POINTS)
        memmove(recent->items, recent->items + 1, (size_t)--recent->count * sizeof *recent->items);
    add_if_due(recent, RECENT_SPACING_MS, (struct trend_point){ ms, value });
    if (all->count == TREND_POINTS) {
        all->count /= 2;
        for (size_t i = 0; i < (size_t)all->count; i++)
            all->items[i] = all->items[2 * i + 1];
        trend->spacing_ms = all->items[all->count - 1].ms - all->items[all->count - 2].ms;
    }
    add_if_due(all, trend->spacing_ms, (struct trend_point){ ms, value });
}

static double slope(struct trend_point from, struct trend_point to)
{
    return to.ms > from.ms ? (to.value - from.value) * 1000 / (double)(to.ms - from.ms) : 0;
}

/* The last part ends at `now`. */
static struct growth growth_of(const struct trend_points *points, struct trend_point now)
{
    if (points->count <= RECENT_STEPS)
        return (struct growth){ 0 };
    const struct trend_point *at = &points->items[points->count - 1 - RECENT_STEPS];
    const struct growth growth = { slope(*at, now), (double)(now.ms - at->ms) / 1000 };
    for (int part = 1; part <= PARTS; part++, at += RECENT_STEPS / PARTS)
        if (slope(*at, part < PARTS ? at[RECENT_STEPS / PARTS] : now) <= growth.per_second / 2)
            return (struct growth){ 0 };
    return growth.per_second > 0 ? growth : (struct growth){ 0 };
}

static struct trend_point last_of(const struct trend *trend)
{
    return trend->recent.items[trend->recent.count ? trend->recent.count - 1 : 0];
}

struct growth trend_recent(const struct trend *trend)
{
    return growth_of(&trend->recent, last_of(trend));
}

struct growth trend_long(const struct trend *trend)
{
    const struct growth growth = growth_of(&trend->all, last_of(trend));
    return growth.seconds * 1000 >= MIN_LONG_MS ? growth : (struct growth){ 0 };
}
