/* A file's functions, sorted, since libdw searches all symbols for each address. */
#ifndef RANKTOP_SYMBOLS_FUNCTIONS_H
#define RANKTOP_SYMBOLS_FUNCTIONS_H

#include <stddef.h>
#include <stdint.h>

struct Dwfl_Module;

struct function_range {
    uint64_t start, size;
    const char *name; /* borrowed from the module */
};

/* Zeroed is empty. */
struct function_table {
    struct function_range *items;
    size_t count;
};

struct function_table
functions_read(struct Dwfl_Module *module); /* needs libdw; the caller frees `items` */
const char *functions_find(const struct function_table *functions, uint64_t address); /* or NULL */

#endif
