/* Lists of numbers written with ranges: "0-3,8". For those too large for a bitmap. */
#ifndef RANKTOP_UTIL_NUMBERS_H
#define RANKTOP_UTIL_NUMBERS_H

#include <stdlib.h>

#include "util/text.h"

/* -1, 0 or 1, as qsort() wants, for two numbers of any type. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Comparisons that also hold if either number is NAN. */
static inline bool less_or_unknown(double a, double b)
{
    return !(a >= b);
}

static inline bool at_most_or_unknown(double a, double b)
{
    return !(a > b);
}

/* As qsort(), but quick where they are in order already. */
static inline void sort_if_needed(void *items, size_t count, size_t size,
                                  int (*compare)(const void *left, const void *right))
{
    size_t sorted = 1;
    while (sorted < count &&
           compare((char *)items + (sorted - 1) * size, (char *)items + sorted * size) <= 0)
        sorted++;
    if (sorted < count)
        qsort(items, count, size, compare);
}

struct number_range {
    long first, last;
};

/* Read "3" or "3-5", and move *text behind it. False if there is no such range. */
bool number_range_read(const char **text, struct number_range *range);

/* Zeroed is empty. Numbers may be added in any order. */
struct number_list {
    struct number_range *ranges;
    size_t range_count;
    size_t count; /* of the numbers; one that was added twice counts twice */
    bool is_unordered;
};

void number_list_add(struct number_list *list, long number);
void number_list_add_range(struct number_list *list, long first, long last);
void number_list_add_all(struct number_list *list, const struct number_list *more);
void number_list_sort(struct number_list *list); /* which makes the next function quick */
bool number_list_has(const struct number_list *list, long number);
char *number_list_text_as_added(const struct number_list *list); /* the caller frees the text */
/* The same in ascending order, each number once. */
char *number_list_text(const struct number_list *list);
/* The same, shortened to `width` as by text_shorten(). */
struct label number_list_label(const struct number_list *list, size_t width);
void number_list_clear(struct number_list *list);

#endif
