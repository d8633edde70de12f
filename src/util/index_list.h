/* Positions in some array, such as a set of nodes: ascending, and each once. */
#ifndef RANKTOP_UTIL_INDEX_LIST_H
#define RANKTOP_UTIL_INDEX_LIST_H

#include <stdbool.h>
#include <stddef.h>

/* Zeroed is empty. */
struct index_list {
    size_t *items;
    size_t count;
};

/* `index` must not be below the last one. If it is the last one, nothing is added. */
void index_list_add(struct index_list *list, size_t index);
void index_list_add_all(struct index_list *list, const struct index_list *more);
void index_list_merge(struct index_list *list, const struct index_list *more); /* any indexes */
bool index_list_has(const struct index_list *list, size_t index);
void index_list_clear(struct index_list *list);

#endif
