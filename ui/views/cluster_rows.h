/* Which rows the cluster view has: filtered, sorted, and with runs of idle nodes folded. */
#ifndef RANKTOP_UI_VIEWS_CLUSTER_ROWS_H
#define RANKTOP_UI_VIEWS_CLUSTER_ROWS_H

#include "ui/state.h"

enum { BY_LIST, BY_NAME, BY_BUSY, BY_RANKS, BY_TROUBLE, CLUSTER_ORDERS };
extern const char *const cluster_order_names[CLUSTER_ORDERS];

/* One node, or a run of idle ones. */
struct cluster_row {
    size_t first, count; /* in `nodes` */
    char *names;         /* of a run, once it has been in sight */
};

/* Zeroed is empty. */
struct cluster_rows {
    size_t *nodes; /* filtered and sorted */
    struct cluster_row *items;
    struct list list;
    struct sort_order order;
    bool unfolded;
    bool tells_work;                     /* from spinning, for all that runs */
    int name_cols, job_cols, ranks_cols; /* the widths that the longest texts need */
    int gpus;                            /* the most of any node */
    int sockets;                         /* of every node, or -1 if they differ */
};

/* Make them again, with the cursor on ui->node, which moves if it is filtered out. */
void cluster_rows_refresh(struct cluster_rows *rows, struct ui *ui);
void cluster_rows_clear(struct cluster_rows *rows);
/* The load of the cores, less what is known to be spinning. */
float cluster_rows_work(const struct node *node);

#endif
