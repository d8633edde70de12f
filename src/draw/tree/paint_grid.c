/* Paints a tree as rows of cells. */

#include "draw/tree/tree.h"
#include "draw/widgets.h"
#include "util/alloc.h"
#include "util/buffer.h"

enum { MIN_BAR = 3, MIN_GRAPH_CELL_ROWS = 4 };

/* The dense grid has no room for long numbers, so it counts from the node's lowest rank. */
static long offset_of(const struct tree *tree)
{
    return tree->layout->zoom == ZOOM_DENSE && tree->map->digits > 3 ? tree->map->lowest : 0;
}

/* The mean load of some cores, without what is known to be spinning. */
static float work_of(const struct core_map *map, int first, int count)
{
    float sum = 0;
    for (int core = first; core < first + count; core++) {
        const struct core_load load = core_map_core_load(map, core);
        sum += load.busy - load.waiting;
    }
    return sum / (float)count;
}

static void paint_rank(struct region region, const struct tree *tree, int core)
{
    const struct core_map *map = tree->map;
    const struct core_entry *entry = &map->cores[core];
    const struct rect rect = tree->layout->cores[core];
    const int digits = tree->layout->digits, end = rect.col + digits;
    const int lead = tree->layout->zoom == ZOOM_GRID && map->digits < digits ? 1 : 0;
    if (!entry->rank) {
        region_put(region, rect.row, end - 1, ROLE_MUTED,
                   entry->other        ? '*'
                   : entry->is_outside ? ' '
                                       : '-');
    } else if (entry->kind == CORE_CONTINUED) {
        const bool last =
            core + 1 == map->node->machine.topo->core_count || entry[1].rank != entry->rank;
        const int style = core_map_bar_style(map, core);
        region_fill(region_line(region, rect.row, rect.col + lead, digits - lead), style, L'─');
        region_put(region, rect.row, end - 1, style, last ? L'┤' : L'─');
    } else {
        const struct label number = text_label("%ld", entry->rank->number - offset_of(tree));
        /* In the dense grid, badges would outshine the load. */
        const int style = tree->layout->zoom == ZOOM_GRID ? core_map_badge_style(map, entry->rank)
                          : map->ranks[entry->rank - map->node->ranks.items].dimmed ? ROLE_MUTED
                                                                                    : ROLE_TEXT;
        region_fill(region_line(region, rect.row, rect.col + lead, digits - lead), style, ' ');
        const int start = region_right(region, rect.row, end, style, number.text);
        if (entry->kind == CORE_UNPINNED)
            region_put(region, rect.row, start > rect.col ? start - 1 : end,
                       start > rect.col + lead ? style : ROLE_TEXT, '~');
    }
    if (tree->layout->zoom != ZOOM_GRID) {
        if (entry->marked)
            region_right(region, rect.row, end, ROLE_ALERT,
                         entry->rank ? text_label("%ld", entry->rank->number - offset_of(tree)).text
                                     : "!");
    } else if (entry->marked) {
        region_put(region, rect.row, end, ROLE_ALERT, '!');
    } else if (entry->noted) {
        region_put(region, rect.row, end, STYLE_REVERSE | STYLE_BOLD, 'i');
    } else if (entry->count > 1 || (entry->other && entry->rank)) {
        region_put(region, rect.row, end, entry->count > 1 ? ROLE_TEXT : ROLE_WARNING,
                   entry->count > 1 ? '+' : '*');
    }
}

static void paint_loads(struct region region, const struct tree *tree, int core)
{
    const struct node *node = tree->map->node;
    const struct topo *topo = node->machine.topo;
    const struct rect rect = tree->layout->cores[core];
    const int style = core_map_bar_style(tree->map, core), digits = tree->layout->digits;
    if (tree->map->cores[core].is_outside && node_core_busy(node, core) < IDLE_BELOW)
        return;
    if (tree->layout->zoom != ZOOM_GRID) {
        draw_work(region_line(region, rect.row, rect.col + digits, 1), style,
                  core_map_core_load(tree->map, core));
        if (tree->map->cores[core].marked)
            region_put(region, rect.row, rect.col + digits, ROLE_ALERT, '!');
        return;
    }
    const int each = (rect.cols - digits - 1) / topo->smt;
    for (int i = topo->core_start[core], col = rect.col + digits + 1;
         i < topo->core_start[core + 1]; i++) {
        const struct core_load load = core_map_pu_load(tree->map, topo->pu_order[i]);
        if (each > MIN_BAR)
            draw_bar(region_line(region, rect.row, col, each - 1), style, load);
        else
            draw_work(region_line(region, rect.row, col, 1), style, load);
        col += each > MIN_BAR ? each : 1;
    }
}

/* Where the last core's numbers do not fit, all cores show just their first. */
static struct label numbers_of(const struct tree *tree, int core, int cols)
{
    const struct topo *topo = tree->map->node->machine.topo;
    if (text_cols(tree_pu_label(tree, topo->core_count - 1, sizeof(struct label)).text) <= cols)
        return tree_pu_label(tree, core, sizeof(struct label));
    const int first = topo->core_start[core];
    return tree->logical ? text_label("L#%d", first) : text_label("P#%d", topo->pu_order[first]);
}

static bool is_stacked(const struct core_entry *entry)
{
    return entry->count > 1 && (entry->marked || entry->kind != CORE_UNPINNED);
}

/* All ranks of a core if there is room, or else the first with the count of the rest. */
static void paint_stack(struct region region, const struct tree *tree, int core)
{
    const struct core_entry *entry = &tree->map->cores[core];
    const struct rect rect = tree->layout->cores[core];
    const int room = rect.cols - (tree->layout->zoom == ZOOM_GRID && rect.cols > 5 ? 2 : 0),
              style = entry->marked ? ROLE_ALERT : STYLE_REVERSE;
    const long first = entry->rank->number - offset_of(tree);
    struct label text = offset_of(tree) ? text_label("%ld+%d", first, entry->count - 1)
                                        : core_map_ranks_on(tree->map, core);
    if (text_cols(text.text) > room)
        text = text_label("%ld+%d", first, entry->count - 1);
    if (text_cols(text.text) > rect.cols)
        text = text_label("%ld+", first);
    const int cols = int_clamp(text_cols(text.text), tree->layout->digits + 1, rect.cols);
    region_fill(region_line(region, rect.row, rect.col, cols), ROLE_TEXT, ' ');
    region_right(region, rect.row, rect.col + cols, style, text.text);
}

static void paint_cell(struct region region, const struct tree *tree, int core)
{
    const struct rect rect = tree->layout->cores[core];
    if (tree->layout->digits)
        paint_rank(region, tree, core);
    if (!tree->is_plan)
        paint_loads(region, tree, core);
    if (tree->layout->digits && is_stacked(&tree->map->cores[core]))
        paint_stack(region, tree, core);
    if (rect.rows > 1 && !tree->map->cores[core].is_outside) {
        const struct label pus = numbers_of(tree, core, rect.cols - 1);
        const struct label busy = percent_text(work_of(tree->map, core, 1));
        const int width = text_cols(pus.text);
        if (width < rect.cols)
            region_print(region, rect.row + 1, rect.col + 1, ROLE_MUTED, "%s", pus.text);
        if (width + 7 <= rect.cols && !tree->is_plan)
            region_print(region, rect.row + 1, rect.col + width + 2, ROLE_TEXT, "%s", busy.text);
    }
    const int style = core_map_bar_style(tree->map, core);
    if (rect.rows >= MIN_GRAPH_CELL_ROWS && !tree->map->cores[core].is_outside)
        draw_graph(region_part(region, (struct rect){ rect.row + 2, rect.col + 1, rect.rows - 3,
                                                      rect.cols - 2 }),
                   style == ROLE_TEXT ? ROLE_MUTED : style,
                   (struct load_series){ .busy = history_of_core(tree->map->node, core) },
                   tree->intervals);
    if (core != tree->cursor)
        return;
    if (tree->layout->digits && region_glyph(region, rect.row, rect.col) == ' ')
        region_put(region, rect.row, rect.col, ROLE_TEXT, '>');
    region_restyle(region_line(region, rect.row, rect.col, int_max(tree->layout->digits, 1)),
                   STYLE_REVERSE | STYLE_BOLD);
}

/* The numbers before a row, with a bracket along the rows of one domain. */
static void paint_row(struct region region, const struct tree *tree, int first, int count)
{
    const struct layout *layout = tree->layout;
    const struct topo *topo = tree->map->node->machine.topo;
    const int row = layout->cores[first].row, next = first + count;
    int end = 1 + LABEL_COLS;
    for (int i = 0; i < layout->columns.count; i++, end += LABEL_COLS) {
        const enum level level = layout->columns.levels[i];
        const int *of_core = topo->levels[level].of_core;
        const bool starts = !first || of_core[first - 1] != of_core[first];
        const bool goes_on = next < topo->core_count && of_core[next] == of_core[first];
        if (starts && of_core[first] >= 0)
            region_right(region, row, end - 1, ROLE_TEXT,
                         text_label("%u", tree_domain_number(topo, level, of_core[first])).text);
        if (goes_on)
            region_fill(
                region_part(region, (struct rect){ row, end - 1, layout->cores[first].rows, 1 }),
                ROLE_FRAME, L'│');
        if (starts == goes_on)
            region_put(region, row, end - 1, ROLE_FRAME, starts ? L'┌' : L'└');
    }
    region_right(region, row, end - 1, ROLE_MUTED, text_label("%d", first).text);
    for (int core = first + 1; core < next; core++) {
        const struct rect before = layout->cores[core - 1];
        if (layout->cores[core].col > before.col + before.cols)
            region_put(region, row, layout->cores[core].col - 1, ROLE_FRAME, L'│');
    }
    if (layout->busy_column && !tree->is_plan)
        region_right(region, row, region.cols - 2, ROLE_TEXT,
                     percent_text(work_of(tree->map, first, count)).text);
}

static void paint_heading(struct region region, const struct tree *tree, int first, int count)
{
    const struct layout *layout = tree->layout;
    int end = 1 + LABEL_COLS;
    for (int i = 0; i < layout->columns.count; i++, end += LABEL_COLS)
        region_right(region, 0, end - 1, ROLE_MUTED,
                     level_names[layout->columns.levels[i]].heading);
    region_right(region, 0, end - 1, ROLE_MUTED, "core");
    for (int i = 0; i < count; i += layout->digits ? 1 : 8) {
        const struct label offset = text_label("+%d", i);
        const int col = layout->cores[first + i].col;
        region_right(region, 0, col + (layout->digits ? layout->digits : text_cols(offset.text)),
                     ROLE_MUTED, offset.text);
    }
    if (layout->busy_column && !tree->is_plan)
        region_right(region, 0, region.cols - 2, ROLE_MUTED,
                     tree->map->node->history.rank_load.is_sampled ? "work" : "busy");
}

/* The signs that are to be seen. The caller frees it. */
static char *signs_text(const struct tree *tree, bool ascii)
{
    enum { WAITS, EMPTY, UNPINNED, SEVERAL, OTHER, SIGNS };
    const char *const texts[SIGNS] = { ascii ? ": waits in MPI or OpenMP"
                                             : "░ waits in MPI or OpenMP",
                                       "- no rank", "~ may move", "+ several ranks",
                                       "* other work" };
    bool seen[SIGNS] = { false };
    int stacked = -1;
    for (int core = 0; core < tree->map->node->machine.topo->core_count; core++) {
        const struct core_entry *entry = &tree->map->cores[core];
        const struct core_load load = core_map_core_load(tree->map, core);
        seen[WAITS] |= !tree->is_plan && 2 * load.waiting > load.busy;
        seen[EMPTY] |= tree->layout->digits && !entry->rank && !entry->is_outside;
        seen[UNPINNED] |= tree->layout->digits && entry->kind == CORE_UNPINNED;
        seen[SEVERAL] |= tree->layout->zoom == ZOOM_GRID && entry->count > 1 && !is_stacked(entry);
        stacked = stacked < 0 && is_stacked(entry) ? core : stacked;
        seen[OTHER] |= tree->layout->digits && entry->other;
    }
    struct buffer text = { 0 };
    if (stacked >= 0)
        buffer_printf(&text, " core %d has ranks %s ", stacked,
                      core_map_ranks_on(tree->map, stacked).text);
    for (int sign = 0; sign < SIGNS; sign++)
        if (seen[sign])
            buffer_printf(&text, " %s ", texts[sign]);
    return buffer_take(&text);
}

/* What a cell holds is left out first. */
static void paint_legend(struct region region, const struct tree *tree)
{
    static const char *const cells[] = { [ZOOM_GRID] = " rank, then each CPU's load ",
                                         [ZOOM_DENSE] = " rank, then the core's load ",
                                         [ZOOM_STRIP] = " each core's load " };
    const struct region line = region_line(region, region.rows - 1, 0, region.cols - 1);
    AUTO_FREE char *signs = signs_text(tree, region.ascii);
    int col = 1;
    if (offset_of(tree))
        col = region_print(line, 0, col, ROLE_TEXT | STYLE_BOLD, " add %ld to each rank ",
                           offset_of(tree));
    const int end = tree_paint_colours(
        region, tree, col + (tree->map->colouring.by == COLOUR_BY_RANK ? text_cols(signs) : 0));
    const char *what = tree->layout->cores->rows >= MIN_GRAPH_CELL_ROWS
                           ? " rank, then each CPU's load; below, the core's history "
                           : cells[tree->layout->zoom];
    if (!tree->is_plan && col + text_cols(what) + text_cols(signs) <= end)
        col = region_print(line, 0, col, ROLE_MUTED, "%s", what);
    region_text(region_line(line, 0, col, end - col), ROLE_MUTED, signs);
}

void tree_paint_grid(struct region region, const struct tree *tree)
{
    const struct layout *layout = tree->layout;
    const int cores = tree->map->node->machine.topo->core_count;
    for (size_t f = 0; f < layout->frame_count; f++) {
        const struct rect rect = layout->frames[f].rect;
        region_box(region_part(region, rect), ROLE_FRAME, false);
        if (f) {
            region_put(region, rect.row, 0, ROLE_FRAME, L'├');
            region_put(region, rect.row, rect.cols - 1, ROLE_FRAME, L'┤');
        }
        tree_paint_title(region, tree, &layout->frames[f]);
    }
    int longest = 0, longest_first = 0;
    for (int first = 0, count; first < cores; first += count) {
        for (count = 1;
             first + count < cores && layout->cores[first + count].row == layout->cores[first].row;)
            count++;
        paint_row(region, tree, first, count);
        longest_first = count > longest ? first : longest_first;
        longest = int_max(longest, count);
    }
    for (int core = 0; core < cores; core++)
        paint_cell(region, tree, core);
    paint_heading(region, tree, longest_first, longest);
    paint_legend(region, tree);
}
