/* Finds CPython's interpreter in a process, without symbols and without opening a file. */
#ifndef RANKTOP_PROBE_PYTHON_SEARCH_H
#define RANKTOP_PROBE_PYTHON_SEARCH_H

#include "code.h"
#include "python_stack.h"

/* Zeroed has not searched. */
struct python_search {
    struct python *python; /* or NULL */
    int file;              /* of the interpreter's code, as in struct code_range */
    const char *failure;   /* "refused" or "unknown", for a process that has Python; or NULL */
    unsigned calls;
};

/* Call in each interval. It searches again ever more rarely, until it has found one. */
void python_search(struct python_search *search, const struct code_map *code, int pid);
void python_search_clear(struct python_search *search);

#endif
