/* Finds crowds by bipartite matching: when a task cannot be seated, the places that the search
 * went through are too few for the tasks on them. Comparing masks would miss chains of overlaps. */
#include "analysis/crowd.h"

#include <stdlib.h>

#include "util/alloc.h"

struct seating {
    const hwloc_const_bitmap_t *masks;
    int *task_at;              /* by place, unless it is free */
    hwloc_bitmap_t free, seen; /* places */
    hwloc_bitmap_t scratch;
};

static bool seat(struct seating *seating, int task)
{
    hwloc_bitmap_and(seating->scratch, seating->masks[task], seating->free);
    const int vacant = hwloc_bitmap_first(seating->scratch);
    if (vacant >= 0) {
        hwloc_bitmap_clr(seating->free, (unsigned)vacant);
        seating->task_at[vacant] = task;
        return true;
    }
    while (!hwloc_bitmap_isincluded(seating->masks[task], seating->seen)) {
        hwloc_bitmap_andnot(seating->scratch, seating->masks[task], seating->seen);
        const int place = hwloc_bitmap_first(seating->scratch);
        hwloc_bitmap_set(seating->seen, (unsigned)place);
        if (seat(seating, seating->task_at[place])) {
            seating->task_at[place] = task;
            return true;
        }
    }
    return false;
}

static struct crowd gather(const hwloc_const_bitmap_t *masks, size_t count, hwloc_bitmap_t places)
{
    const struct crowd crowd = { cpus_create(), places };
    for (size_t task = 0; task < count; task++)
        if (!hwloc_bitmap_iszero(masks[task]) && hwloc_bitmap_isincluded(masks[task], places))
            hwloc_bitmap_set(crowd.tasks, (unsigned)task);
    return crowd;
}

bool crowd_find(const hwloc_const_bitmap_t *masks, size_t count, struct crowd *first,
                struct crowd *all)
{
    struct seating seating = { masks, NULL, cpus_create(), cpus_create(), cpus_create() };
    hwloc_bitmap_t crowded = cpus_create();
    for (size_t task = 0; task < count; task++)
        hwloc_bitmap_or(seating.free, seating.free, masks[task]);
    seating.task_at = alloc_zeroed((size_t)hwloc_bitmap_last(seating.free) + 1, sizeof(int));
    for (size_t task = 0; task < count; task++) {
        /* No later search can succeed through places that are crowded already. */
        hwloc_bitmap_copy(seating.seen, crowded);
        if (hwloc_bitmap_iszero(masks[task]) || seat(&seating, (int)task))
            continue;
        if (hwloc_bitmap_iszero(crowded))
            *first = gather(masks, count, alloc_check(hwloc_bitmap_dup(seating.seen)));
        hwloc_bitmap_copy(crowded, seating.seen);
    }
    const bool found = !hwloc_bitmap_iszero(crowded);
    if (found && all)
        *all = gather(masks, count, crowded);
    else
        hwloc_bitmap_free(crowded);
    free(seating.task_at);
    hwloc_bitmap_free(seating.free);
    hwloc_bitmap_free(seating.seen);
    hwloc_bitmap_free(seating.scratch);
    return found;
}

void crowd_clear(struct crowd *crowd)
{
    hwloc_bitmap_free(crowd->tasks);
    hwloc_bitmap_free(crowd->places);
}
