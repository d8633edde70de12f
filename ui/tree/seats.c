/* Which rank is drawn on which core. */
#include "ui/tree/seats.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/others.h"
#include "ui/marks.h"
#include "util/alloc.h"

static void sit(struct seat *seat, const struct rank *rank, enum seat_kind kind)
{
    if (!seat->count++ || (seat->kind == SEAT_CARRIED && kind != SEAT_CARRIED)) {
        seat->rank = rank;
        seat->kind = kind;
    }
}

static void seat_rank(struct seats *seats, size_t index, hwloc_const_bitmap_t shared,
                      hwloc_bitmap_t cores)
{
    const struct topo *topo = seats->node->topo;
    const struct rank *rank = &seats->node->ranks[index];
    struct placed_rank *placed = &seats->ranks[index];
    topo_cores_of(topo, rank->cpus, cores);
    placed->roams =
        hwloc_bitmap_weight(cores) > 1 && (hwloc_bitmap_intersects(rank->cpus, shared) ||
                                           hwloc_bitmap_isequal(rank->cpus, topo->pus));
    const int seen = topo_core_of(topo, rank->process->last_cpu);
    placed->core = placed->roams && seen >= 0 ? seen : hwloc_bitmap_first(cores);
    if (placed->roams) {
        sit(&seats->cores[placed->core], rank, SEAT_ROAMING);
        return;
    }
    EACH_BIT (core, cores)
        sit(&seats->cores[core], rank,
            core && hwloc_bitmap_isset(cores, (unsigned)core - 1) ? SEAT_CARRIED : SEAT_BOUND);
}

static void seat_others(struct seats *seats)
{
    const struct node *node = seats->node;
    for (size_t i = 0; i < node->process_count; i++) {
        const struct process *process = node->processes[i];
        for (size_t t = 0; others_include(process) && t < process->thread_count; t++) {
            const int core = topo_core_of(node->topo, process->threads[t].cpu);
            if (core >= 0 && process->threads[t].run >= IDLE_BELOW &&
                (!seats->cores[core].other || process->run > seats->cores[core].other->run))
                seats->cores[core].other = process;
        }
    }
}

struct seats seats_of(const struct analysis *analysis, size_t index)
{
    const struct node *node = &analysis->cluster->nodes[index];
    struct seats seats = { node,
                           alloc_zeroed((size_t)node->topo->core_count, sizeof *seats.cores),
                           alloc_zeroed(node->rank_count, sizeof *seats.ranks),
                           1,
                           0,
                           1 };
    hwloc_bitmap_t used = cpus_create(), shared = cpus_create(), scratch = cpus_create();
    const struct placement *placement = NULL;
    long highest = 0;
    for (size_t i = 0; i < node->rank_count; i++) {
        const struct rank *rank = &node->ranks[i];
        hwloc_bitmap_and(scratch, used, rank->cpus);
        hwloc_bitmap_or(shared, shared, scratch);
        hwloc_bitmap_or(used, used, rank->cpus);
        if (!i || rank->job != rank[-1].job)
            placement = analysis_placement_of(analysis, rank->job);
        seats.ranks[i].dimmed = placement && placement->is_other;
        seats.lowest = !i || rank->number < seats.lowest ? rank->number : seats.lowest;
        highest = rank->number > highest ? rank->number : highest;
    }
    seats.digits = (int)strlen(text_label("%ld", highest).text);
    seats.span_digits = (int)strlen(text_label("%ld", highest - seats.lowest).text);
    for (int dimmed = 0; dimmed < 2; dimmed++)
        for (size_t i = 0; i < node->rank_count; i++)
            if (seats.ranks[i].dimmed == dimmed)
                seat_rank(&seats, i, shared, scratch);
    seat_others(&seats);
    analysis_marked_pus(analysis, index, used);
    topo_cores_of(node->topo, used, scratch);
    EACH_BIT (core, scratch)
        seats.cores[core].marked = true;
    hwloc_bitmap_free(used);
    hwloc_bitmap_free(shared);
    hwloc_bitmap_free(scratch);
    return seats;
}

void seats_clear(struct seats *seats)
{
    free(seats->cores);
    free(seats->ranks);
}

int seats_chip_style(const struct seats *seats, const struct rank *rank)
{
    return seats->ranks[rank - seats->node->ranks].dimmed ? ROLE_MUTED
                                                          : ROLE_CHIP + mark_hue(rank->number);
}

int seats_bar_style(const struct seats *seats, int core)
{
    const struct rank *rank = seats->cores[core].rank;
    const int chip = rank ? seats_chip_style(seats, rank) : ROLE_TEXT;
    return chip >= ROLE_CHIP ? chip + HUES : chip;
}

bool seats_has(const struct seats *seats, int core, size_t rank)
{
    if (seats->ranks[rank].roams)
        return seats->ranks[rank].core == core;
    return hwloc_bitmap_intersects(seats->node->ranks[rank].cpus,
                                   seats->node->topo->cores[core]->cpuset);
}
