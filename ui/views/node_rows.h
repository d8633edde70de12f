/* Which rows the overview has: filtered, sorted, and with alike nodes folded. */
#ifndef RANKTOP_UI_VIEWS_NODE_ROWS_H
#define RANKTOP_UI_VIEWS_NODE_ROWS_H

#include "findings/node_groups.h"
#include "ui/state.h"

enum { BY_TROUBLE, BY_LIST, BY_NAME, BY_BUSY, BY_RANKS, NODE_ORDERS };
extern const char *const node_order_names[NODE_ORDERS];

/* Zeroed is empty. */
struct node_rows {
    struct node_groups groups;
    struct list list;
    struct sort_order order;
    bool unfolded;
    bool tells_work;                     /* from spinning, for all that runs */
    int name_cols, job_cols, ranks_cols; /* the widths that the longest texts need */
    int gpus;                            /* the most of any node */
    int sockets;                         /* of every node, or -1 if they differ */
};

/* Make them again, with the cursor on ui->node, which moves if it is filtered out. */
void node_rows_refresh(struct node_rows *rows, struct ui *ui);
void node_rows_clear(struct node_rows *rows);
/* A node's name, the folded names of a group, or its size where those take more than `cols`. */
struct label node_rows_name(const struct node_rows *rows, const struct ui *ui, size_t position,
                            int cols);

#endif
