/* A run of a node's cores on one line. */
#include "ui/views/strip.h"

#include <stdlib.h>

#include "ui/marks.h"
#include "ui/tree/layout.h"
#include "util/alloc.h"

enum { MOST_PARTS = 8, WIDEST_CORE = 8 };

int strip_parts(const struct topo *topo)
{
    const struct domains *sockets = &topo->levels[LEVEL_SOCKET];
    return sockets->judges && sockets->count <= MOST_PARTS ? sockets->count : 1;
}

static int ascending(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static float median_load(const struct node *node)
{
    float *loads = alloc_zeroed((size_t)node->topo->core_count, sizeof *loads);
    size_t count = 0;
    for (int core = 0; core < node->topo->core_count; core++)
        count += !isnan(loads[count] = node_core_busy(node, core));
    qsort(loads, count, sizeof *loads, ascending);
    const float median = count ? loads[count / 2] : 0;
    free(loads);
    return median;
}

/* A mean would hide one idle core among busy ones. */
static int most_telling(const struct node *node, int first, int end, float median)
{
    int best = first;
    for (int core = first + 1; core < end; core++)
        if (!(fabsf(node_core_busy(node, core) - median) <=
              fabsf(node_core_busy(node, best) - median)))
            best = core;
    return best;
}

/* The core whose seat speaks for several: one with a finding, or else the first with a rank. */
static int most_occupied(const struct seats *seats, int first, int end)
{
    int best = first;
    for (int core = end - 1; core >= first; core--) {
        if (seats->cores[core].marked)
            return core;
        best = seats->cores[core].rank ? core : best;
    }
    return best;
}

/* With room to spare, a core shows its rank too. */
static void paint_core(struct canvas *canvas, struct rect rect, const struct seats *seats, int core,
                       float busy)
{
    const struct seat *seat = &seats->cores[core];
    const bool stale = seats->node->state != NODE_UP, roomy = rect.cols > seats->digits + 1;
    const int style = stale ? ROLE_MUTED : seat->marked ? ROLE_ALERT : seats_bar_style(seats, core);
    int col = rect.col;
    if (roomy && seat->rank && seat->kind != SEAT_CARRIED)
        col = canvas_print(canvas, rect.row, col,
                           stale || seat->marked ? style : seats_chip_style(seats, seat->rank),
                           "%*ld", seats->digits, seat->rank->number);
    for (; col < rect.col + rect.cols - (rect.cols > 2); col++)
        mark_load(canvas, rect.row, col, style, busy, roomy);
}

/* The level whose borders get gaps: the outermost within a part for which there is room. */
static enum level gap_level(const struct topo *topo, int parts, int spare)
{
    for (enum level level = LEVEL_NUMA; level <= LEVEL_L3; level++) {
        const struct domains *domains = &topo->levels[level];
        if (domains->judges && domains->count > parts &&
            (domains->count + parts - 1) / parts - 1 <= spare)
            return level;
    }
    return LEVEL_NONE;
}

int strip_paint(struct canvas *canvas, struct rect rect, const struct seats *seats, int part)
{
    const struct topo *topo = seats->node->topo;
    const int parts = strip_parts(topo), cores = topo->core_count;
    const enum level outer = parts > 1 ? LEVEL_SOCKET : LEVEL_NONE;
    int first = 0, count = 0, widest = 1;
    for (int p = 0, core = 0, run; core < cores; p++, core += run) {
        run = layout_run(topo, outer, core, cores);
        widest = int_max(widest, run);
        first = p == part ? core : first;
        count = p == part ? run : count;
    }
    if (rect.cols < 1)
        return widest;
    int each = 1;
    while (each * rect.cols < widest)
        each *= 2;
    const int chars = 1 + (widest - 1) / each, width = int_min(rect.cols / chars, WIDEST_CORE);
    const enum level gaps = gap_level(topo, parts, rect.cols - chars * width);
    const float median = each > 1 ? median_load(seats->node) : 0;
    for (int core = first, col = rect.col; core < first + count; core += each, col += width) {
        if (gaps != LEVEL_NONE && core > first &&
            layout_run(topo, gaps, core - each, core + 1) <= each)
            col++;
        const int end = int_min(core + each, first + count);
        paint_core(canvas, (struct rect){ rect.row, col, 1, width }, seats,
                   most_occupied(seats, core, end),
                   node_core_busy(seats->node, most_telling(seats->node, core, end, median)));
    }
    return each;
}
