/* The limits on memory that hold on a node. */
#include "model/memory_limits.h"

#include <stdlib.h>

#include "util/alloc.h"
#include "util/numbers.h"

/* Add a limit to `limits`. If `old` has it, it is taken from there with its peak and trend. */
static void carry_over(struct memory_limits *limits, struct memory_limits *old, const char *cgroup,
                       double bytes, double used, int64_t now)
{
    struct memory_limit *limit = ARRAY_PUSH(limits->items, limits->count),
                        *end = old->items + old->count, *before = old->items;
    while (before < end && (cgroup && before->cgroup ? strcmp(cgroup, before->cgroup) != 0
                                                     : cgroup != before->cgroup))
        before++;
    if (before < end) {
        *limit = *before;
        *before = old->items[--old->count];
    } else {
        limit->cgroup = alloc_string(cgroup);
    }
    limit->bytes = bytes;
    limit->used = used;
    limit->peak = fmax(limit->peak, used);
    trend_add(&limit->trend, now, used);
}

void memory_limits_update(struct memory_limits *limits, const struct readings *readings,
                          int64_t total, int64_t available, int64_t now)
{
    struct memory_limits old = *limits;
    *limits = (struct memory_limits){ 0 };
    if (total > 0 && available >= 0)
        carry_over(limits, &old, NULL, (double)total, fmax((double)(total - available), 0), now);
    for (size_t i = 0; i < readings->count && limits->count < MAX_LIMITS; i++) {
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
        carry_over(limits, &old, limit->instance, limit->value,
                   fmin(own->value + (shared ? shared->value : 0), limit->value), now);
        limits->items[limits->count - 1].is_soft = is_high;
        limits->items[limits->count - 1].throttles = throttles && throttles->value > 0;
    }
    memory_limits_clear(&old);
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
