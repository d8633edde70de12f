/* The trees of the nodes as pictures. */
#include "sections/trees.h"

#include <string.h>

#include "draw/tree/device_rows.h"
#include "draw/tree/tree.h"
#include "findings/node_groups.h"
#include "sections/sentences.h"
#include "util/alloc.h"

enum { MAX_BOX_ROWS = 36, MOST_TREES_IN_HTML = 12, MOST_CPUS_IN_HTML = 4096 };

static struct layout layout_of(const struct page *page, const struct core_map *map)
{
    const struct topo *topo = map->node->machine.topo;
    struct layout layout =
        layout_create(topo, ZOOM_BOXES, (struct size){ 0, page->cols }, tree_digits(map));
    if (layout.size.rows <= MAX_BOX_ROWS && layout.size.cols <= page->cols)
        return layout;
    layout_clear(&layout);
    return layout_create(topo, ZOOM_GRID, (struct size){ 0, page->cols }, tree_digits(map));
}

/* What follows a node's name. The caller frees it. */
static char *heading_text(const struct node *node, const char *status_text)
{
    struct buffer text = { 0 };
    if (node_has_data(node))
        buffer_printf(&text, "%s", topo_shape(node->machine.topo).text);
    if (node_has_data(node) && !hwloc_bitmap_iszero(node->machine.topo->offline))
        buffer_printf(&text, ", %s offline", cpus_named(node->machine.topo->offline).text);
    if (node->machine.devices.gpu_count)
        buffer_printf(&text, ", %s", devices_text(&node->machine.devices, DEVICE_GPU).text);
    if (!isnan(sample_clock(&node->sample)))
        buffer_printf(&text, ", busy at %.0f MHz", sample_clock(&node->sample));
    if (node->same_as)
        buffer_printf(&text, ", the same node as %s", node->same_as->name);
    if (status_text)
        buffer_append(&text, ", ", "%s", status_text);
    return buffer_take(&text);
}

static struct canvas paint_node(const struct page *page, const struct analysis *analysis,
                                bool is_plan, const size_t *nodes, size_t count)
{
    const size_t index = *nodes;
    const struct cluster *cluster = analysis->cluster;
    const struct node *node = &cluster->nodes[index];
    AUTO_FREE char *status_text = node_status_text(cluster, node),
                   *own = heading_text(node, status_text),
                   *heading = count > 1
                                  ? alloc_printf("%s; alike: %s", own,
                                                 cluster_names(cluster, nodes + 1, count - 1).text)
                                  : alloc_string(own);
    AUTO_CLEAR(core_map_clear) struct core_map map = { 0 };
    AUTO_CLEAR(layout_clear) struct layout layout = { 0 };
    if (node_has_data(node)) {
        map = core_map_of(analysis, index, (struct colouring){ COLOUR_BY_RANK, 0 });
        layout = layout_of(page, &map);
    }
    const int device_rows =
        map.node ? device_rows_paint(region_to_measure(page->cols, false), &map) : 0;
    const int cols = int_max(page->cols, layout.size.cols),
              start = int_min(text_cols(node->name) + 2, cols / 2);
    const int head =
        int_max(region_wrap(region_to_measure(cols - start, page->ascii), ROLE_TEXT, heading), 1);
    struct canvas canvas = canvas_create(
        (struct size){ head + layout.size.rows + device_rows + 1, cols }, page->ascii);
    const struct region region = region_of(&canvas);
    region_text(region, ROLE_TEXT | STYLE_BOLD, node->name);
    region_wrap(region_part(region, (struct rect){ 0, start, head, cols - start }),
                status_text ? ROLE_WARNING : ROLE_TEXT, heading);
    const struct tree tree = { &map, &layout, .cursor = -1, .is_plan = is_plan,
                               .has_colour = page->depth >= DEPTH_8 };
    if (node_has_data(node))
        tree_paint(region_below(region, head), &tree, 0, 0);
    if (device_rows)
        device_rows_paint(region_part(region, (struct rect){ head + layout.size.rows, 0,
                                                             device_rows, page->cols }),
                          &map);
    return canvas;
}

static void show_key(struct page *page, size_t left_out)
{
    if (page->format != FORMAT_HTML)
        return;
    if (left_out)
        page_line(page, 0, "%s more, with less trouble.", text_count(left_out, "node").text);
    page_sentence(page, 0, ROLE_MUTED,
                  alloc_string("A number is a rank, and its colour follows the ranks' order. A "
                               "solid bar is work, a hollow one is waiting, and a dot is an idle "
                               "CPU. ! marks a warning, and + further ranks on the core."));
}

/* How many groups have a tree on a page of HTML, whose size is bounded. */
static size_t count_in_html(const struct node_groups *groups, const struct cluster *cluster)
{
    size_t count = 0;
    for (int cpus = 0;
         count < groups->count && count < MOST_TREES_IN_HTML && cpus < MOST_CPUS_IN_HTML; count++) {
        const struct topo *topo =
            cluster->nodes[groups->nodes[groups->items[count].first]].machine.topo;
        cpus += topo ? topo->pu_count + topo->core_count : 0;
    }
    return count;
}

void trees_show(struct page *page, const struct analysis *analysis, bool is_plan, bool folds)
{
    AUTO_CLEAR(node_groups_clear)
    struct node_groups groups = node_groups_worst_first(analysis, folds);
    const size_t most = count_in_html(&groups, analysis->cluster);
    size_t left_out = 0;
    page_heading(page, "Nodes");
    for (size_t i = 0; i < groups.count; i++) {
        const struct node_group *group = &groups.items[i];
        if (page->format == FORMAT_HTML && i >= most)
            left_out += group->count;
        else
            page_picture(page, paint_node(page, analysis, is_plan, &groups.nodes[group->first],
                                          group->count));
    }
    show_key(page, left_out);
}

/* More ranks or warnings show more. Failing that, the trees are renewed whenever the run's time has
 * doubled. */
void kept_trees_update(struct kept_trees *trees, const struct analysis *analysis)
{
    const struct page page = { .format = FORMAT_HTML, .cols = PAGE_COLS, .depth = DEPTH_256 };
    const size_t ranks = analysis->placements.rank_count,
                 warnings = findings_warnings(&analysis->engine.findings);
    const int order =
        ranks != trees->ranks ? COMPARE(ranks, trees->ranks) : COMPARE(warnings, trees->warnings);
    if (!ranks || order < 0 || (!order && analysis->cluster->now < 2 * trees->time))
        return;
    AUTO_CLEAR(node_groups_clear)
    struct node_groups groups = node_groups_worst_first(analysis, true);
    const size_t most = count_in_html(&groups, analysis->cluster);
    kept_trees_clear(trees);
    *trees =
        (struct kept_trees){ .time = analysis->cluster->now, .ranks = ranks, .warnings = warnings };
    EACH_ITEM (struct node_group, group, groups.items, groups.count) {
        if (trees->count == most)
            trees->left_out += group->count;
        else
            *ARRAY_PUSH(trees->canvases, trees->count) =
                paint_node(&page, analysis, false, &groups.nodes[group->first], group->count);
    }
}

void kept_trees_show(struct page *page, const struct kept_trees *trees)
{
    if (!trees || !trees->count)
        return;
    page_heading(page, "Nodes");
    page_line(page, 0, "After %s:", text_duration((double)trees->time / 1000).text);
    EACH_ITEM (struct canvas, kept, trees->canvases, trees->count) {
        const struct canvas copy =
            canvas_create((struct size){ kept->rows, kept->cols }, kept->ascii);
        memcpy(copy.cells, kept->cells,
               (size_t)kept->rows * (size_t)kept->cols * sizeof *copy.cells);
        page_picture(page, copy);
    }
    show_key(page, trees->left_out);
}

void kept_trees_clear(struct kept_trees *trees)
{
    for (size_t i = 0; i < trees->count; i++)
        canvas_destroy(&trees->canvases[i]);
    free(trees->canvases);
    *trees = (struct kept_trees){ 0 };
}
