/* Where a job's ranks are in their code: their stacks, merged into one tree. */
#ifndef RANKTOP_STACKS_STACK_TREE_H
#define RANKTOP_STACKS_STACK_TREE_H

#include "placement/placement.h"
#include "util/numbers.h"

/* A run of calls without a fork. */
struct stack_row {
    char *path;         /* all frames down to its last, each followed by a newline */
    const char *frames; /* the row's own: the end of `path`. None if it is its parent's own code */
    struct stack end;   /* if ranks are right here; else its texts are NULL */
    struct number_list ranks;
    double ms;        /* of all of them */
    unsigned threads; /* of those ranks that were there */
    struct rank_ref example;
    float share, lowest, highest; /* percent of those ranks' time: the mean and the range */
    int depth;
    uint64_t goes_on; /* bit N: there are further rows of depth N under the same parent */
};

/* Parents come before their children, and of those the ones with the fewest ranks first. */
struct stack_tree {
    struct stack_row *rows;
    size_t count, end_count;    /* the second: of the rows that have an end */
    struct number_list missing; /* ranks without a stack */
    double ms;                  /* of all threads */
    bool lacks_samples;         /* of some time in which threads ran */
    enum python_failure python_failure;
};

struct stack_tree stack_tree_of(const struct placement *placement, const struct cluster *cluster);
struct stack_tree stack_tree_of_program(const struct program_profile *program);
void stack_tree_clear(struct stack_tree *tree);

#endif
