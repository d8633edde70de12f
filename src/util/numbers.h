/* Ascending numbers written with ranges: "0-3,8". For those too large for a bitmap. */
#ifndef RANKTOP_UTIL_NUMBERS_H
#define RANKTOP_UTIL_NUMBERS_H

#include "util/text.h"

/* Zeroed is empty. Only the start of a long list is kept. */
struct number_list {
    char text[256];
    long first, last; /* the range that is open */
    size_t count;
};

void number_list_add(struct number_list *list, long number);
void number_list_add_range(struct number_list *list, long first, long last);
/* The list, shortened to `width` as by text_shorten(). */
struct label number_list_finish(struct number_list *list, size_t width);

#endif
