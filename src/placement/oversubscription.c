/* Finds crowds by bipartite matching: when a task cannot be seated, the places that the search
 * went through are too few for the tasks on them. Comparing masks would miss chains of overlaps. */
#include "placement/oversubscription.h"

#include <stdlib.h>

#include "util/alloc.h"

struct matching {
    const hwloc_const_bitmap_t *masks;
    int *task_at;              /* by place, unless it is free */
    hwloc_bitmap_t free, seen; /* places */
    hwloc_bitmap_t scratch;
};

static bool augment(struct matching *matching, int task)
{
    hwloc_bitmap_and(matching->scratch, matching->masks[task], matching->free);
    const int vacant = hwloc_bitmap_first(matching->scratch);
    if (vacant >= 0) {
        hwloc_bitmap_clr(matching->free, (unsigned)vacant);
        matching->task_at[vacant] = task;
        return true;
    }
    while (!hwloc_bitmap_isincluded(matching->masks[task], matching->seen)) {
        hwloc_bitmap_andnot(matching->scratch, matching->masks[task], matching->seen);
        const int place = hwloc_bitmap_first(matching->scratch);
        hwloc_bitmap_set(matching->seen, (unsigned)place);
        if (augment(matching, matching->task_at[place])) {
            matching->task_at[place] = task;
            return true;
        }
    }
    return false;
}

static struct oversubscription gather(const hwloc_const_bitmap_t *masks, size_t count,
                                      hwloc_bitmap_t places)
{
    const struct oversubscription group = { cpus_create(), places };
    for (size_t task = 0; task < count; task++)
        if (!hwloc_bitmap_iszero(masks[task]) && hwloc_bitmap_isincluded(masks[task], places))
            hwloc_bitmap_set(group.tasks, (unsigned)task);
    return group;
}

bool oversubscription_find(const hwloc_const_bitmap_t *masks, size_t count,
                           struct oversubscription *first, struct oversubscription *all)
{
    struct matching matching = { masks, NULL, cpus_create(), cpus_create(), cpus_create() };
    hwloc_bitmap_t overfull = cpus_create();
    for (size_t task = 0; task < count; task++)
        hwloc_bitmap_or(matching.free, matching.free, masks[task]);
    matching.task_at = alloc_zeroed((size_t)hwloc_bitmap_last(matching.free) + 1, sizeof(int));
    for (size_t task = 0; task < count; task++) {
        /* No later search can succeed through places that are crowded already. */
        hwloc_bitmap_copy(matching.seen, overfull);
        if (hwloc_bitmap_iszero(masks[task]) || augment(&matching, (int)task))
            continue;
        if (hwloc_bitmap_iszero(overfull))
            *first = gather(masks, count, alloc_check(hwloc_bitmap_dup(matching.seen)));
        hwloc_bitmap_copy(overfull, matching.seen);
    }
    const bool found = !hwloc_bitmap_iszero(overfull);
    if (found && all)
        *all = gather(masks, count, overfull);
    else
        hwloc_bitmap_free(overfull);
    free(matching.task_at);
    hwloc_bitmap_free(matching.free);
    hwloc_bitmap_free(matching.seen);
    hwloc_bitmap_free(matching.scratch);
    return found;
}

void oversubscription_clear(struct oversubscription *group)
{
    hwloc_bitmap_free(group->tasks);
    hwloc_bitmap_free(group->places);
}
