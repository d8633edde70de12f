/* Which rank is drawn on which core. */
#include "draw/tree/core_map.h"

#include <stdlib.h>
#include <string.h>

#include "model/activity.h"
#include "model/other_load.h"
#include "util/alloc.h"

static void add_to_core(struct core_entry *entry, const struct rank *rank, enum core_kind kind)
{
    if (!entry->count++ || (entry->kind == CORE_CONTINUED && kind != CORE_CONTINUED)) {
        entry->rank = rank;
        entry->kind = kind;
    }
}

static bool is_one_core(const struct topo *topo, hwloc_const_bitmap_t cpus)
{
    const int core = topo_core_of(topo, hwloc_bitmap_first(cpus));
    return core >= 0 && hwloc_bitmap_isincluded(cpus, topo->cores[core]->cpuset);
}

int core_map_core_of(const struct core_map *map, const struct demand *demand)
{
    const struct topo *topo = map->node->machine.topo;
    const bool was_seen =
        demand->thread->cpu >= 0 && hwloc_bitmap_isset(demand->cpus, (unsigned)demand->thread->cpu);
    return topo_core_of(topo, was_seen ? demand->thread->cpu : hwloc_bitmap_first(demand->cpus));
}

/* Adds their cores to the rank's. Returns whether each is pinned to one. */
static bool place_threads(struct core_map *map, size_t index)
{
    const struct demands *demands = &map->demands;
    const int busy = map->node->ranks.items[index].busy_threads;
    bool pinned = busy > 0;
    for (size_t i = demands->first[index]; busy && i < demands->first[index + 1]; i++) {
        const int core = core_map_core_of(map, &demands->items[i]);
        pinned = pinned && is_one_core(map->node->machine.topo, demands->items[i].cpus);
        if (core < 0)
            continue;
        hwloc_bitmap_set(map->ranks[index].cores, (unsigned)core);
        if (busy > 1 && !map->cores[core].threads++)
            map->cores[core].first_thread = (int)(i - demands->first[index]);
    }
    return pinned;
}

static void place_rank(struct core_map *map, size_t index, hwloc_const_bitmap_t shared,
                       hwloc_bitmap_t mask_cores)
{
    const struct topo *topo = map->node->machine.topo;
    const struct rank *rank = &map->node->ranks.items[index];
    struct placed_rank *placed = &map->ranks[index];
    hwloc_bitmap_t cores = placed->cores = cpus_create();
    topo_cores_of(topo, rank->cpus, mask_cores);
    const bool threads_are_pinned = place_threads(map, index);
    const bool is_loose =
        hwloc_bitmap_weight(mask_cores) > 1 && (hwloc_bitmap_intersects(rank->cpus, shared) ||
                                                hwloc_bitmap_isequal(rank->cpus, topo->pus));
    placed->unpinned = is_loose && !threads_are_pinned;
    const int seen = topo_core_of(topo, rank->process->last_cpu);
    if (!is_loose)
        hwloc_bitmap_or(cores, cores, mask_cores);
    else if (hwloc_bitmap_iszero(cores))
        hwloc_bitmap_set(cores, (unsigned)(seen >= 0 ? seen : hwloc_bitmap_first(mask_cores)));
    EACH_BIT (core, cores) {
        const bool continues = !is_loose && core && hwloc_bitmap_isset(cores, (unsigned)core - 1);
        enum core_kind kind = continues ? CORE_CONTINUED : CORE_BOUND;
        add_to_core(&map->cores[core], rank, placed->unpinned ? CORE_UNPINNED : kind);
    }
}

static void place_other_work(struct core_map *map)
{
    const struct node *node = map->node;
    EACH_PROCESS (process, node) {
        for (size_t t = 0; process_is_other_work(process) && t < process->thread_count; t++) {
            const int core = topo_core_of(node->machine.topo, process->threads[t].cpu);
            if (core >= 0 && process->threads[t].run >= IDLE_BELOW &&
                (!map->cores[core].other || process->run > map->cores[core].other->run))
                map->cores[core].other = process;
        }
    }
}

/* All threads of a rank get its share. */
static void place_waiting(struct core_map *map)
{
    EACH_ITEM (struct demand, demand, map->demands.items, map->demands.count) {
        const struct thread *thread = demand->thread;
        if (thread->run > 0 && topo_core_of(map->node->machine.topo, thread->cpu) >= 0)
            map->waiting[thread->cpu] += thread->run * activity_waiting(demand->rank);
    }
}

/* A finding about a whole job points at ranks if it names few of them. */
static void mark_named_ranks(struct core_map *map, const struct analysis *analysis,
                             const struct finding *finding)
{
    const struct placement *placement = placements_find(&analysis->placements, finding->job);
    const struct number_list *suspects = finding_suspects(finding);
    if (!placement || suspects->count * 2 > placement->rank_count)
        return;
    for (size_t i = 0; i < map->node->ranks.count; i++) {
        const struct rank *rank = &map->node->ranks.items[i];
        const int core = hwloc_bitmap_first(map->ranks[i].cores);
        if (core < 0 || rank->job != finding->job || !number_list_has(suspects, rank->number))
            continue;
        if (finding->severity == SEVERITY_WARNING)
            map->cores[core].marked = true;
        else
            map->cores[core].noted = true;
    }
}

static void mark_outside(struct core_map *map)
{
    const struct topo *topo = map->node->machine.topo;
    hwloc_const_bitmap_t last = NULL;
    LOCAL_BITMAP(held);
    for (size_t i = 0; i < map->node->ranks.count; i++) {
        hwloc_const_bitmap_t cpuset = rank_cpuset(&map->node->ranks.items[i]);
        if (map->ranks[i].dimmed || (cpuset && cpuset == last))
            continue;
        if (!cpuset)
            return;
        hwloc_bitmap_or(held, held, last = cpuset);
    }
    for (int core = 0; last && core < topo->core_count; core++)
        map->has_outside |= map->cores[core].is_outside =
            !hwloc_bitmap_intersects(held, topo->cores[core]->cpuset);
}

static int cores_of_each(const struct core_map *map)
{
    const int cores = map->node->ranks.count ? hwloc_bitmap_weight(map->ranks->cores) : 0;
    for (size_t i = 0; cores > 1 && i < map->node->ranks.count; i++)
        if (map->ranks[i].unpinned || hwloc_bitmap_weight(map->ranks[i].cores) != cores)
            return 0;
    return cores;
}

struct label core_map_ranks_on(const struct core_map *map, int core)
{
    AUTO_CLEAR(number_list_clear) struct number_list ranks = { 0 };
    for (size_t i = 0; i < map->node->ranks.count; i++)
        if (core_map_has(map, core, i))
            number_list_add(&ranks, map->node->ranks.items[i].number);
    return number_list_label(&ranks, 24);
}

struct core_map core_map_of(const struct analysis *analysis, size_t index,
                            struct colouring colouring)
{
    const struct node *node = &analysis->cluster->nodes[index];
    struct core_map map = {
        .node = node,
        .demands = demands_on(node),
        .cores = alloc_zeroed((size_t)node->machine.topo->core_count, sizeof *map.cores),
        .ranks = alloc_zeroed(node->ranks.count, sizeof *map.ranks),
        .waiting = alloc_zeroed((size_t)hwloc_bitmap_last(node->machine.topo->pus) + 1,
                                sizeof *map.waiting),
        .colouring = colouring,
    };
    LOCAL_BITMAP(shared);
    LOCAL_BITMAP(scratch);
    ranks_shared_pus(node->ranks.items, node->ranks.count, shared);
    const struct placement *placement = NULL;
    long highest = 0;
    for (size_t i = 0; i < node->ranks.count; i++) {
        const struct rank *rank = &node->ranks.items[i];
        if (!i || rank->job != rank[-1].job)
            placement = placements_find(&analysis->placements, rank->job);
        map.ranks[i].dimmed = placement && placement->is_other;
        map.lowest = !i || rank->number < map.lowest ? rank->number : map.lowest;
        highest = rank->number > highest ? rank->number : highest;
    }
    map.digits = (int)strlen(text_label("%ld", highest).text);
    map.span_digits = (int)strlen(text_label("%ld", highest - map.lowest).text);
    for (int dimmed = 0; dimmed < 2; dimmed++)
        for (size_t i = 0; i < node->ranks.count; i++)
            if (map.ranks[i].dimmed == dimmed)
                place_rank(&map, i, shared, scratch);
    mark_outside(&map);
    map.rank_cores = cores_of_each(&map);
    place_other_work(&map);
    place_waiting(&map);
    hwloc_const_bitmap_t marked = analysis->engine.nodes[index].marked;
    if (marked) {
        topo_cores_of(node->machine.topo, marked, scratch);
        EACH_BIT (core, scratch)
            map.cores[core].marked = true;
    }
    const struct findings *findings = &analysis->engine.findings;
    EACH_FINDING (finding, findings)
        if (finding->check->scope == SCOPE_JOB && index_list_has(&finding->nodes, index))
            mark_named_ranks(&map, analysis, finding);
    return map;
}

void core_map_clear(struct core_map *map)
{
    for (size_t i = 0; map->node && i < map->node->ranks.count; i++)
        hwloc_bitmap_free(map->ranks[i].cores);
    demands_clear(&map->demands);
    free(map->cores);
    free(map->ranks);
    free(map->waiting);
}

static int style_of(const struct core_map *map, enum role role, const struct rank *rank)
{
    if (map->ranks[rank - map->node->ranks.items].dimmed && map->colouring.by != COLOUR_BY_JOB)
        return ROLE_MUTED;
    return colouring_style(map->colouring, role, map->node, rank);
}

int core_map_badge_style(const struct core_map *map, const struct rank *rank)
{
    return style_of(map, ROLE_BADGE, rank);
}

int core_map_bar_style(const struct core_map *map, int core)
{
    const struct rank *rank = map->cores[core].rank;
    return rank ? style_of(map, ROLE_BAR, rank) : ROLE_TEXT;
}

bool core_map_has(const struct core_map *map, int core, size_t rank)
{
    return hwloc_bitmap_isset(map->ranks[rank].cores, (unsigned)core);
}

struct core_load core_map_pu_load(const struct core_map *map, int pu)
{
    const float busy = sample_pu_busy(&map->node->sample, pu);
    return (struct core_load){ busy, isnan(busy) ? 0 : fminf(map->waiting[pu], busy) };
}

struct core_load core_map_core_load(const struct core_map *map, int core)
{
    const struct topo *topo = map->node->machine.topo;
    const float busy = node_core_busy(map->node, core);
    float work = 0;
    for (int i = topo->core_start[core]; i < topo->core_start[core + 1]; i++) {
        const struct core_load load = core_map_pu_load(map, topo->pu_order[i]);
        work = fmaxf(work, load.busy - load.waiting);
    }
    return (struct core_load){ busy, fmaxf(busy - work, 0) };
}
