/* The limits on memory that hold on a node. */
#include "model/memory_limits.h"

#include <stdlib.h>

#include "util/alloc.h"
#include "util/numbers.h"

/* Make the cgroup's limit the next after the `kept` first. One that was there before keeps its peak
 * and trend. */
static struct memory_limit *keep(struct memory_limits *limits, size_t *kept, const char *cgroup)
{
    size_t at = *kept;
    while (at < limits->count &&
           (cgroup && limits->items[at].cgroup ? strcmp(cgroup, limits->items[at].cgroup) != 0
                                               : cgroup != limits->items[at].cgroup))
        at++;
    if (at == limits->count) {
        limits->items = alloc_resize(limits->items, ++limits->count, sizeof *limits->items);
        limits->items[at] = (struct memory_limit){ .cgroup = alloc_string(cgroup) };
    }
    if (at != *kept) {
        const struct memory_limit other = limits->items[*kept];
        limits->items[*kept] = limits->items[at];
        limits->items[at] = other;
    }
    return &limits->items[(*kept)++];
}

static void set_use(struct memory_limit *limit, double bytes, double used, int64_t now)
{
    limit->bytes = bytes;
    limit->used = used;
    limit->peak = fmax(limit->peak, used);
    trend_add(&limit->trend, now, used);
}

void memory_limits_update(struct memory_limits *limits, const struct readings *readings,
                          int64_t total, int64_t available, int64_t now)
{
    size_t kept = 0;
    if (total > 0 && available >= 0)
        set_use(keep(limits, &kept, NULL), (double)total, fmax((double)(total - available), 0),
                now);
    for (size_t i = 0; i < readings->count && kept < MAX_LIMITS; i++) {
        const struct reading *limit = &readings->items[i];
        const bool is_high = strcmp(limit->name, "memory_high") == 0;
        if ((!is_high && strcmp(limit->name, "memory_limit") != 0) ||
            at_most_or_unknown(limit->value, 0) || (total > 0 && limit->value >= (double)total))
            continue;
        const struct reading *other =
            readings_find(readings, is_high ? "memory_limit" : "memory_high", limit->instance);
        if (other && other->value > 0 &&
            (is_high ? other->value <= limit->value : other->value < limit->value))
            continue;
        const struct reading *own = readings_find(readings, "memory_anon", limit->instance);
        const struct reading *shared = readings_find(readings, "memory_shared", limit->instance);
        const struct reading *throttles =
            readings_find(readings, "memory_throttles", limit->instance);
        if (!own)
            continue;
        struct memory_limit *held = keep(limits, &kept, limit->instance);
        set_use(held, limit->value, fmin(own->value + (shared ? shared->value : 0), limit->value),
                now);
        held->is_soft = is_high;
        held->throttles = throttles && throttles->value > 0;
    }
    while (limits->count > kept)
        free(limits->items[--limits->count].cgroup);
}

void memory_limits_clear(struct memory_limits *limits)
{
    for (size_t i = 0; i < limits->count; i++)
        free(limits->items[i].cgroup);
    free(limits->items);
    *limits = (struct memory_limits){ 0 };
}

const struct memory_limit *memory_limits_tightest(const struct memory_limits *limits,
                                                  const struct process *process)
{
    const struct memory_limit *tightest = NULL;
    EACH_ITEM (struct memory_limit, limit, limits->items, limits->count)
        if ((!limit->cgroup || cgroup_holds_any(limit->cgroup, process->program->cgroups)) &&
            (!tightest || limit->bytes - limit->used < tightest->bytes - tightest->used))
            tightest = limit;
    return tightest;
}

double memory_limit_growth(const struct memory_limit *limit)
{
    const double recent = trend_recent(&limit->trend).per_second;
    return recent > 0 ? recent : trend_long(&limit->trend).per_second;
}
