/* A node's line in the cluster view, and the headings of its columns. */
#ifndef RANKTOP_UI_VIEWS_CLUSTER_LINE_H
#define RANKTOP_UI_VIEWS_CLUSTER_LINE_H

#include "draw/columns.h"
#include "draw/tree/core_map.h"
#include "ui/views/cluster_rows.h"

enum {
    LINE_NAME,
    LINE_STRIP,
    LINE_CORES_EACH,
    LINE_BUSY,
    LINE_GPUS,
    LINE_JOB,
    LINE_RANKS,
    LINE_FLAGS,
    LINE_COLUMNS
};

struct cluster_line {
    struct column columns[LINE_COLUMNS];
    bool stacked; /* each socket has a row of its own */
    int sockets;  /* of every node, or -1 if they differ */
};

struct cluster_line cluster_line_fit(const struct cluster_rows *rows, int cols, bool stacked);
void cluster_line_headings(const struct cluster_line *line, struct region region);
/* Without the one for an odd architecture, which has a flag of its own. */
size_t cluster_line_warnings(const struct ui *ui, size_t index);
/* `map` is NULL for a node without data. The name is left to the caller. */
void cluster_line_paint(const struct cluster_line *line, const struct ui *ui, struct region region,
                        size_t index, const struct core_map *map);

#endif
