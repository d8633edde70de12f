/* Paints a row for each class of nodes, with whether code from one machine runs there. */
#ifndef RANKTOP_DRAW_CLASS_TABLE_H
#define RANKTOP_DRAW_CLASS_TABLE_H

#include "arch/comparison.h"
#include "draw/region.h"

/* A row of titles, and the classes from `first` on. `cursor` is a class, or SIZE_MAX. With a
 * `builder` of SIZE_MAX, nothing is said of code. */
void class_table_paint(struct region region, const struct comparison *comparison, size_t builder,
                       size_t first, size_t cursor);

#endif
