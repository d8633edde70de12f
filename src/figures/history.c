/* The last so many intervals. A node has three rings, of its own figures, its cores' and its
 * ranks', with a row in each slot. A ring grows as it fills. */
#include "figures/history.h"

#include <stdlib.h>
#include <string.h>

#include "model/activity.h"
#include "util/alloc.h"

/* A row of zeros is unknown. */
struct history {
    size_t slots, row_size;
    uint8_t rows[];
};

static uint8_t pack(double percent)
{
    return isnan(percent) ? 0 : (uint8_t)((percent < 100 ? percent : 100) + 1.5);
}

static size_t size_of(const struct figure *figure)
{
    return figure->unit == UNIT_PERCENT ? 1 : sizeof(float);
}

/* Where a figure is in a row. For NULL, the size of the row. */
static size_t offset_of(enum figure_scope scope, const struct figure *wanted)
{
    size_t offset = 0;
    EACH_FIGURE (figure, scope, IN_HISTORY) {
        if (figure == wanted)
            break;
        offset += size_of(figure);
    }
    return offset;
}

static struct history *grown(struct history *old, size_t slots, size_t row_size)
{
    struct history *history = alloc_zeroed(sizeof *history + slots * row_size, 1);
    history->slots = slots;
    history->row_size = row_size;
    for (size_t slot = 0; old && slot < old->slots; slot++)
        memcpy(history->rows + slot * row_size, old->rows + slot * old->row_size, old->row_size);
    free(old);
    return history;
}

/* `row_size` must not shrink. */
static uint8_t *row_at(struct history **history, size_t slot, size_t row_size)
{
    size_t slots = *history ? (*history)->slots : 0;
    if (slot >= slots)
        slots = slot < HISTORY_SLOTS / 4 ? 2 * slot + 1 : HISTORY_SLOTS;
    if (!*history || slots != (*history)->slots || row_size != (*history)->row_size)
        *history = grown(*history, slots, row_size);
    return (*history)->rows + slot * row_size;
}

/* The figures of a node that is not up are old, and count as unknown. */
static void store(uint8_t *place, const struct figure *figure, struct figure_target target)
{
    const double value = target.node->link.state == NODE_UP ? figure_value(figure, target) : NAN;
    if (figure->unit == UNIT_PERCENT) {
        *place = pack(value);
        return;
    }
    const union float_bits stored = { (float)value };
    memcpy(place, &(uint32_t){ ~stored.bits }, sizeof stored);
}

/* A new rank takes the column of a process that has gone, if there is one. Returns how many the
 * ring must have. */
static size_t give_columns(struct node *node, size_t column_size)
{
    struct history *history = node->history.ranks;
    const size_t before = history ? history->row_size / column_size : 0;
    AUTO_FREE bool *is_taken = NULL;
    size_t next = 0;
    for (struct rank *rank = node->ranks.items; rank < node->ranks.items + node->ranks.count;
         rank++) {
        if (rank->process->history_column)
            continue;
        if (!is_taken) {
            is_taken = alloc_zeroed(before + node->ranks.count + 1, sizeof *is_taken);
            for (size_t i = 0; i < node->processes.count; i++)
                is_taken[node->processes.items[i]->history_column] = true;
        }
        while (is_taken[next])
            next++;
        if (next > UINT16_MAX)
            break;
        is_taken[next] = true;
        rank->process->history_column = (uint16_t)next;
        for (size_t slot = 0; history && next <= before && slot < history->slots; slot++)
            memset(history->rows + slot * history->row_size + (next - 1) * column_size, 0,
                   column_size);
    }
    return next > before ? next : before;
}

static void add_ranks(struct node *node, size_t slot)
{
    const size_t column_size = offset_of(OF_RANK, NULL);
    const size_t row_size = give_columns(node, column_size) * column_size;
    uint8_t *place = memset(row_at(&node->history.ranks, slot, row_size), 0, row_size);
    EACH_FIGURE (figure, OF_RANK, IN_HISTORY) {
        EACH_RANK (rank, node)
            if (rank->process->history_column)
                store(place + (rank->process->history_column - 1) * column_size, figure,
                      (struct figure_target){ node, .rank = rank });
        place += size_of(figure);
    }
}

/* Where some ranks are known to be the watched job's, the others are a neighbour's. */
static struct rank_load rank_load_of(const struct node *node)
{
    const struct rank *end = node->ranks.items + node->ranks.count;
    struct rank_load load = { 0 };
    bool knows_job = false;
    for (const struct rank *rank = node->ranks.items; rank < end && !knows_job; rank++)
        knows_job = rank->process->is_of_job;
    for (const struct rank *rank = node->ranks.items; rank < end; rank++) {
        if (isnan(rank->run) || (knows_job && !rank->process->is_of_job))
            continue;
        const float threads = rank->busy_threads > 1 ? (float)rank->busy_threads : 1;
        load.run += rank->run;
        load.waiting += rank->run * activity_waiting(rank);
        load.threads += rank->run / 100 > threads ? rank->run / 100 : threads;
        load.is_sampled = load.is_sampled || activity_is_sampled(rank);
    }
    return load;
}

/* Of each core, the load without what its ranks spin away. */
static void add_cores(const struct node *node, uint8_t *row)
{
    const struct topo *topo = node->machine.topo;
    AUTO_FREE float *waiting = alloc_zeroed((size_t)topo->core_count, sizeof *waiting);
    EACH_RANK (rank, node) {
        const float part = activity_waiting(rank);
        for (size_t t = 0; part > 0 && t < rank->process->thread_count; t++) {
            const struct thread *thread = &rank->process->threads[t];
            const int core = thread->run > 0 ? topo_core_of(topo, thread->cpu) : -1;
            if (core >= 0)
                waiting[core] = fmaxf(waiting[core], thread->run * part);
        }
    }
    for (int core = 0; core < topo->core_count; core++) {
        const float busy = node->link.state == NODE_UP ? node_core_busy(node, core) : NAN;
        row[core] = pack(waiting[core] > busy ? 0 : busy - waiting[core]);
    }
}

void history_add(struct node *node, uint64_t interval)
{
    if (!node->machine.topo)
        return;
    const size_t slot = interval % HISTORY_SLOTS, cores = (size_t)node->machine.topo->core_count;
    uint8_t *row = row_at(&node->history.own, slot, offset_of(OF_NODE, NULL));
    EACH_FIGURE (figure, OF_NODE, IN_HISTORY) {
        store(row, figure, (struct figure_target){ .node = node });
        row += size_of(figure);
    }
    add_cores(node, row_at(&node->history.cores, slot, cores));
    add_ranks(node, slot);
    node->history.rank_load = rank_load_of(node);
    node->history.intervals = interval + 1;
}

static struct series series_in(const struct history *history, size_t column,
                               const struct figure *figure)
{
    if (!history || !column)
        return (struct series){ 0 };
    const size_t offset =
        (column - 1) * offset_of(figure->scope, NULL) + offset_of(figure->scope, figure);
    return (struct series){ history->rows + offset, history->row_size, history->slots,
                            figure->unit == UNIT_PERCENT };
}

struct series history_of_node(const struct node *node, const struct figure *figure)
{
    return series_in(node->history.own, 1, figure);
}

struct series history_of_rank(const struct node *node, const struct rank *rank,
                              const struct figure *figure)
{
    return series_in(node->history.ranks, rank->process->history_column, figure);
}

struct series history_of_core(const struct node *node, int core)
{
    if (!node->history.cores || core >= node->machine.topo->core_count)
        return (struct series){ 0 };
    return (struct series){ node->history.cores->rows + core,
                            (size_t)node->machine.topo->core_count, node->history.cores->slots,
                            true };
}

float series_value(struct series series, uint64_t intervals, int age)
{
    const size_t slot = (intervals - 1 - (uint64_t)age) % HISTORY_SLOTS;
    if (age >= HISTORY_LENGTH || (uint64_t)age >= intervals || slot >= series.slots)
        return NAN;
    const uint8_t *place = series.first + slot * series.stride;
    if (series.is_packed)
        return *place ? (float)(*place - 1) : NAN;
    union float_bits stored;
    memcpy(&stored, place, sizeof stored);
    stored.bits = ~stored.bits;
    return stored.value;
}
