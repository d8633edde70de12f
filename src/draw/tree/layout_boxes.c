/* Lays a machine out as nested boxes: tries each number of columns at each depth. */
#include "draw/tree/layout.h"

#include "util/alloc.h"

enum {
    CORE_COLS = 16,
    MAX_CORE_COLS = 48,
    CORE_TEXT_ROWS = 4,
    LOWEST_GRAPH = 3,
    HIGHEST_GRAPH = 4,
    MAX_COLUMNS = 16
};

struct box_sizes {
    const struct topo *topo;
    struct layout *layout;
    int columns[LEVEL_COUNT + 1]; /* of the children of a frame, by its depth */
    struct size core;
};

static int child_cores(const struct box_sizes *sizes, int depth, int first, int end)
{
    const struct nesting *nesting = &sizes->layout->nesting;
    return depth < nesting->count ? layout_run(sizes->topo, nesting->levels[depth], first, end) : 1;
}

/* Frames that hold frames have a margin, so that their edges stay apart. */
static int margin_of(const struct box_sizes *sizes, int depth)
{
    return depth < sizes->layout->nesting.count ? 2 : 1;
}

/* Measure the box of some cores. With `at`, place it there too. */
static struct size arrange(const struct box_sizes *sizes, int depth, int first, int count,
                           const struct rect *at)
{
    struct layout *layout = sizes->layout;
    if (depth > layout->nesting.count) {
        if (at)
            layout->cores[first] =
                (struct rect){ at->row, at->col, sizes->core.rows, sizes->core.cols };
        return sizes->core;
    }
    const size_t index = layout->frame_count;
    if (at)
        (void)ARRAY_PUSH(layout->frames, layout->frame_count);
    const int margin = margin_of(sizes, depth), end = first + count;
    struct size size = { 1, 0 }, line = { 0, 0 };
    for (int core = first, n = 1, cores; core < end; core += cores, n++) {
        cores = child_cores(sizes, depth, core, end);
        const struct rect corner = { at ? at->row + size.rows : 0,
                                     at ? at->col + margin + line.cols : 0, 0, 0 };
        const struct size child = arrange(sizes, depth + 1, core, cores, at ? &corner : NULL);
        line = (struct size){ int_max(line.rows, child.rows), line.cols + child.cols };
        if (n % sizes->columns[depth] == 0 || core + cores == end) {
            size = (struct size){ size.rows + line.rows, int_max(size.cols, line.cols) };
            line = (struct size){ 0, 0 };
        }
    }
    size = (struct size){ size.rows + 1, size.cols + 2 * margin };
    if (at)
        layout->frames[index] =
            (struct frame){ { at->row, at->col, size.rows, size.cols },
                            depth ? layout->nesting.levels[depth - 1] : LEVEL_NONE,
                            first,
                            count };
    return size;
}

static struct size measure(const struct box_sizes *sizes)
{
    return arrange(sizes, 0, 0, sizes->topo->core_count, NULL);
}

static int max_children(const struct box_sizes *sizes, int depth)
{
    const struct nesting *nesting = &sizes->layout->nesting;
    const int cores = sizes->topo->core_count;
    int most = 1;
    for (int first = 0, count; first < cores; first += count) {
        count =
            layout_run(sizes->topo, depth ? nesting->levels[depth - 1] : LEVEL_NONE, first, cores);
        int children = 0;
        for (int core = first; core < first + count; children++)
            core += child_cores(sizes, depth, core, first + count);
        most = int_max(most, children);
    }
    return most;
}

/* Lower is better. Of those that fit, the one whose shape is nearest the room's, with few gaps and
 * the outer frames side by side: that is what sets scatter apart from bunch. */
static double cost_of(const struct box_sizes *sizes, struct size room)
{
    const struct size size = measure(sizes);
    if (size.cols > room.cols)
        return 1e12 + size.cols;
    if (size.rows > room.rows)
        return 1e9 + size.rows;
    const double high = (double)size.rows / room.rows, wide = (double)size.cols / room.cols;
    return (high > wide ? high : wide) * size.rows * size.cols / (sizes->columns[0] > 1 ? 2 : 1);
}

static void search(struct box_sizes *sizes, int depth, int across, struct size room,
                   struct box_sizes *best, double *least)
{
    if (depth > sizes->layout->nesting.count) {
        const double cost = cost_of(sizes, room);
        if (cost < *least) {
            *least = cost;
            *best = *sizes;
        }
        return;
    }
    const int children = max_children(sizes, depth);
    for (int columns = 1; columns <= int_min(children, MAX_COLUMNS); columns++) {
        if (columns > 1 && across * columns * CORE_COLS > room.cols + 2 * CORE_COLS)
            break;
        sizes->columns[depth] = columns;
        search(sizes, depth + 1, across * columns, room, best, least);
    }
}

void layout_boxes(struct layout *layout, const struct topo *topo, struct size room)
{
    const struct size core = { CORE_TEXT_ROWS + topo->smt, CORE_COLS };
    struct box_sizes sizes = { topo, layout, { 1, 1, 1, 1, 1 }, core }, best = sizes;
    double least = 1e18;
    search(&sizes, 0, 1, room, &best, &least);
    for (sizes = best; ++sizes.core.cols <= MAX_CORE_COLS && measure(&sizes).cols <= room.cols;)
        best = sizes;
    /* Spare rows go to a graph in each core. A low one would pass for another PU's bar. */
    sizes = best;
    for (sizes.core.rows += LOWEST_GRAPH; sizes.core.rows <= core.rows + HIGHEST_GRAPH &&
                                          measure(&sizes).rows + NOTE_ROWS <= room.rows;
         sizes.core.rows++)
        best = sizes;
    layout->size = arrange(&best, 0, 0, topo->core_count, &(struct rect){ 0 });
}
