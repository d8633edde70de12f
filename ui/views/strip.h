/* A run of a node's cores on one line, however many they are. */
#ifndef RANKTOP_UI_VIEWS_STRIP_H
#define RANKTOP_UI_VIEWS_STRIP_H

#include "draw/region.h"
#include "draw/tree/core_map.h"

/* How many parts a node's strip has: its sockets, unless they are too many or single cores. */
int strip_parts(const struct topo *topo);
/* Paint one part. Returns how many cores a character covers. */
int strip_paint(struct region line, const struct core_map *map, int part);

#endif
