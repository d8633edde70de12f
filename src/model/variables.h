/* A process's variables, packed as what differs from those of its program's first process: a job
 * may have a million ranks, which differ only in a few numbers. A list has "NAME=value" and ends
 * with NULL. */
#ifndef RANKTOP_MODEL_VARIABLES_H
#define RANKTOP_MODEL_VARIABLES_H

#include "protocol/message.h"

struct variables {
    const char *packed;
    const char *const *usual;
};

char *variables_pack(const struct strings *own,
                     const struct strings *usual);                         /* the caller frees it */
const char *variables_value(struct variables variables, const char *name); /* or NULL */

/* The bytes that variables_unpack() writes, which are a multiple of a pointer's. */
size_t variables_unpacked_size(struct variables variables);
/* Write the list, which borrows texts from `variables`. */
void variables_unpack(struct variables variables, const char **list);

#endif
