/* Which rows the cluster view has: filtered, sorted, and with runs of idle nodes folded. */
#ifndef RANKTOP_UI_VIEWS_CLUSTER_ROWS_H
#define RANKTOP_UI_VIEWS_CLUSTER_ROWS_H

#include "ui/state.h"

enum { BY_LIST, BY_NAME, BY_BUSY, BY_RANKS, BY_TROUBLE, CLUSTER_ORDERS };
extern const char *const cluster_order_names[CLUSTER_ORDERS];

void cluster_rows_refresh(struct ui *ui);

#endif
