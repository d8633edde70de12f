/* Which rows the ranks view has. The orders are by rank, by each figure that is SORTABLE, and by
 * node. */
#include "ui/views/rank_rows.h"

#include <stdlib.h>

#include "util/alloc.h"

enum { BY_RANK };

int rank_rows_order_count(void)
{
    int count = 2;
    EACH_FIGURE (figure, OF_RANK, SORTABLE)
        count++;
    return count;
}

/* NULL if the order is by rank or by node. The figures start with CPU use, which is the most
 * wanted. */
static const struct figure *figure_of(struct sort_order order)
{
    if (order.column == BY_RANK || order.column == rank_rows_order_count() - 1)
        return NULL;
    const struct figure *figure = figure_named(OF_RANK, "cpu");
    for (int step = 1; step < order.column; step++) {
        figure = figure_next(figure, OF_RANK, SORTABLE);
        if (!figure)
            figure = figure_next(NULL, OF_RANK, SORTABLE);
    }
    return figure;
}

const char *rank_rows_order_name(const struct rank_rows *rows)
{
    const struct figure *figure = figure_of(rows->order);
    if (figure)
        return figure->id;
    return rows->order.column == BY_RANK ? "rank" : "node";
}

static int by_key(const void *left, const void *right)
{
    const struct rank_row *a = left, *b = right;
    if (a->key != b->key)
        return COMPARE(b->key, a->key);
    if (a->ref.number != b->ref.number)
        return COMPARE(a->ref.number, b->ref.number);
    return a->ref.node != b->ref.node ? COMPARE(a->ref.node, b->ref.node) : a->ref.pid - b->ref.pid;
}

/* Set the row's key. False if the rank has ended or is filtered out. */
static bool examine(struct rank_row *row, const struct ui *ui, const struct figure *figure)
{
    const struct node *node = &ui->cluster->nodes[row->ref.node];
    const struct rank *rank = node_rank_of(node, row->ref.pid);
    if (!rank || !state_matches_filter(ui, node, rank))
        return false;
    if (!figure) {
        row->key = -(double)row->ref.node;
        return true;
    }
    const double value = figure_value(figure, (struct figure_target){ node, .rank = rank });
    row->key = isnan(value) ? -1 : round(value);
    return true;
}

/* In the order of ranks and without a filter, a million of them need not be looked up. */
static struct rank_row *list_ranks(struct sort_order order, const struct ui *ui, size_t *count)
{
    const struct placements *placements = &ui->analysis->placements;
    const struct figure *figure = figure_of(order);
    const bool takes_all = order.column == BY_RANK && !*ui->filter;
    struct rank_row *rows = alloc_zeroed(placements->rank_count, sizeof *rows);
    *count = 0;
    EACH_PLACEMENT (placement, placements) {
        for (size_t i = 0; i < placement->rank_count; i++) {
            struct rank_row row = { placement->ranks[i], -1, 0 };
            if (takes_all || examine(&row, ui, figure))
                rows[(*count)++] = row;
        }
    }
    if (order.column != BY_RANK)
        qsort(rows, *count, sizeof *rows, by_key);
    return rows;
}

static struct rank_ref *find_unfolded(const struct rank_rows *rows, struct rank_ref ref)
{
    for (size_t i = 0; i < rows->unfolded_count; i++)
        if (rows->unfolded[i].node == ref.node && rows->unfolded[i].pid == ref.pid)
            return &rows->unfolded[i];
    return NULL;
}

static int threads_shown(const struct rank_rows *rows, const struct ui *ui, struct rank_ref ref)
{
    if (!find_unfolded(rows, ref))
        return 0;
    const struct rank *rank = state_find_rank(ui, ref);
    return rank ? (int)rank->process->thread_count : 0;
}

struct rank_rows rank_rows_copy_settings(const struct rank_rows *rows)
{
    struct rank_rows fresh = { .order = rows->order };
    for (size_t i = 0; i < rows->unfolded_count; i++)
        *ARRAY_PUSH(fresh.unfolded, fresh.unfolded_count) = rows->unfolded[i];
    return fresh;
}

/* The rows get their room at once: realloc() would hold the heap's lock, which keys need too. */
void rank_rows_gather(struct rank_rows *rows, const struct ui *ui)
{
    size_t count, threads = 0;
    AUTO_FREE struct rank_row *ranks = list_ranks(rows->order, ui, &count);
    for (size_t i = 0; rows->unfolded_count && i < count; i++)
        threads += (size_t)threads_shown(rows, ui, ranks[i].ref);
    rows->items = alloc_resize(NULL, count + threads, sizeof *rows->items);
    for (size_t i = 0; i < count; i++) {
        struct rank_row row = ranks[rows->order.inverted ? count - 1 - i : i];
        for (const int shown = threads_shown(rows, ui, row.ref); row.thread < shown; row.thread++)
            rows->items[rows->list.count++] = row;
    }
}

void rank_rows_swap(struct rank_rows *rows, struct rank_rows *fresh)
{
    struct rank_row *const old = rows->items;
    rows->old_thread = rows->list.cursor < rows->list.count ? old[rows->list.cursor].thread : -1;
    rows->is_fresh = true;
    rows->items = fresh->items;
    rows->list.count = fresh->list.count;
    fresh->items = old;
}

void rank_rows_find_cursor(struct rank_rows *rows, const struct ui *ui)
{
    struct list *list = &rows->list;
    const size_t offset = list->cursor - list->top;
    const int thread = rows->is_fresh || list->cursor >= list->count
                           ? rows->old_thread
                           : rows->items[list->cursor].thread;
    size_t at = 0;
    while (at < list->count && (rows->items[at].ref.node != ui->node ||
                                (ui->pid && rows->items[at].ref.pid != ui->pid)))
        at++;
    while (at + 1 < list->count && rows->items[at + 1].thread >= 0 &&
           rows->items[at + 1].thread <= thread)
        at++;
    rows->is_fresh = false;
    if (at < list->count)
        list->cursor = at;
    else if (list->cursor >= list->count)
        list->cursor = 0;
    list->top = list->cursor > offset ? list->cursor - offset : 0;
}

void rank_rows_clear(struct rank_rows *rows)
{
    free(rows->items);
    free(rows->unfolded);
}

void rank_rows_unfold(struct rank_rows *rows, bool unfolded)
{
    const struct rank_ref ref = rows->items[rows->list.cursor].ref;
    struct rank_ref *found = find_unfolded(rows, ref);
    if (unfolded && !found)
        *ARRAY_PUSH(rows->unfolded, rows->unfolded_count) = ref;
    else if (!unfolded && found)
        *found = rows->unfolded[--rows->unfolded_count];
}
