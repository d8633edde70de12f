/* The nodes under comparison, and sets and groups of them. */
#ifndef RANKTOP_ARCH_COMPARED_H
#define RANKTOP_ARCH_COMPARED_H

#include <stdbool.h>
#include <stddef.h>

#include "arch/isa.h"
#include "arch/profile.h"
#include "util/buffer.h"
#include "util/index_list.h"
#include "util/text.h"

/* How many groups one sentence names; the rest are only counted. */
enum { MAX_GROUPS_NAMED = 6 };

struct compared_node {
    struct profile profile; /* with nearly equal memory sizes made equal */
    struct isa isa;
};

struct compared_nodes {
    struct compared_node *all; /* the nodes, then the front end */
    struct index_list nodes;
    const struct compared_node *front_end; /* or NULL */
    struct index_list front;               /* the front end alone, or empty */
};

/* The largest first, and of equals the one with the earliest node. */
struct grouping {
    struct index_list *groups;
    size_t count;
};

/* One fact about a node. Empty means unknown. */
typedef struct label compared_key(const struct compared_node *node);
struct label key_machine(const struct compared_node *node); /* as uname -m */

/* The result borrows what the profiles borrow. */
struct compared_nodes compared_create(const struct profile *profiles, size_t count,
                                      const struct profile *front_end);
void compared_clear(struct compared_nodes *compared);

/* Group a set by a fact, leaving out those for which it is unknown. */
struct grouping compared_group(const struct compared_nodes *compared, struct index_list set,
                               compared_key *key);
void grouping_clear(struct grouping *grouping);
/* The nodes with marks[node] == wanted. The caller clears the list. */
struct index_list compared_select(const struct compared_nodes *compared, const bool *marks,
                                  bool wanted);

/* The next three functions take a set that is not empty. */
const struct compared_node *compared_first(const struct compared_nodes *compared,
                                           struct index_list set);
struct isa compared_isa(const struct compared_nodes *compared,
                        struct index_list set); /* what all share */
char *compared_hosts(const struct compared_nodes *compared,
                     struct index_list set); /* the caller frees it */
/* Add the folded hosts and the verb that agrees with them: "n[1-2] have". */
void compared_print(const struct compared_nodes *compared, struct index_list set, const char *one,
                    const char *many, struct buffer *text);

#endif
