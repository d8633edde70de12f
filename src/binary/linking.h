/* Whether a node's loader finds a file's libraries, and in them the symbol versions that are
 * needed. */
#ifndef RANKTOP_BINARY_LINKING_H
#define RANKTOP_BINARY_LINKING_H

#include "binary/binary.h"

#define NEWER_GLIBC_FIX "Build it on such a node, or run it in a container with a newer glibc."

/* The caller frees the texts, which are NULL where there is nothing to say. */
struct linking {
    char *failure, *fix; /* why the loader refuses the file */
    char *doubt;         /* why that could not be told */
    bool saw_glibc;      /* the node's own, so that its version's number does not matter */
    size_t unread; /* libraries that neither the front end could read, nor the node's system has */
    const char *first_unread;
};

struct linking linking_check(const struct binary *binary, struct binary_target target);
void linking_clear(struct linking *linking);

/* With the front end's glibc, a node probably has the same system libraries too. */
bool linking_shares_system(const char *glibc);

#endif
