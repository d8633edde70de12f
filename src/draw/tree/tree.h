/* Paints a node's sockets, caches and cores with their ranks and load. */
#ifndef RANKTOP_DRAW_TREE_TREE_H
#define RANKTOP_DRAW_TREE_TREE_H

#include "draw/region.h"
#include "draw/tree/core_map.h"
#include "draw/tree/layout.h"

struct tree {
    const struct core_map *map;
    const struct layout *layout;
    int cursor;         /* a core, or -1 */
    bool logical;       /* number PUs as hwloc does, not as the kernel does */
    bool is_plan;       /* so there is no load to show */
    uint64_t intervals; /* how many the cluster has had, for its history */
    bool has_colour;    /* so that a legend of the colours is of use */
    bool names_node;    /* in the first frame, since nothing else does */
};

/* Paint the part of the tree that starts so many rows and columns from its corner. */
void tree_paint(struct region window, const struct tree *tree, int top, int left);
struct digits tree_digits(const struct core_map *map);
/* "P#0,8", or "L#0-1". */
struct label tree_pu_label(const struct tree *tree, int core, size_t width);

/* For the two painters. */
void tree_paint_boxes(struct region region, const struct tree *tree);
void tree_paint_grid(struct region region, const struct tree *tree);
/* On the bottom frame, from its right end to column `first` at most. Returns where it starts. */
int tree_paint_colours(struct region region, const struct tree *tree, int first);
/* What a domain is called: a NUMA node by the kernel's number, the others by their position. */
unsigned tree_domain_number(const struct topo *topo, enum level level, int domain);
void tree_paint_title(struct region region, const struct tree *tree, const struct frame *frame);

#endif
