/* Lists of numbers written with ranges. */
#include "util/numbers.h"

#include <ctype.h>

#include "util/alloc.h"
#include "util/buffer.h"

static bool read_number(const char **text, long *number)
{
    char *end;
    if (!isdigit((unsigned char)**text))
        return false;
    *number = strtol(*text, &end, 10);
    *text = end;
    return true;
}

bool number_range_read(const char **text, struct number_range *range)
{
    if (!read_number(text, &range->first))
        return false;
    range->last = range->first;
    if (**text != '-')
        return true;
    ++*text;
    return read_number(text, &range->last) && range->last >= range->first;
}

void number_list_add_range(struct number_list *list, long first, long last)
{
    list->is_unordered |= list->range_count && list->ranges[list->range_count - 1].last >= first;
    if (list->range_count && list->ranges[list->range_count - 1].last + 1 == first)
        list->ranges[list->range_count - 1].last = last;
    else
        *ARRAY_PUSH(list->ranges, list->range_count) = (struct number_range){ first, last };
    list->count += (size_t)(last - first + 1);
}

void number_list_add(struct number_list *list, long number)
{
    number_list_add_range(list, number, number);
}

void number_list_add_all(struct number_list *list, const struct number_list *more)
{
    for (size_t i = 0; i < more->range_count; i++)
        number_list_add_range(list, more->ranges[i].first, more->ranges[i].last);
}

static int by_first(const void *left, const void *right)
{
    const struct number_range *a = left, *b = right;
    return COMPARE(a->first, b->first);
}

char *number_list_text_as_added(const struct number_list *list)
{
    struct buffer text = { 0 };
    EACH_ITEM (struct number_range, range, list->ranges, list->range_count)
        buffer_append(&text, ",", range->last > range->first ? "%ld-%ld" : "%ld", range->first,
                      range->last);
    return buffer_take(&text);
}

void number_list_sort(struct number_list *list)
{
    struct number_range *ranges = list->ranges;
    size_t count = 0;
    if (!list->is_unordered)
        return;
    qsort(ranges, list->range_count, sizeof *ranges, by_first);
    for (size_t i = 0; i < list->range_count; i++) {
        if (!count || ranges[i].first > ranges[count - 1].last + 1)
            ranges[count++] = ranges[i];
        else if (ranges[i].last > ranges[count - 1].last)
            ranges[count - 1].last = ranges[i].last;
    }
    list->range_count = count;
    list->is_unordered = false;
}

char *number_list_text(const struct number_list *list)
{
    AUTO_CLEAR(number_list_clear) struct number_list sorted = { 0 };
    number_list_add_all(&sorted, list);
    number_list_sort(&sorted);
    return number_list_text_as_added(&sorted);
}

struct label number_list_label(const struct number_list *list, size_t width)
{
    AUTO_FREE char *text = number_list_text(list);
    return text_shorten(text, width);
}

static int against_range(const void *key, const void *item)
{
    const long number = *(const long *)key;
    const struct number_range *range = item;
    return (number > range->last) - (number < range->first);
}

bool number_list_has(const struct number_list *list, long number)
{
    if (!list->is_unordered)
        return list->range_count && bsearch(&number, list->ranges, list->range_count,
                                            sizeof *list->ranges, against_range);
    for (size_t i = 0; i < list->range_count; i++)
        if (against_range(&number, &list->ranges[i]) == 0)
            return true;
    return false;
}

void number_list_clear(struct number_list *list)
{
    free(list->ranges);
    *list = (struct number_list){ 0 };
}
