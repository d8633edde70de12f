/* A node's line in the cluster view, and the headings of its columns. */
#ifndef RANKTOP_UI_VIEWS_CLUSTER_LINE_H
#define RANKTOP_UI_VIEWS_CLUSTER_LINE_H

#include "ui/state.h"
#include "ui/tree/core_map.h"

/* The cluster view's zoom. The second takes a row per socket. */
enum { SHOW_LINE, SHOW_SOCKETS, SHOW_GRID, SHOW_BOXES };

void cluster_line_headings(const struct ui *ui, struct canvas *canvas, int row);
/* `seats` is NULL for a node without a picture. */
void cluster_line_paint(const struct ui *ui, struct canvas *canvas, int row, size_t index,
                        const struct core_map *map, int name_style);

#endif
