/* A cursor in rows that scroll. */
#ifndef RANKTOP_UI_LIST_H
#define RANKTOP_UI_LIST_H

#include "ui/keys.h"
#include "util/text.h"

struct list {
    size_t count, cursor, top;
};

/* Move the cursor. False if the action is no movement, or the list is empty. */
bool list_move(struct list *list, enum action action, int page);
/* Put the cursor on a row of the screen, if the list has one there. */
bool list_pick(struct list *list, int row);
/* Keep the cursor within the list, and scroll it into so many rows. */
void list_fit(struct list *list, int rows);
size_t list_end(const struct list *list, int rows); /* of those that are shown, once it is fitted */
struct label list_position(const struct list *list, size_t end); /* " rows 1-16 of 17 " */

#endif
