/* What the painters of a tree share: the titles of frames. */
#include "draw/tree/tree.h"

#include "draw/widgets.h"
#include "util/alloc.h"

enum { MIN_NAMED_WAITING = 20 };

void tree_paint(struct region window, const struct tree *tree, int top, int left)
{
    const struct size size = tree->layout->size;
    const struct region whole =
        region_part(window, (struct rect){ -top, -left, size.rows, size.cols });
    if (tree->layout->zoom == ZOOM_BOXES)
        tree_paint_boxes(whole, tree);
    else
        tree_paint_grid(whole, tree);
}

int tree_paint_colours(struct region region, const struct tree *tree, int first)
{
    return colouring_legend(tree->map->colouring,
                            tree->has_colour ? tree->map->node->ranks.count : 0,
                            region_below(region, region.rows - 1), first, region.cols - 2);
}

struct digits tree_digits(const struct core_map *map)
{
    return (struct digits){ map->digits, map->span_digits, map->rank_cores };
}

struct label tree_pu_label(const struct tree *tree, int core, size_t width)
{
    const struct topo *topo = tree->map->node->machine.topo;
    const int first = topo->core_start[core], last = topo->core_start[core + 1] - 1;
    if (tree->logical)
        return first == last ? text_label("L#%d", first) : text_label("L#%d-%d", first, last);
    return text_label("P#%s",
                      cpus_label(topo->cores[core]->cpuset, width > 2 ? width - 2 : 0).text);
}

static bool has_frames(const struct layout *layout, enum level level)
{
    for (size_t i = 0; i < layout->frame_count; i++)
        if (layout->frames[i].level == level)
            return true;
    return false;
}

/* How many domains of a level lie wholly within the frame, and their size together.
 * *equal says whether they are about alike. */
static int count_domains(const struct tree *tree, const struct frame *frame, enum level level,
                         uint64_t *bytes, bool *equal)
{
    const struct node *node = tree->map->node;
    const struct domains *domains = &node->machine.topo->levels[level];
    const int end = frame->first + frame->count;
    int count = 0;
    uint64_t first = 0;
    *bytes = 0;
    *equal = true;
    if ((frame->first && domains->of_core[frame->first - 1] == domains->of_core[frame->first]) ||
        (end < node->machine.topo->core_count &&
         domains->of_core[end] == domains->of_core[end - 1]))
        return 0;
    for (int core = frame->first; core < end;
         core += layout_run(node->machine.topo, level, core, end)) {
        if (domains->of_core[core] < 0)
            continue;
        hwloc_obj_t object = domains->objects[domains->of_core[core]];
        const uint64_t size = level == LEVEL_NUMA
                                  ? system_info_numa_memory(&node->machine.system, object->os_index)
                                  : object->attr->cache.size;
        if (count++ == 0)
            first = size;
        if (!(size <= first + first / 8 && first <= size + size / 8))
            *equal = false;
        *bytes += size;
    }
    return count;
}

/* A level with no frames of its own is named in the frames that hold it: in boxes, by those that
 * hold just one. */
static struct label describe_level(const struct tree *tree, const struct frame *frame,
                                   enum level level)
{
    const struct label suffix =
        level < LEVEL_L3 ? text_label("%s", "") : text_label(" %s", level_names[level].title);
    uint64_t bytes;
    bool equal;
    const int count = count_domains(tree, frame, level, &bytes, &equal);
    const bool boxes = tree->layout->zoom == ZOOM_BOXES;
    if (level == LEVEL_NUMA && frame->level == LEVEL_NONE && tree->map->node->machine.system.memory)
        return text_bytes(tree->map->node->machine.system.memory);
    if (!count || !bytes || (boxes && count > 1) ||
        (level != frame->level && has_frames(tree->layout, level)))
        return text_label("%s", "");
    if (!equal)
        return text_label("%s%s in all", text_bytes(bytes).text, suffix.text);
    return text_label("%s%s%s", count > 1 ? text_label("%d x ", count).text : "",
                      text_bytes(bytes / (uint64_t)count).text,
                      level == frame->level ? "" : suffix.text);
}

unsigned tree_domain_number(const struct topo *topo, enum level level, int domain)
{
    return level == LEVEL_NUMA ? topo->levels[level].objects[domain]->os_index : (unsigned)domain;
}

static struct label frame_name(const struct topo *topo, const struct frame *frame)
{
    if (frame->level == LEVEL_NONE)
        return text_label("Machine");
    const int domain = topo->levels[frame->level].of_core[frame->first];
    if (domain < 0)
        return text_label("No %s", level_names[frame->level].title);
    return text_label("%s %u", level_names[frame->level].title,
                      tree_domain_number(topo, frame->level, domain));
}

static struct label frame_summary(const struct tree *tree, const struct frame *frame)
{
    const struct core_map *map = tree->map;
    size_t count = 0;
    long numbers[2] = { 0 };
    for (size_t i = 0; i < map->node->ranks.count; i++) {
        const int core = hwloc_bitmap_first(map->ranks[i].cores);
        if (core < frame->first || core >= frame->first + frame->count)
            continue;
        numbers[count ? 1 : 0] = map->node->ranks.items[i].number;
        count++;
    }
    if (frame->level == LEVEL_L2 && count == 2)
        return text_label(" shared by %ld,%ld ", numbers[0], numbers[1]);
    if (frame->level == LEVEL_L2)
        return count > 2 ? text_label(" shared by %zu ", count) : text_label("%s", "");
    const char *noun = map->node->ranks.count ? job_noun(map->node->ranks.items->job) : "rank";
    struct label ranks =
        count ? text_count(count, noun) : text_label("no %s", text_plural(0, noun).text);
    if (tree->is_plan)
        return text_label(" %s ", ranks.text);
    float busy = 0, waiting = 0;
    LOCAL_BITMAP(held);
    for (int core = frame->first; core < frame->first + frame->count; core++) {
        if (map->cores[core].is_outside)
            continue;
        hwloc_bitmap_set(held, (unsigned)core);
        busy += node_core_busy(map->node, core);
        waiting += core_map_core_load(map, core).waiting;
    }
    const int cores = hwloc_bitmap_weight(held);
    if (!cores)
        return text_label(" not in this job ");
    busy /= (float)cores;
    waiting /= (float)cores;
    if (cores < frame->count)
        ranks = text_label("your cores: %s", cpus_label(held, 16).text);
    if (waiting >= MIN_NAMED_WAITING)
        return text_label(" %s, %s work, %s waits ", ranks.text,
                          percent_text(fmaxf(busy - waiting, 0)).text, percent_text(waiting).text);
    return text_label(" %s, %s busy ", ranks.text, percent_text(busy).text);
}

/* Parts that do not fit are left out whole. */
void tree_paint_title(struct region region, const struct tree *tree, const struct frame *frame)
{
    const struct topo *topo = tree->map->node->machine.topo;
    const struct rect rect = frame->rect;
    const struct label summary = frame_summary(tree, frame);
    int end = rect.col + rect.cols - 1;
    int col = rect.col + 1;
    if (tree->names_node && frame == tree->layout->frames)
        col += region_text(region_line(region, rect.row, col, rect.cols / 2), ROLE_TAB | STYLE_BOLD,
                           text_label(" %s ", tree->map->node->name).text);
    col += region_text(region_line(region, rect.row, col, end - col), ROLE_TEXT | STYLE_BOLD,
                       text_label(" %s ", frame_name(topo, frame).text).text);
    if (col + text_cols(summary.text) <= end)
        end = region_right(region, rect.row, end, ROLE_TEXT, summary.text);
    const bool names_cpu = frame == tree->layout->frames || tree->layout->zoom != ZOOM_BOXES;
    const struct label parts[] = {
        text_label("%s", names_cpu && topo->cpu->short_model ? topo->cpu->short_model : ""),
        describe_level(tree, frame, LEVEL_NUMA),
        describe_level(tree, frame, LEVEL_L3),
        describe_level(tree, frame, LEVEL_L2),
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (*parts[i].text && col + text_cols(parts[i].text) + 2 < end)
            col = region_print(region, rect.row, col, ROLE_MUTED, " %s ", parts[i].text);
}
