/* The last so many intervals. A node has three rings, of its own figures, its cores' and its
 * ranks', with a row for each. */
#include "figures/history.h"

#include <stdlib.h>
#include <string.h>

#include "model/activity.h"
#include "util/alloc.h"

/* A ring has floats with their bits inverted, so that zeros are NAN. */
union float_bits {
    float value;
    uint32_t bits;
    uint8_t bytes[sizeof(float)];
};

static uint8_t pack(float percent)
{
    return isnan(percent) ? 0 : (uint8_t)((percent < 100 ? percent : 100) + 1.5F);
}

void history_store_float(uint8_t *place, float value)
{
    union float_bits stored = { value };
    stored.bits = ~stored.bits;
    memcpy(place, stored.bytes, sizeof stored);
}

/* Where the figures are in a row. */
struct row_layout {
    const struct figure *figures[MAX_FIGURES];
    size_t count, size;
};

static struct row_layout layouts[OF_RANK + 1]; /* by scope */
static size_t offsets[MAX_FIGURES];

__attribute__((constructor)) static void lay_out_rows(void)
{
    for (const struct figure *figure = figures; figure->id; figure++) {
        struct row_layout *layout = &layouts[figure->scope];
        if (figure->flags & IN_HISTORY) {
            layout->figures[layout->count++] = figure;
            offsets[figure - figures] = layout->size;
            layout->size += figure->unit == UNIT_PERCENT ? 1 : sizeof(float);
        }
    }
}

static inline void store(uint8_t *place, const struct figure *figure,
                         const struct figure_target *target)
{
    const float value = (float)(figure->get ? figure->get : figure_get_metric)(figure, target);
    if (figure->unit == UNIT_PERCENT)
        *place = pack(value);
    else
        history_store_float(place, value);
}

/* A new rank takes the column of a process that has gone, if there is one. Returns how many the
 * ring must have. */
static size_t give_columns(struct node *node, size_t column_size)
{
    const size_t before = history_ring_row_size(node->history.ranks) / column_size;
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
        for (size_t byte = (next - 1) * column_size; byte < next * column_size; byte++)
            history_ring_forget(node->history.ranks, byte);
    }
    return next > before ? next : before;
}

static void add_ranks(const struct node *node, uint8_t *row)
{
    const size_t column_size = layouts[OF_RANK].size;
    const struct rank *const first = node->ranks.items, *const end = first + node->ranks.count;
    EACH_POINTER (struct figure, figure, layouts[OF_RANK].figures, layouts[OF_RANK].count) {
        uint8_t *place = row + offsets[figure - figures];
        for (struct figure_target target = { node, .rank = first }; target.rank < end;
             target.rank++) {
            const size_t column = target.rank->process->history_column;
            if (column)
                store(place + (column - 1) * column_size, figure, &target);
        }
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
            if (core >= 0 && thread->run * part > waiting[core])
                waiting[core] = thread->run * part;
        }
    }
    const float *busy = node->sample.cores_busy;
    for (int core = 0, count = topo->core_count; core < count; core++)
        row[core] = pack(waiting[core] > busy[core] ? 0 : busy[core] - waiting[core]);
}

/* The figures of a node that is not up are old, and count as unknown. */
void history_add(struct node *node, uint64_t interval)
{
    if (!node->machine.topo)
        return;
    const bool is_up = node->link.state == NODE_UP;
    struct node_history *history = &node->history;
    const size_t column_size = layouts[OF_RANK].size;
    const size_t row_size = is_up || !history->ranks ? give_columns(node, column_size) * column_size
                                                     : history_ring_row_size(history->ranks);
    if (is_up || !history->ranks || !node->ranks.count)
        history->rank_load = rank_load_of(node);
    uint8_t *own = history_ring_new_row(&history->own, interval, layouts[OF_NODE].size),
            *cores = history_ring_new_row(&history->cores, interval,
                                          (size_t)node->machine.topo->core_count),
            *ranks = history_ring_new_row(&history->ranks, interval, row_size);
    history->is_current = true;
    if (!is_up)
        return;
    EACH_POINTER (struct figure, figure, layouts[OF_NODE].figures, layouts[OF_NODE].count)
        store(own + offsets[figure - figures], figure, &(struct figure_target){ .node = node });
    add_cores(node, cores);
    add_ranks(node, ranks);
}

static struct series series_in(const struct history_ring *ring, size_t column,
                               const struct figure *figure)
{
    if (!column)
        return (struct series){ 0 };
    return (struct series){ ring,
                            (column - 1) * layouts[figure->scope].size + offsets[figure - figures],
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
    return (struct series){ node->history.cores, (size_t)core, true };
}

float series_value(struct series series, uint64_t intervals, int age)
{
    const uint64_t wanted = intervals - 1 - (uint64_t)age;
    if (age >= HISTORY_LENGTH || (uint64_t)age >= intervals)
        return NAN;
    if (series.is_packed) {
        const uint8_t packed = history_ring_byte(series.ring, wanted, series.column);
        return packed ? (float)(packed - 1) : NAN;
    }
    union float_bits stored;
    for (size_t i = 0; i < sizeof stored; i++)
        stored.bytes[i] = history_ring_byte(series.ring, wanted, series.column + i);
    stored.bits = ~stored.bits;
    return stored.value;
}
