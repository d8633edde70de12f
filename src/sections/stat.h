/* The table of `stat`: utilisation in each interval, and on average. */
#ifndef RANKTOP_SECTIONS_STAT_H
#define RANKTOP_SECTIONS_STAT_H

#include "page/page.h"

enum stat_unit { PER_NODE, PER_SOCKET, PER_CORE, PER_PU, PER_RANK };
extern const char *const stat_unit_names[];

struct stat_table;

struct stat_table *stat_create(const struct cluster *cluster, enum stat_unit unit,
                               struct page page);
/* Print and flush the nodes that have a new sample. Returns whether any had. */
bool stat_print(struct stat_table *table);
/* Print the averages, unless the format is for programs, and free the table. */
void stat_finish(struct stat_table *table);

#endif
