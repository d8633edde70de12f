/* The table of a job's stacks, for `where` and the where view. */
#ifndef RANKTOP_SECTIONS_STACK_TABLE_H
#define RANKTOP_SECTIONS_STACK_TABLE_H

#include "draw/columns.h"
#include "stacks/stack_text.h"

enum { STACK_TIME, STACK_RANKS, STACK_CALLS, STACK_COLUMNS };
extern const struct column stack_columns[STACK_COLUMNS];

/* The texts of one row, each cut to its column's `most_cols`. The caller frees `calls`. */
struct stack_texts {
    struct label time, ranks;
    char *calls;
};

struct stack_texts stack_texts_of(const struct stack_row *row, const struct column *columns,
                                  bool ascii);

#endif
