/* A cursor in rows that scroll. */
#include "ui/list.h"

bool list_move(struct list *list, enum action action, int page)
{
    const size_t step = action == ACT_UP || action == ACT_DOWN || page < 1 ? 1 : (size_t)page;
    if (action == ACT_UP || action == ACT_PAGE_UP)
        list->cursor -= step < list->cursor ? step : list->cursor;
    else if (action == ACT_DOWN || action == ACT_PAGE_DOWN)
        list->cursor += step;
    else if (action == ACT_HOME || action == ACT_END)
        list->cursor = action == ACT_HOME ? 0 : list->count;
    else
        return false;
    if (list->cursor >= list->count)
        list->cursor = list->count ? list->count - 1 : 0;
    return list->count > 0;
}

static size_t rows_shown(const struct list *list, int rows)
{
    if (rows < 1)
        return 0;
    return (size_t)rows < list->count ? (size_t)rows : list->count;
}

void list_fit(struct list *list, int rows)
{
    const size_t room = rows_shown(list, rows);
    if (list->cursor >= list->count)
        list->cursor = list->count ? list->count - 1 : 0;
    if (list->top + room > list->count)
        list->top = list->count - room;
    if (list->cursor >= list->top + room)
        list->top = list->cursor + 1 - room;
    if (list->cursor < list->top)
        list->top = list->cursor;
}

size_t list_end(const struct list *list, int rows)
{
    return list->top + rows_shown(list, rows);
}

struct label list_position(const struct list *list, size_t end)
{
    return list->top || end < list->count
               ? text_label(" rows %zu-%zu of %zu ", list->top + 1, end, list->count)
               : text_label("%s", "");
}

bool list_pick(struct list *list, int row)
{
    const bool exists = list->top + (size_t)row < list->count;
    if (exists)
        list->cursor = list->top + (size_t)row;
    return exists;
}
