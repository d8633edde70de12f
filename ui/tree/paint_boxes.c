/* Paints a tree as nested boxes. */
#include "ui/tree/tree.h"
#include "ui/widgets.h"

/* Badges for the ranks that `wanted` picks, as many as fit before `end`, and a count of
 * the rest. */
static void paint_badges(struct region region, const struct core_map *map, int row, int col,
                         int end, hwloc_const_bitmap_t wanted, bool marks_unpinned)
{
    int left = hwloc_bitmap_weight(wanted);
    const bool alone = left == 1;
    EACH_BIT (i, wanted) {
        const struct rank *rank = &map->node->ranks[i];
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
    for (size_t i = 0; entry->count && i < map->node->rank_count; i++)
        if (core_map_has(map, core, i))
            hwloc_bitmap_set(here, (unsigned)i);
    if (entry->marked)
        region_put(region, inner.row, --end, ROLE_ALERT, '!');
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
                    entry->other ? text_label("* %s", entry->other->command).text : "-");
}

static void paint_hardware(struct region region, const struct tree *tree, int core,
                           struct rect inner)
{
    static const hwloc_obj_type_t caches[] = { HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE };
    const struct topo *topo = tree->map->node->topo;
    const int end = region_right(region, inner.row, inner.col + inner.cols, ROLE_TEXT,
                                 tree_pu_label(tree, core, (size_t)inner.cols).text);
    for (int i = 0, col = inner.col; i < 2; i++) {
        hwloc_obj_t cache =
            hwloc_get_ancestor_obj_by_type(topo->tree, caches[i], topo->cores[core]);
        if (!cache || !hwloc_bitmap_isequal(cache->cpuset, topo->cores[core]->cpuset))
            continue;
        const struct label size =
            text_label("L%d %s ", i + 1, text_cache_size(cache->attr->cache.size).text);
        if (col + text_cols(size.text) <= end)
            col = region_print(region, inner.row, col, ROLE_MUTED, "%s", size.text) + 1;
    }
}

static void paint_core(struct region region, const struct tree *tree, int core)
{
    const struct node *node = tree->map->node;
    const struct topo *topo = node->topo;
    const struct rect rect = tree->layout->cores[core];
    const bool chosen = core == tree->cursor;
    const int style = core_map_bar_style(tree->map, core);
    struct rect inner = { rect.row + 1, rect.col + 2, 1, rect.cols - 4 };
    region_box(region_part(region, rect), chosen ? ROLE_ACCENT | STYLE_BOLD : ROLE_FRAME, chosen);
    region_print(region, rect.row, rect.col + 1, chosen ? ROLE_ACCENT | STYLE_BOLD : ROLE_TEXT,
                 " Core %d ", core);
    paint_hardware(region, tree, core, inner);
    inner.row++;
    paint_occupants(region, tree->map, core, inner);
    for (int i = topo->core_start[core]; !tree->unloaded && i < topo->core_start[core + 1]; i++) {
        const float busy = node_pu_busy(node, topo->pu_order[i]);
        draw_bar(region_line(region, ++inner.row, inner.col, inner.cols - 5), style,
                 core_map_pu_load(tree->map, topo->pu_order[i]));
        region_right(region, inner.row, inner.col + inner.cols,
                     busy >= IDLE_BELOW ? ROLE_TEXT : ROLE_MUTED, percent_text(busy).text);
    }
    inner.row = rect.row + 4 + topo->smt; /* after a blank row */
    inner.rows = rect.row + rect.rows - 1 - inner.row;
    draw_graph(region_part(region, inner), style == ROLE_TEXT ? ROLE_MUTED : style,
               history_of_core(node, core), tree->intervals);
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
            hwloc_bitmap_or(cpus, cpus, map->node->topo->cores[core]->cpuset);
        for (unsigned i = 0; i < map->node->rank_count; i++)
            if (map->ranks[i].unpinned && !hwloc_bitmap_isset(listed, i) &&
                hwloc_bitmap_isincluded(map->node->ranks[i].cpus, cpus))
                hwloc_bitmap_set(here, i);
        if (hwloc_bitmap_iszero(here))
            continue;
        hwloc_bitmap_or(listed, listed, here);
        const struct rect rect = frame->rect;
        const int row = rect.row + rect.rows - 1;
        const int col = region_print(region, row, rect.col + 1, ROLE_MUTED, " ~ roam here ");
        paint_badges(region, map, row, col, rect.col + rect.cols - 1, here, false);
    }
}

void tree_paint_boxes(struct region region, const struct tree *tree)
{
    for (size_t f = 0; f < tree->layout->frame_count; f++) {
        region_box(region_part(region, tree->layout->frames[f].rect), ROLE_FRAME, false);
        tree_paint_title(region, tree, &tree->layout->frames[f]);
    }
    for (int core = 0; core < tree->map->node->topo->core_count; core++)
        paint_core(region, tree, core);
    paint_unpinned(region, tree);
}
