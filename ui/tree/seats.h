/* Which rank is drawn on which core. */
#ifndef RANKTOP_UI_TREE_SEATS_H
#define RANKTOP_UI_TREE_SEATS_H

#include "analysis/analysis.h"

enum seat_kind {
    SEAT_EMPTY,
    SEAT_BOUND,   /* the rank's only or first core */
    SEAT_CARRIED, /* a further core of a rank that has them to itself */
    SEAT_ROAMING, /* where a rank with a shared or machine-wide mask was last seen */
};

struct seat {
    const struct rank *rank; /* the first here, or NULL */
    enum seat_kind kind;
    int count;                   /* of ranks */
    bool marked;                 /* a finding points here */
    const struct process *other; /* busy here, and no rank */
};

struct placed_rank {
    int core; /* its first or last-seen core, or -1 */
    bool roams;
    bool dimmed; /* of another batch job than the one watched */
};

/* Valid until the model changes. */
struct seats {
    const struct node *node;
    struct seat *cores;
    struct placed_rank *ranks;
    int digits; /* of the highest rank */
    long lowest;
    int span_digits; /* of the highest less the lowest */
};

/* The node must have a topology. */
struct seats seats_of(const struct analysis *analysis, size_t index);
void seats_clear(struct seats *seats);
int seats_chip_style(const struct seats *seats, const struct rank *rank);
int seats_bar_style(const struct seats *seats, int core);
bool seats_has(const struct seats *seats, int core, size_t rank);

#endif
