/* The tall graphs of the history view: the job's, and beside them the chosen node's. */
#ifndef RANKTOP_UI_VIEWS_HISTORY_GRAPHS_H
#define RANKTOP_UI_VIEWS_HISTORY_GRAPHS_H

#include "ui/state.h"

enum { MIN_GRAPH_ROWS = 6 };

/* Where room is short, CPU and then `chosen` are kept. Each title has its value at `age`. */
void history_graphs_paint(const struct ui *ui, struct region region, const struct figure *chosen,
                          int age);

#endif
