/* Allocation that cannot fail: running out of memory aborts. */
#ifndef RANKTOP_UTIL_ALLOC_H
#define RANKTOP_UTIL_ALLOC_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Append a zeroed element to a heap array that has only ever grown this way, and point at it. */
#define ARRAY_PUSH(array, count)                                                                   \
    ((array) = alloc_grow((array), (count), sizeof *(array)), &(array)[(count)++])

/* Loops over an array of structs, and over one of pointers to them, for reading. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the type and the name are declared */
#define EACH_ITEM(type, item, array, count)                                                        \
    for (const type *item = (array); item < (array) + (count); item++)
#define EACH_POINTER(type, item, array, count)                                                     \
    for (const type *const *item##_at = (const void *)(array), *item;                              \
         item##_at < (const type *const *)(array) + (count) && (item = *item##_at); item##_at++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* For a local variable with an initial value: what it holds is let go when it leaves its scope. */
#define AUTO_CLEAR(function) __attribute__((cleanup(function)))
#define AUTO_FREE AUTO_CLEAR(alloc_free_local)
void alloc_free_local(const void *address_of_pointer);

/* Pass a library's fresh allocation through. */
void *alloc_check(void *fresh) __attribute__((returns_nonnull));
void *alloc_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *alloc_resize(void *array, size_t count, size_t size) __attribute__((returns_nonnull));
void *alloc_grow(void *array, size_t count, size_t size) __attribute__((returns_nonnull));
char *alloc_string(const char *text); /* NULL gives NULL */
char *alloc_printf(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* Free *slot and put a copy of text, which may be NULL, in its place. */
void alloc_replace(char **slot, const char *text);

/* Call often, from one thread at a time. A large heap then gets huge pages, with which a pass over
 * all of it is faster. */
void alloc_grow_by_huge_pages(void);

#endif
