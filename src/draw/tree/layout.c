/* What the layouts share. */
#include "draw/tree/layout.h"

#include <limits.h>
#include <stdlib.h>

#include "util/alloc.h"

int layout_run(const struct topo *topo, enum level level, int first, int end)
{
    int next = first + 1;
    while (next < end && (level == LEVEL_NONE ||
                          topo->levels[level].of_core[next] == topo->levels[level].of_core[first]))
        next++;
    return next - first;
}

/* An L3 may lie within a NUMA node or round it, so levels are ordered by how finely they divide. */
static struct nesting nesting_of(const struct topo *topo)
{
    struct nesting nesting = { .count = 0 };
    for (int coarser = 1;;) {
        enum level next = LEVEL_NONE;
        for (enum level level = 0; level < LEVEL_COUNT; level++) {
            const struct domains *domains = &topo->levels[level];
            if (domains->is_significant && domains->count > coarser &&
                (next == LEVEL_NONE || domains->count < topo->levels[next].count))
                next = level;
        }
        if (next == LEVEL_NONE)
            return nesting;
        nesting.levels[nesting.count++] = next;
        coarser = topo->levels[next].count;
    }
}

struct layout layout_create(const struct topo *topo, enum zoom zoom, struct size room,
                            struct digits digits)
{
    struct layout layout = { zoom, .nesting = nesting_of(topo) };
    layout.cores = alloc_zeroed((size_t)topo->core_count, sizeof *layout.cores);
    if (zoom == ZOOM_BOXES)
        layout_boxes(&layout, topo, room);
    else
        layout_grid(&layout, topo, room, digits);
    return layout;
}

struct layout layout_best(const struct topo *topo, struct size room, struct digits digits)
{
    for (enum zoom zoom = 0;; zoom++) {
        struct layout layout = layout_create(topo, zoom, room, digits);
        if (zoom == ZOOM_STRIP || (layout.size.rows <= room.rows && layout.size.cols <= room.cols))
            return layout;
        layout_clear(&layout);
    }
}

void layout_clear(struct layout *layout)
{
    free(layout->cores);
    free(layout->frames);
}

int layout_neighbour(const struct layout *layout, int core_count, int core, int down, int right)
{
    const struct rect from = layout->cores[core];
    int best = core;
    long least = LONG_MAX;
    for (int i = 0; i < core_count; i++) {
        const int rows = layout->cores[i].row - from.row, cols = layout->cores[i].col - from.col;
        const long distance = labs(rows) * 10000 + labs(cols);
        if ((down ? rows * down > 0 : !rows && cols * right > 0) && distance < least) {
            least = distance;
            best = i;
        }
    }
    return best == core && right ? int_clamp(core + right, 0, core_count - 1) : best;
}
