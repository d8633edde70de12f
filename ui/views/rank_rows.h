/* Which rows the ranks view has: filtered, sorted, and with the threads of unfolded ranks. */
#ifndef RANKTOP_UI_VIEWS_RANK_ROWS_H
#define RANKTOP_UI_VIEWS_RANK_ROWS_H

#include "ui/state.h"

struct rank_row {
    struct rank_ref ref;
    int thread; /* an index, or -1 for the rank itself */
    double key; /* to sort by: higher comes first */
};

/* Zeroed is empty, and sorted by rank. */
struct rank_rows {
    struct rank_row *items;
    struct list list;
    struct sort_order order;
    struct rank_ref *unfolded;
    size_t unfolded_count;
    bool is_fresh;  /* the cursor is still that of the rows before */
    int old_thread; /* the thread that the cursor was on there */
};

/* For the three steps of gathering in struct view. */
struct rank_rows rank_rows_copy_settings(const struct rank_rows *rows);
void rank_rows_gather(struct rank_rows *rows, const struct ui *ui);
void rank_rows_swap(struct rank_rows *rows, struct rank_rows *fresh);

/* Put the cursor on ui->node and ui->pid. */
void rank_rows_find_cursor(struct rank_rows *rows, const struct ui *ui);
void rank_rows_clear(struct rank_rows *rows);
/* Show or hide the threads of the rank under the cursor, from the next refresh on. */
void rank_rows_unfold(struct rank_rows *rows, bool unfolded);
int rank_rows_order_count(void);
const char *rank_rows_order_name(const struct rank_rows *rows);

#endif
