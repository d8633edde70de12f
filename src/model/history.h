/* The last so many intervals: of each core's load, and of the figures that are IN_HISTORY. All the
 * rings of a cluster turn together, by its count of intervals. */
#ifndef RANKTOP_MODEL_HISTORY_H
#define RANKTOP_MODEL_HISTORY_H

#include "model/figures.h"

enum { HISTORY_LENGTH = 200 };

/* One ring, borrowed. Zeroed has nothing. */
struct series {
    const uint8_t *percents; /* packed, since a large cluster has millions of them */
    size_t stride;
    const float *values; /* for any other unit */
};

/* Add the node's present figures as interval number `interval`. */
void history_add(struct node *node, uint64_t interval);

struct series history_of_node(const struct node *node, const struct figure *figure);
struct series history_of_rank(const struct rank *rank, const struct figure *figure);
struct series history_of_core(const struct node *node, int core);
/* The value `age` intervals before the last of so many, or NAN. */
float series_value(struct series series, uint64_t intervals, int age);

#endif
