/* Paints a tree as nested boxes. */
#include "draw/tree/tree.h"
#include "draw/widgets.h"
#include "model/activity.h"

enum { MIN_PREFIX_COLS = 16 };

/* Badges for the ranks that `wanted` picks, as many as fit before `end`, and a count of
 * the rest. */
static void paint_badges(struct region region, const struct core_map *map, int row, int col,
                         int end, hwloc_const_bitmap_t wanted, bool marks_unpinned)
{
    int left = hwloc_bitmap_weight(wanted);
    const bool alone = left == 1;
    EACH_BIT (i, wanted) {
        const struct rank *rank = &map->node->ranks.items[i];
        const char *mark = marks_unpinned && map->ranks[i].unpinned ? "~" : "";
        struct label badge = text_label(" %s %s%ld ", job_noun(rank->job), mark, rank->number);
        if (!alone || col + text_cols(badge.text) > end)
            badge = text_label(" %s%ld ", mark, rank->number);
        const int reserved = left > 1 ? text_cols(text_label("+%d", left - 1).text) : 0;
        if (col + text_cols(badge.text) + reserved > end) {
            region_text(region_line(region, row, col, end - col), ROLE_TEXT,
                        text_label("+%d", left).text);
            return;
        }
        col = region_print(region, row, col, core_map_badge_style(map, rank), "%s", badge.text);
        left--;
    }
}

static void paint_occupants(struct region region, const struct core_map *map, int core,
                            struct rect inner)
{
    const struct core_entry *entry = &map->cores[core];
    LOCAL_BITMAP(here);
    int end = inner.col + inner.cols;
    for (size_t i = 0; entry->count && i < map->node->ranks.count; i++)
        if (core_map_has(map, core, i))
            hwloc_bitmap_set(here, (unsigned)i);
    if (entry->marked)
        region_put(region, inner.row, --end, ROLE_ALERT, '!');
    else if (entry->noted)
        region_put(region, inner.row, --end, STYLE_REVERSE | STYLE_BOLD, 'i');
    if (entry->other && entry->count)
        region_put(region, inner.row, --end, ROLE_WARNING, '*');
    const struct label threads = entry->threads == 1 ? text_label("t%d", entry->first_thread)
                                                     : text_label("%d thr", entry->threads);
    if (entry->threads &&
        end - inner.col >= text_cols(threads.text) + entry->count * (map->digits + 3))
        end = region_right(region, inner.row, end, entry->threads > 1 ? ROLE_TEXT : ROLE_MUTED,
                           threads.text);
    if (entry->count)
        paint_badges(region, map, inner.row, inner.col, end, here, true);
    else
        region_text(region_line(region, inner.row, inner.col, end - inner.col), ROLE_MUTED,
                    entry->other        ? text_label("* %s", entry->other->program->command).text
                    : entry->is_outside ? "not in this job"
                                        : "-");
}

/* What the core's first rank does, and the core's numbers. */
static void paint_activity(struct region line, const struct tree *tree, int core)
{
    const struct rank *rank = tree->map->cores[core].rank;
    const bool bars_have_numbers = tree->map->node->machine.topo->smt > 1 && !tree->is_plan;
    const int end = bars_have_numbers
                        ? line.cols + 1
                        : region_right(line, 0, line.cols, ROLE_MUTED,
                                       tree_pu_label(tree, core, (size_t)line.cols).text);
    if (!rank || tree->is_plan)
        return;
    const float mpi = activity_shares(rank).percent[CODE_MPI];
    const struct label share = text_label("MPI %.0f%%", mpi),
                       both = text_label("%.40s  %s", rank->process->program->command, share.text);
    const char *text = rank->process->program->command;
    if (mpi >= 1 && text_cols(share.text) < end)
        text = text_cols(both.text) < end ? both.text : share.text;
    region_text(region_line(line, 0, 0, end - 1), ROLE_MUTED, text);
}

/* A core's several bars have their numbers before them. */
static void paint_bar(struct region line, const struct tree *tree, int index, int style)
{
    const struct topo *topo = tree->map->node->machine.topo;
    const int pu = topo->pu_order[index];
    const struct core_load load = core_map_pu_load(tree->map, pu);
    int col = 0;
    if (topo->smt > 1)
        col = region_print(line, 0, 0, ROLE_MUTED, "%s%-*d ",
                           line.cols < MIN_PREFIX_COLS ? ""
                           : tree->logical             ? "L#"
                                                       : "P#",
                           text_cols(text_label("%d", hwloc_bitmap_last(topo->pus)).text),
                           tree->logical ? index : pu);
    draw_bar(region_line(line, 0, col, line.cols - 5 - col), style, load);
    region_right(line, 0, line.cols, load.busy >= IDLE_BELOW ? ROLE_TEXT : ROLE_MUTED,
                 percent_text(load.busy).text);
}

static void paint_core(struct region region, const struct tree *tree, int core)
{
    const struct node *node = tree->map->node;
    const struct topo *topo = node->machine.topo;
    const struct rect rect = tree->layout->cores[core];
    const bool chosen = core == tree->cursor;
    const int style = core_map_bar_style(tree->map, core);
    struct rect inner = { rect.row + 1, rect.col + 2, 1, rect.cols - 4 };
    region_box(region_part(region, rect), chosen ? ROLE_ACCENT | STYLE_BOLD : ROLE_FRAME, chosen);
    region_print(region, rect.row, rect.col + 1, chosen ? ROLE_ACCENT | STYLE_BOLD : ROLE_TEXT,
                 " Core %d ", core);
    paint_occupants(region, tree->map, core, inner);
    inner.row++;
    paint_activity(region_part(region, inner), tree, core);
    for (int i = topo->core_start[core]; !tree->is_plan && i < topo->core_start[core + 1]; i++) {
        inner.row++;
        paint_bar(region_part(region, inner), tree, i, style);
    }
    inner.row = rect.row + 4 + topo->smt;
    inner.rows = rect.row + rect.rows - 1 - inner.row;
    if (inner.rows > 0 && tree->intervals)
        region_print(region, inner.row - 1, inner.col, ROLE_MUTED, "history");
    draw_graph(region_part(region, inner), style == ROLE_TEXT ? ROLE_MUTED : style,
               (struct load_series){ .busy = history_of_core(node, core) }, tree->intervals);
}

/* An unpinned rank is listed on the narrowest frame that holds its mask. */
static void paint_unpinned(struct region region, const struct tree *tree)
{
    const struct core_map *map = tree->map;
    LOCAL_BITMAP(listed);
    LOCAL_BITMAP(here);
    LOCAL_BITMAP(cpus);
    for (size_t f = tree->layout->frame_count; f-- > 0;) {
        const struct frame *frame = &tree->layout->frames[f];
        hwloc_bitmap_zero(cpus);
        hwloc_bitmap_zero(here);
        for (int core = frame->first; core < frame->first + frame->count; core++)
            hwloc_bitmap_or(cpus, cpus, map->node->machine.topo->cores[core]->cpuset);
        for (unsigned i = 0; i < map->node->ranks.count; i++)
            if (map->ranks[i].unpinned && !hwloc_bitmap_isset(listed, i) &&
                hwloc_bitmap_isincluded(map->node->ranks.items[i].cpus, cpus))
                hwloc_bitmap_set(here, i);
        if (hwloc_bitmap_iszero(here))
            continue;
        hwloc_bitmap_or(listed, listed, here);
        const struct rect rect = frame->rect;
        const int row = rect.row + rect.rows - 1;
        const int col =
            region_print(region, row, rect.col + 1, ROLE_MUTED, " ~ may move within this: ");
        paint_badges(region, map, row, col, rect.col + rect.cols - 1, here, false);
    }
}

void tree_paint_boxes(struct region region, const struct tree *tree)
{
    for (size_t f = 0; f < tree->layout->frame_count; f++) {
        region_box(region_part(region, tree->layout->frames[f].rect), ROLE_FRAME, false);
        tree_paint_title(region, tree, &tree->layout->frames[f]);
    }
    for (int core = 0; core < tree->map->node->machine.topo->core_count; core++)
        paint_core(region, tree, core);
    tree_paint_colours(region, tree, 1);
    paint_unpinned(region, tree);
}
