/* The functions in the unwind table of a little-endian file, which survives strip. */
#include "binary/unwind.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

/* An entry is: length, the distance back to its parent (0 if it is one), start, size. */
enum { AT_PARENT = 4, AT_START = 8, AT_SIZE = 12, ENTRY_SIZE = 16 };

struct functions {
    struct span *items;
    size_t count;
};

/* Unwind tables hold addresses as signed 32-bit distances, outside the large code model. */
static uint64_t address_at(struct span span, size_t offset)
{
    return span.address + offset + (uint64_t)(int32_t)image_word(span, offset);
}

/* Returns the table's length. Not every table has an end mark. */
static size_t read_table(struct functions *functions, const struct image *image, struct span table)
{
    size_t at = 0;
    for (; at + ENTRY_SIZE <= table.size && image_word(table, at);
         at += AT_PARENT + (size_t)image_word(table, at)) {
        const size_t parent = image_word(table, at + AT_PARENT);
        if (image_word(table, at) > table.size - at - AT_PARENT || parent > at + AT_PARENT)
            break;
        struct span code = image_code_from(image, address_at(table, at + AT_START));
        const size_t size = image_word(table, at + AT_SIZE);
        if (parent && size && size <= code.size) {
            code.size = size;
            *ARRAY_PUSH(functions->items, functions->count) = code;
        }
    }
    return at;
}

/* No segment points at a static program's table. It is the longest that starts as one does: with a
 * parent of version 1, whose list of extras opens with 'z'. */
static void search_table(struct functions *longest, const struct image *image, struct span rest)
{
    static const uint8_t start[] = { 0, 0, 0, 0, 1, 'z' };
    while (rest.size > ENTRY_SIZE) {
        const uint8_t *hit =
            memmem(rest.bytes + AT_PARENT, rest.size - AT_PARENT, start, sizeof start);
        if (!hit)
            return;
        rest = image_skip(rest, (size_t)(hit - rest.bytes) - AT_PARENT);
        struct functions found = { 0 };
        const size_t length = read_table(&found, image, rest);
        rest = image_skip(rest, found.count ? length : 1);
        const bool is_longer = found.count > longest->count;
        free(is_longer ? longest->items : found.items);
        if (is_longer)
            *longest = found;
    }
}

struct span *unwind_functions(const struct image *image, size_t *count)
{
    struct functions functions = { 0 };
    const struct span header = image_of_segment(image, image_segment(image, PT_GNU_EH_FRAME));
    if (header.size)
        read_table(&functions, image, image_from(image, address_at(header, 4)));
    const bool is_found = functions.count > 0;
    for (size_t i = 0; !is_found && i < image->segment_count; i++)
        if (image->segments[i].p_type == PT_LOAD)
            search_table(&functions, image, image_of_segment(image, &image->segments[i]));
    *count = functions.count;
    return functions.items;
}
