/* A node's line in the overview, and the headings of its columns. */
#ifndef RANKTOP_UI_VIEWS_NODE_LINE_H
#define RANKTOP_UI_VIEWS_NODE_LINE_H

#include "draw/columns.h"
#include "draw/tree/core_map.h"
#include "ui/views/node_rows.h"

enum {
    LINE_NAME,
    LINE_STRIP,
    LINE_CORES_EACH,
    LINE_BUSY,
    LINE_WAITS,
    LINE_GPUS,
    LINE_JOB,
    LINE_RANKS,
    LINE_FLAGS,
    LINE_COLUMNS
};

struct node_line {
    struct column columns[LINE_COLUMNS];
    bool stacked; /* each socket has a row of its own */
    int sockets;  /* of every node, or -1 if they differ */
};

struct node_line node_line_fit(const struct node_rows *rows, int cols, bool stacked);
void node_line_headings(const struct node_line *line, struct region region);
/* Without the one for an odd architecture, which has a flag of its own. */
size_t node_line_warnings(const struct ui *ui, size_t index);
/* `map` is NULL for a node without data. `alike` is the size of its group. The name is left to the
 * caller. */
void node_line_paint(const struct node_line *line, const struct ui *ui, struct region region,
                     size_t index, size_t alike, const struct core_map *map);

#endif
