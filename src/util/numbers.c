/* Ascending numbers written with ranges. */
#include "util/numbers.h"

#include <stdio.h>
#include <string.h>

static void close_range(struct number_list *list)
{
    const size_t used = strlen(list->text);
    if (list->count && used < sizeof list->text / 2)
        snprintf(list->text + used, sizeof list->text - used,
                 list->first == list->last ? "%s%ld" : "%s%ld-%ld", used ? "," : "", list->first,
                 list->last);
}

void number_list_add_range(struct number_list *list, long first, long last)
{
    if (!list->count || first > list->last + 1 || first < list->first) {
        close_range(list);
        list->first = first;
    }
    list->last = last;
    list->count += (size_t)(last - first + 1);
}

void number_list_add(struct number_list *list, long number)
{
    number_list_add_range(list, number, number);
}

struct label number_list_finish(struct number_list *list, size_t width)
{
    close_range(list);
    return text_shorten(list->text, width);
}
