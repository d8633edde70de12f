/* Where a job's ranks are in their code: their stacks, merged into one tree. */
#ifndef RANKTOP_STACKS_STACK_TREE_H
#define RANKTOP_STACKS_STACK_TREE_H

#include "placement/placement.h"
#include "util/numbers.h"

/* A run of calls without a fork. */
struct stack_row {
    char *path;         /* all frames down to its last, each followed by a newline */
    const char *frames; /* the row's own: the end of `path`. None if it is its parent's own code */
    struct stack end; /* `call`, `file` and `place`, if ranks are right here; else they are NULL */
    struct number_list ranks;
    struct rank_ref example;
    float share, lowest, highest; /* percent of those ranks' time: the mean and the range */
    int depth;
    uint64_t goes_on; /* bit N: there are further rows of depth N under the same parent */
};

/* Parents come before their children, and of those the ones with the fewest ranks first. */
struct stack_tree {
    struct stack_row *rows;
    size_t count;
    struct number_list missing; /* ranks without a stack */
};

struct stack_tree stack_tree_of(const struct placement *placement, const struct cluster *cluster);
void stack_tree_clear(struct stack_tree *tree);

/* "main > write, blocked on out.h5 (io.c:12)", with at most the last `most` frames. `end` may be
 * empty. The caller frees it. */
char *stack_text(const char *frames, const struct stack *end, size_t most, const char *ellipsis);
/* The same for a row, after the lines of the tree, and within `cols` if frames can be left out. */
char *stack_row_text(const struct stack_row *row, size_t cols, bool ascii);
struct label stack_row_share_text(const struct stack_row *row); /* "67%", or "31-100%" */

#endif
