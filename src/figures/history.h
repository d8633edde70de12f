/* The last so many intervals: of each core's work, and of the figures that are IN_HISTORY. All the
 * rings of a cluster turn together, by its count of intervals. */
#ifndef RANKTOP_FIGURES_HISTORY_H
#define RANKTOP_FIGURES_HISTORY_H

#include "figures/figures.h"
#include "model/cluster.h"

enum { HISTORY_SLOTS = HISTORY_LENGTH + 1 }; /* one is for the interval that has not ended */

/* A ring has floats with their bits inverted, so that zeros are NAN. */
union float_bits {
    float value;
    uint32_t bits;
};

/* One figure of a ring, borrowed. Zeroed has nothing. */
struct series {
    const uint8_t *first;
    size_t stride, slots; /* the bytes from one slot to the next, and how many there are so far */
    uint64_t intervals;   /* with a value. For later ones, the last still holds */
    bool is_packed; /* a percentage in a byte, since a large cluster has millions; or floats */
};

/* A load, and the part of it that is drawn hollow, which may have nothing. */
struct load_series {
    struct series busy, waiting;
};

/* Set the node's present figures as those of interval number `interval` and of all after it, and
 * its `rank_load`. */
void history_add(struct node *node, uint64_t interval);

struct series history_of_node(const struct node *node, const struct figure *figure);
struct series history_of_rank(const struct node *node, const struct rank *rank,
                              const struct figure *figure);
struct series history_of_core(const struct node *node, int core);
/* The value `age` intervals before the last of so many, or NAN. */
float series_value(struct series series, uint64_t intervals, int age);

#endif
