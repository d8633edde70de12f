/* Allocation that cannot fail. */
#include "util/alloc.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void *alloc_check(void *fresh)
{
    if (!fresh) {
        fputs("ranktop: out of memory\n", stderr);
        abort();
    }
    return fresh;
}

void *alloc_zeroed(size_t count, size_t size)
{
    return alloc_check(calloc(count ? count : 1, size));
}

void *alloc_resize(void *array, size_t count, size_t size)
{
    return alloc_check(reallocarray(array, count ? count : 1, size));
}

/* Capacity is the next power of two, so it need not be stored. */
void *alloc_grow(void *array, size_t count, size_t size)
{
    if ((count & (count - 1)) == 0)
        array = alloc_resize(array, count * 2, size);
    memset((char *)array + count * size, 0, size);
    return array;
}

char *alloc_string(const char *text)
{
    return text ? alloc_check(strdup(text)) : NULL;
}

char *alloc_printf(const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    const int length = vasprintf(&text, format, args);
    va_end(args);
    return alloc_check(length < 0 ? NULL : text);
}

void alloc_replace(char **slot, const char *text)
{
    char *copy = alloc_string(text);
    free(*slot);
    *slot = copy;
}

void alloc_free_local(const void *address_of_pointer)
{
    free(*(void *const *)address_of_pointer);
}

void alloc_grow_by_huge_pages(void)
{
    enum { STEP = 16 << 20 };
    static char *start, *advised_end;
    char *const end = sbrk(0);
    if (!start)
        start = end - (uintptr_t)end % (uintptr_t)sysconf(_SC_PAGESIZE);
    if (end == advised_end || end - start < STEP)
        return;
    mallopt(M_TOP_PAD, STEP); /* so that the advice comes before the pages are touched */
    madvise(start, (size_t)(end - start), MADV_HUGEPAGE);
    advised_end = end;
}
