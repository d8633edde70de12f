/* A node's GPUs and fabric cards below its tree, each on a branch from the part that it is attached
 * to. */
#ifndef RANKTOP_DRAW_TREE_DEVICE_ROWS_H
#define RANKTOP_DRAW_TREE_DEVICE_ROWS_H

#include "draw/tree/core_map.h"

/* Returns the rows that it takes, also where the region is too low. */
int device_rows_paint(struct region region, const struct core_map *map);

#endif
