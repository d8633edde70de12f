/* A run of a node's cores on one line. */
#include "ui/views/strip.h"

#include <stdlib.h>

#include "draw/tree/layout.h"
#include "draw/widgets.h"
#include "util/alloc.h"

enum { MAX_PARTS = 8, MAX_CORE_COLS = 8 };

int strip_parts(const struct topo *topo)
{
    const struct domains *sockets = &topo->levels[LEVEL_SOCKET];
    return sockets->is_significant && sockets->count <= MAX_PARTS ? sockets->count : 1;
}

static int ascending(const void *a, const void *b)
{
    return COMPARE(*(const float *)a, *(const float *)b);
}

static float work_of(const struct core_map *map, int core)
{
    const struct core_load load = core_map_core_load(map, core);
    return load.busy - load.waiting;
}

static float median_work(const struct core_map *map)
{
    const int cores = map->node->machine.topo->core_count;
    AUTO_FREE float *loads = alloc_zeroed((size_t)cores, sizeof *loads);
    size_t count = 0;
    for (int core = 0; core < cores; core++)
        if (!isnan(loads[count] = work_of(map, core)))
            count++;
    qsort(loads, count, sizeof *loads, ascending);
    return count ? loads[count / 2] : 0;
}

/* A mean would hide one idle core among busy ones, or one that works while the others wait. */
static int furthest_from_median(const struct core_map *map, int first, int end, float median)
{
    int best = first;
    for (int core = first + 1; core < end; core++)
        if (!(fabsf(work_of(map, core) - median) <= fabsf(work_of(map, best) - median)))
            best = core;
    return best;
}

/* The core that speaks for several: one with a warning, or else the first with a rank. Where colour
 * shows a figure, it is that of the core whose load is drawn. */
static int representative_core(const struct core_map *map, int first, int end, int unusual)
{
    int best = first;
    for (int core = end - 1; core >= first; core--) {
        if (map->cores[core].marked)
            return core;
        best = map->cores[core].rank ? core : best;
    }
    return map->colouring.by != COLOUR_BY_RANK && map->cores[unusual].rank ? unusual : best;
}

/* With room to spare, a core shows its rank too. */
static void paint_core(struct region cell, const struct core_map *map, int core,
                       struct core_load load)
{
    const struct core_entry *entry = &map->cores[core];
    const bool stale = map->node->link.state != NODE_UP, roomy = cell.cols > map->digits + 1;
    int style = entry->marked ? ROLE_ALERT : core_map_bar_style(map, core);
    if (stale)
        style = ROLE_MUTED;
    int col = 0;
    if (roomy && entry->rank && entry->kind != CORE_CONTINUED)
        col = region_print(cell, 0, 0,
                           stale || entry->marked ? style : core_map_badge_style(map, entry->rank),
                           "%*ld", map->digits, entry->rank->number);
    const int end = cell.cols > 2 ? cell.cols - 1 : cell.cols; /* a gap, if there is room */
    for (; col < end; col++)
        draw_work(region_line(cell, 0, col, 1), style, load);
    if (entry->marked)
        region_put(cell, 0, end - 1, style, '!');
}

/* The level whose borders get gaps: the outermost within a part for which there is room. */
static enum level gap_level(const struct topo *topo, int parts, int spare)
{
    for (enum level level = LEVEL_NUMA; level <= LEVEL_L3; level++) {
        const struct domains *domains = &topo->levels[level];
        if (domains->is_significant && domains->count > parts &&
            (domains->count + parts - 1) / parts - 1 <= spare)
            return level;
    }
    return LEVEL_NONE;
}

int strip_paint(struct region line, const struct core_map *map, int part)
{
    const struct topo *topo = map->node->machine.topo;
    const int parts = strip_parts(topo), cores = topo->core_count;
    const enum level outer = parts > 1 ? LEVEL_SOCKET : LEVEL_NONE;
    int first = 0, count = 0, widest = 1;
    for (int p = 0, core = 0, run; core < cores; p++, core += run) {
        run = layout_run(topo, outer, core, cores);
        widest = int_max(widest, run);
        first = p == part ? core : first;
        count = p == part ? run : count;
    }
    if (line.cols < 1)
        return widest;
    int each = 1;
    while (each * line.cols < widest)
        each *= 2;
    const int chars = 1 + (widest - 1) / each, width = int_min(line.cols / chars, MAX_CORE_COLS);
    const enum level gaps = gap_level(topo, parts, line.cols - chars * width);
    const float median = each > 1 ? median_work(map) : 0;
    for (int core = first, col = 0; core < first + count; core += each, col += width) {
        if (gaps != LEVEL_NONE && core > first &&
            layout_run(topo, gaps, core - each, core + 1) <= each)
            col++;
        const int end = int_min(core + each, first + count);
        const int unusual = furthest_from_median(map, core, end, median);
        paint_core(region_line(line, 0, col, width), map,
                   representative_core(map, core, end, unusual), core_map_core_load(map, unusual));
    }
    return each;
}
