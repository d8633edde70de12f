/* The executable bytes of an x86-64 or AArch64 file, cut into functions. */
#ifndef RANKTOP_BINARY_CODE_H
#define RANKTOP_BINARY_CODE_H

#include <stdbool.h>

#include "binary/image.h"

struct function {
    struct span span;
    const char *name; /* NULL if stripped */
    bool declared;    /* by a symbol or unwind entry; what lies between those may be data */
};

/* A file's code points into the image. */
struct code {
    struct function *functions; /* by address, without overlap */
    size_t function_count;
    uint64_t *resolvers; /* of GNU indirect functions */
    size_t resolver_count;
    uint64_t *initialisers; /* which the loader calls */
    size_t initialiser_count;
    bool has_sections; /* a table that agrees with the segments; without one, data may be in here */
    bool imports_cpu_test; /* the file has another library tell it what the CPU can do */
    bool vector_variants;  /* the file has functions in several vector widths, for callers to pick
                              from */
};

void code_map(struct code *code, const struct image *image);
void code_clear(struct code *code);
const struct function *code_find(const struct code *code, uint64_t address); /* or NULL */

#endif
