/* The last so many intervals: of each core's work, and of the figures that are IN_HISTORY. All the
 * rings of a cluster turn together, by its count of intervals. */
#ifndef RANKTOP_FIGURES_HISTORY_H
#define RANKTOP_FIGURES_HISTORY_H

#include "figures/figures.h"
#include "model/cluster.h"

/* One figure of a ring, borrowed. Zeroed has nothing. */
struct series {
    const struct history_ring *ring;
    size_t column;
    bool is_packed; /* a percentage in a byte, since a large cluster has millions; or a float */
};

/* A load, and the part of it that is drawn hollow, which may have nothing. */
struct load_series {
    struct series busy, waiting;
};

/* Set the node's present figures as those of interval number `interval` and of all after it, and
 * its `rank_load`. */
void history_add(struct node *node, uint64_t interval);

/* Write a float into a row, as a series that is not packed has it. */
void history_store_float(uint8_t *place, float value);

struct series history_of_node(const struct node *node, const struct figure *figure);
struct series history_of_rank(const struct node *node, const struct rank *rank,
                              const struct figure *figure);
struct series history_of_core(const struct node *node, int core);
/* The value `age` intervals before the last of so many, or NAN. */
float series_value(struct series series, uint64_t intervals, int age);

#endif
