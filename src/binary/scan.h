/* Which extensions a file's code uses, and which of them without asking the CPU first. */
#ifndef RANKTOP_BINARY_SCAN_H
#define RANKTOP_BINARY_SCAN_H

#include "binary/extensions.h"

#include <stdbool.h>

struct image;

struct extension_use {
    bool is_arm; /* the sets are those of arm_extensions.h */
    bool has_code;
    extension_set used;
    extension_set unguarded;
    /* For lack of a sound section table: some code may have been taken for data, and these may be
     * unguarded too. */
    bool has_unread_code;
    extension_set maybe_unguarded;
    /* For each that is used, a function's name or address: an unguarded one if there is one. */
    char *example[EXTENSION_COUNT];
};

void extension_use_scan(struct extension_use *usage,
                        const struct image *image); /* into a zeroed one */
const char *extension_use_flag(const struct extension_use *usage, int index);
void extension_use_clear(struct extension_use *usage);

#endif
