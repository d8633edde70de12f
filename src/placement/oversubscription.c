/* Finds oversubscription by bipartite matching: when a task finds no place, the places that the
 * search went through are too few for the tasks on them. Comparing masks would miss chains of
 * overlaps. */
#include "placement/oversubscription.h"

#include <stdlib.h>

#include "util/alloc.h"

struct matching {
    const hwloc_const_bitmap_t *masks;
    int *task_at;              /* by place, unless it is free */
    hwloc_bitmap_t free, seen; /* places */
    hwloc_bitmap_t scratch;
};

/* Find the task a place, moving others to further places of theirs if need be. */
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

static void find_overfull(const hwloc_const_bitmap_t *masks, size_t count, hwloc_bitmap_t overfull)
{
    LOCAL_BITMAP(vacant);
    LOCAL_BITMAP(seen);
    LOCAL_BITMAP(scratch);
    for (size_t task = 0; task < count; task++)
        hwloc_bitmap_or(vacant, vacant, masks[task]);
    AUTO_FREE int *task_at = alloc_zeroed((size_t)hwloc_bitmap_last(vacant) + 1, sizeof *task_at);
    struct matching matching = { masks, task_at, vacant, seen, scratch };
    for (size_t task = 0; task < count; task++) {
        /* No later search can succeed through places that are overfull already. */
        hwloc_bitmap_copy(seen, overfull);
        if (!hwloc_bitmap_iszero(masks[task]) && !augment(&matching, (int)task))
            hwloc_bitmap_copy(overfull, seen);
    }
}

/* Move the first of the `left` tasks into a group, with all whose masks connect to its. */
static struct oversubscription take_group(const hwloc_const_bitmap_t *masks, hwloc_bitmap_t left)
{
    const struct oversubscription group = { cpus_create(), cpus_create() };
    hwloc_bitmap_copy(group.places, masks[hwloc_bitmap_first(left)]);
    for (bool grew = true; grew;) {
        grew = false;
        EACH_BIT (task, left) {
            if (!hwloc_bitmap_intersects(masks[task], group.places))
                continue;
            hwloc_bitmap_or(group.places, group.places, masks[task]);
            hwloc_bitmap_set(group.tasks, (unsigned)task);
            grew = true;
        }
        hwloc_bitmap_andnot(left, left, group.tasks);
    }
    return group;
}

struct oversubscriptions oversubscriptions_find(const hwloc_const_bitmap_t *masks, size_t count)
{
    struct oversubscriptions found = { 0 };
    LOCAL_BITMAP(overfull);
    LOCAL_BITMAP(confined);
    find_overfull(masks, count, overfull);
    for (size_t task = 0; task < count; task++)
        if (!hwloc_bitmap_iszero(masks[task]) && hwloc_bitmap_isincluded(masks[task], overfull))
            hwloc_bitmap_set(confined, (unsigned)task);
    while (!hwloc_bitmap_iszero(confined))
        *ARRAY_PUSH(found.groups, found.count) = take_group(masks, confined);
    return found;
}

void oversubscriptions_clear(struct oversubscriptions *found)
{
    for (size_t i = 0; i < found->count; i++) {
        hwloc_bitmap_free(found->groups[i].tasks);
        hwloc_bitmap_free(found->groups[i].places);
    }
    free(found->groups);
    *found = (struct oversubscriptions){ 0 };
}
