/* A node's GPUs and fabric cards below its tree. */
#include "draw/tree/device_rows.h"

enum { PLACE_COLS = 10, BAR_COLS = 5, MAX_BADGES = 4, GAP = 2 };

/* The smallest part of the machine that holds all of its CPUs. */
static struct label place_of(const struct topo *topo, const struct device *device)
{
    LOCAL_BITMAP(online);
    hwloc_bitmap_and(online, device->cpus, topo->pus);
    const bool is_known = !hwloc_bitmap_iszero(online);
    const int numa = is_known ? topo_domain_of(topo, LEVEL_NUMA, online) : -1,
              socket = is_known ? topo_domain_of(topo, LEVEL_SOCKET, online) : -1;
    if (numa >= 0 && topo->levels[LEVEL_NUMA].count > topo->levels[LEVEL_SOCKET].count)
        return text_label("NUMA %u", topo->levels[LEVEL_NUMA].objects[numa]->os_index);
    if (socket >= 0 && topo->levels[LEVEL_SOCKET].count > 1)
        return text_label("Socket %d", socket);
    return text_label("%s",
                      topo->levels[LEVEL_SOCKET].count > 1 || topo->levels[LEVEL_NUMA].count > 1
                          ? "Place ?"
                          : "Machine");
}

/* A rank that only may use it is marked so; of a card, there would be too many of those. */
static int paint_users(struct region line, int col, const struct core_map *map, size_t index)
{
    const struct node *node = map->node;
    int count = 0;
    EACH_RANK (rank, node) {
        const bool uses = rank->uses >> index & 1;
        if ((!uses &&
             (index >= node->machine.devices.gpu_count || !(rank->may_use >> index & 1))) ||
            ++count > MAX_BADGES)
            continue;
        col = region_print(line, 0, col + (count == 1),
                           uses ? core_map_badge_style(map, rank) : ROLE_MUTED, " %ld%s",
                           rank->number, uses ? " " : "?");
        if (uses && device_is_far(&node->machine.devices.items[index], rank->cpus) &&
            index < node->machine.devices.gpu_count)
            col = region_print(line, 0, col, ROLE_MUTED, "is far");
    }
    return count > MAX_BADGES ? region_print(line, 0, col, ROLE_TEXT, "+%d", count - MAX_BADGES)
                              : col;
}

/* Returns the column after it. */
static int paint_device(struct region line, const struct core_map *map, size_t index)
{
    const struct device *device = &map->node->machine.devices.items[index];
    int col = region_print(line, 0, 0, ROLE_TEXT | STYLE_BOLD, "%s", device->name);
    if (device->kind == DEVICE_NIC && (device->port_rate > 0 || !device->is_active))
        col =
            region_print(line, 0, col + 1, ROLE_MUTED, "%s",
                         device->is_active ? text_label("%.0fG", device->port_rate).text : "down");
    if (device->kind == DEVICE_GPU && isnan(device->busy)) {
        col = region_print(line, 0, col + 1, ROLE_MUTED, "%s",
                           device->is_divided ? "divided" : "load ?");
    } else if (device->kind == DEVICE_GPU) {
        draw_bar(region_line(line, 0, col + 1, BAR_COLS), ROLE_ACCENT,
                 (struct core_load){ device->busy, 0 });
        col = region_print(line, 0, col + 1 + BAR_COLS, ROLE_TEXT, "%4.0f%%", device->busy);
    }
    if (device->memory > 0 && !isnan(device->used))
        col = region_print(line, 0, col + 1, ROLE_MUTED, "%.0f/%.0fG", device->used / (1 << 30),
                           device->memory / (1 << 30));
    return paint_users(line, col, map, index);
}

/* The devices that are not yet `done`, and at the place of the one with the lowest CPU. */
static int paint_place(struct region region, const struct core_map *map, device_set *done)
{
    enum { WIDE = 200 };
    const struct devices *devices = &map->node->machine.devices;
    const struct device *first = NULL;
    for (size_t i = 0; i < devices->count; i++)
        if (!(*done >> i & 1) && (!first || hwloc_bitmap_first(devices->items[i].cpus) <
                                                hwloc_bitmap_first(first->cpus)))
            first = &devices->items[i];
    if (!first)
        return 0;
    const struct label place = place_of(map->node->machine.topo, first);
    int row = 0, col = PLACE_COLS + 2;
    region_print(region, 0, 1, ROLE_MUTED, "%s", place.text);
    region_put(region, 0, PLACE_COLS, ROLE_FRAME, L'├');
    for (size_t i = 0; i < devices->count; i++) {
        if (strcmp(place_of(map->node->machine.topo, &devices->items[i]).text, place.text) != 0)
            continue;
        const int cols =
            paint_device(region_rows(region_to_measure(WIDE, region.ascii), 0, 1), map, i);
        if (col + cols > region.cols && col > PLACE_COLS + 2) {
            region_put(region, ++row, PLACE_COLS, ROLE_FRAME, L'├');
            col = PLACE_COLS + 2;
        }
        paint_device(region_line(region, row, col, region.cols - col), map, i);
        col += cols + GAP;
        *done |= (device_set)1 << i;
    }
    return row + 1;
}

int device_rows_paint(struct region region, const struct core_map *map)
{
    device_set done = 0;
    int rows = 0;
    for (int more; (more = paint_place(region_below(region, rows), map, &done));)
        rows += more;
    return rows;
}
