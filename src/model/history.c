/* The last so many intervals. A node or a rank has one block, with a ring for each of its figures
 * in the order of the table. */
#include "model/history.h"

#include "util/alloc.h"

/* 0 is unknown. */
static uint8_t pack(double percent)
{
    return isnan(percent) ? 0 : (uint8_t)(fmin(percent, 100) + 1.5);
}

static size_t ring_size(const struct figure *figure)
{
    return HISTORY_LENGTH * (figure->unit == UNIT_PERCENT ? 1 : sizeof(float));
}

/* Where a figure's ring starts. For NULL, the size of the block. */
static size_t offset_of(enum figure_scope scope, const struct figure *wanted)
{
    size_t offset = 0;
    EACH_FIGURE (figure, scope, IN_HISTORY) {
        if (figure == wanted)
            break;
        offset += ring_size(figure);
    }
    return offset;
}

static void store(const struct figure *figure, void *ring, size_t slot, double value)
{
    if (figure->unit == UNIT_PERCENT)
        ((uint8_t *)ring)[slot] = pack(value);
    else
        ((float *)ring)[slot] = (float)value;
}

static uint8_t *create_block(enum figure_scope scope)
{
    uint8_t *block = alloc_zeroed(offset_of(scope, NULL), 1);
    EACH_FIGURE (figure, scope, IN_HISTORY) {
        uint8_t *ring = block + offset_of(scope, figure);
        for (size_t slot = 0; slot < HISTORY_LENGTH; slot++)
            store(figure, ring, slot, NAN);
    }
    return block;
}

/* The figures of a node that is not up are old, and count as unknown. */
static double fresh_value(const struct figure *figure, struct figure_target target)
{
    return target.node->state == NODE_UP ? figure_value(figure, target) : NAN;
}

static void add_ranks(const struct node *node, size_t slot)
{
    EACH_FIGURE (figure, OF_RANK, IN_HISTORY) {
        const size_t offset = offset_of(OF_RANK, figure);
        for (size_t i = 0; i < node->rank_count; i++) {
            const struct figure_target target = { node, .rank = &node->ranks[i] };
            struct process *process = node->ranks[i].process;
            if (!process->history)
                process->history = create_block(OF_RANK);
            store(figure, process->history + offset, slot, fresh_value(figure, target));
        }
    }
}

void history_add(struct node *node, uint64_t interval)
{
    if (!node->topo)
        return;
    const size_t slot = interval % HISTORY_LENGTH, cores = (size_t)node->topo->core_count;
    if (!node->history)
        node->history = create_block(OF_NODE);
    if (!node->core_history)
        node->core_history = alloc_zeroed(HISTORY_LENGTH, cores);
    EACH_FIGURE (figure, OF_NODE, IN_HISTORY)
        store(figure, node->history + offset_of(OF_NODE, figure), slot,
              fresh_value(figure, (struct figure_target){ .node = node }));
    for (size_t core = 0; core < cores; core++)
        node->core_history[slot * cores + core] =
            pack(node->state == NODE_UP ? node_core_busy(node, (int)core) : NAN);
    add_ranks(node, slot);
}

static struct series series_in(const uint8_t *block, const struct figure *figure)
{
    if (!block)
        return (struct series){ 0 };
    const void *ring = block + offset_of(figure->scope, figure);
    if (figure->unit == UNIT_PERCENT)
        return (struct series){ .percents = ring, .stride = 1 };
    return (struct series){ .values = ring };
}

struct series history_of_node(const struct node *node, const struct figure *figure)
{
    return series_in(node->history, figure);
}

struct series history_of_rank(const struct rank *rank, const struct figure *figure)
{
    return series_in(rank->process->history, figure);
}

struct series history_of_core(const struct node *node, int core)
{
    if (!node->core_history || core >= node->topo->core_count)
        return (struct series){ 0 };
    return (struct series){ .percents = node->core_history + core,
                            .stride = (size_t)node->topo->core_count };
}

float series_value(struct series series, uint64_t intervals, int age)
{
    if (age >= HISTORY_LENGTH || (uint64_t)age >= intervals)
        return NAN;
    const size_t slot = (intervals - 1 - (uint64_t)age) % HISTORY_LENGTH;
    if (series.values)
        return series.values[slot];
    const uint8_t packed = series.percents ? series.percents[slot * series.stride] : 0;
    return packed ? (float)(packed - 1) : NAN;
}
