/* A node's copies of the libraries that it was asked about. */
#ifndef RANKTOP_MACHINE_LIBRARY_COPIES_H
#define RANKTOP_MACHINE_LIBRARY_COPIES_H

#include "machine/cpuinfo.h"
#include "protocol/message.h"

/* Each name is followed by a newline. */
struct symbol_versions {
    char *defined;
    char *needed; /* pairs: file, version */
};

struct located {
    size_t number; /* of the library */
    char *file;    /* the name behind any links */
    int64_t size;
    /* NULL if the node has only said that it has the front end's path. The rest is then unknown. */
    char *path;
    bool is_damaged;
    struct symbol_versions versions;
};

/* Zeroed is empty. */
struct library_copies {
    struct located *items; /* by number, and then in the order in which they came */
    size_t count, bytes;
    bool is_cut;   /* the node has sent more than is kept */
    uint64_t hash; /* equal for equal answers */
};

void library_copies_add(struct library_copies *copies, const struct message_located *found);
void library_copies_clear(struct library_copies *copies);
/* The copy that a node with this CPU and glibc loads, or NULL. `was_searched` tells whether the
 * node has looked as its loader does, and not only at the front end's path. */
const struct located *library_copies_find(const struct library_copies *copies, size_t number,
                                          const struct cpuinfo *cpu, const char *glibc,
                                          bool *was_searched);

#endif
