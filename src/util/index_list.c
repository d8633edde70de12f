/* Positions in some array. */
#include "util/index_list.h"

#include <stdlib.h>

#include "util/alloc.h"
#include "util/numbers.h"

void index_list_add(struct index_list *list, size_t index)
{
    if (!list->count || list->items[list->count - 1] != index)
        *ARRAY_PUSH(list->items, list->count) = index;
}

void index_list_add_all(struct index_list *list, const struct index_list *more)
{
    for (size_t i = 0; i < more->count; i++)
        index_list_add(list, more->items[i]);
}

static int ascending(const void *a, const void *b)
{
    return COMPARE(*(const size_t *)a, *(const size_t *)b);
}

void index_list_merge(struct index_list *list, const struct index_list *more)
{
    struct index_list merged = { 0 };
    for (size_t a = 0, b = 0; a < list->count || b < more->count;)
        index_list_add(&merged,
                       b == more->count || (a < list->count && list->items[a] <= more->items[b])
                           ? list->items[a++]
                           : more->items[b++]);
    index_list_clear(list);
    *list = merged;
}

bool index_list_has(const struct index_list *list, size_t index)
{
    return list->count && bsearch(&index, list->items, list->count, sizeof index, ascending);
}

void index_list_clear(struct index_list *list)
{
    free(list->items);
    *list = (struct index_list){ 0 };
}
