/* The last so many intervals. A node has three rings, of its own figures, its cores' and its
 * ranks', with a row in each slot. A ring grows as it fills. */
#include "figures/history.h"

#include <stdlib.h>
#include <string.h>

#include "model/activity.h"
#include "util/alloc.h"

/* A row of zeros is unknown. */
struct history {
    size_t slots, row_size; /* the first counts those that have been written */
    uint64_t intervals;     /* with rows. For later ones, the last row still holds */
    size_t room;            /* for slots. The rest is untouched, and so takes no memory */
    uint8_t rows[];
};

static uint8_t pack(float percent)
{
    return isnan(percent) ? 0 : (uint8_t)((percent < 100 ? percent : 100) + 1.5F);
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

static struct history *grown(struct history *old, size_t room, size_t row_size)
{
    struct history *history = alloc_resize(NULL, sizeof *history + room * row_size, 1);
    *history = (struct history){ old ? old->slots : 0, row_size, old ? old->intervals : 0, room };
    memset(history->rows, 0, history->slots * row_size);
    for (size_t slot = 0; old && slot < old->slots; slot++)
        memcpy(history->rows + slot * row_size, old->rows + slot * old->row_size, old->row_size);
    free(old);
    return history;
}

static uint8_t *row_at(struct history **ring, uint64_t interval, size_t row_size)
{
    enum { FEW_SLOTS = 6 }; /* so that a brief look takes less than a page */
    const size_t slot = interval % HISTORY_SLOTS;
    struct history *history = *ring;
    if (!history || slot >= history->room || row_size != history->row_size) {
        const bool is_brief = slot < FEW_SLOTS && (!history || history->room == FEW_SLOTS);
        history = *ring = grown(history, is_brief ? FEW_SLOTS : HISTORY_SLOTS, row_size);
    }
    if (slot >= history->slots) {
        memset(history->rows + history->slots * row_size, 0,
               (slot + 1 - history->slots) * row_size);
        history->slots = slot + 1;
    }
    return history->rows + slot * row_size;
}

/* An empty row, after the last one has been repeated up to it. `row_size` must not shrink. */
static uint8_t *new_row(struct history **ring, uint64_t interval, size_t row_size)
{
    const uint64_t first = *ring ? (*ring)->intervals : interval;
    for (uint64_t next = first; next < interval && next < first + HISTORY_SLOTS - 1; next++) {
        uint8_t *row = row_at(ring, next, row_size);
        memcpy(row, (*ring)->rows + (first - 1) % HISTORY_SLOTS * row_size, row_size);
    }
    uint8_t *row = memset(row_at(ring, interval, row_size), 0, row_size);
    (*ring)->intervals = interval + 1;
    return row;
}

static inline void store(uint8_t *place, const struct figure *figure,
                         const struct figure_target *target)
{
    const float value = (float)(figure->get ? figure->get : figure_get_metric)(figure, target);
    if (figure->unit == UNIT_PERCENT) {
        *place = pack(value);
        return;
    }
    const union float_bits stored = { value };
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
                                                     : history->ranks->row_size;
    if (is_up || !history->ranks || !node->ranks.count)
        history->rank_load = rank_load_of(node);
    uint8_t *own = new_row(&history->own, interval, layouts[OF_NODE].size),
            *cores = new_row(&history->cores, interval, (size_t)node->machine.topo->core_count),
            *ranks = new_row(&history->ranks, interval, row_size);
    history->is_current = true;
    if (!is_up)
        return;
    EACH_POINTER (struct figure, figure, layouts[OF_NODE].figures, layouts[OF_NODE].count)
        store(own + offsets[figure - figures], figure, &(struct figure_target){ .node = node });
    add_cores(node, cores);
    add_ranks(node, ranks);
}

static struct series series_in(const struct history *history, size_t column,
                               const struct figure *figure)
{
    if (!history || !column)
        return (struct series){ 0 };
    const size_t offset = (column - 1) * layouts[figure->scope].size + offsets[figure - figures];
    return (struct series){ history->rows + offset, history->row_size, history->slots,
                            history->intervals, figure->unit == UNIT_PERCENT };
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
                            node->history.cores->intervals, true };
}

float series_value(struct series series, uint64_t intervals, int age)
{
    const uint64_t wanted = intervals - 1 - (uint64_t)age;
    const size_t slot = (wanted < series.intervals ? wanted : series.intervals - 1) % HISTORY_SLOTS;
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
