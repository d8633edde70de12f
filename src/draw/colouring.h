/* What the colour of a rank shows. */
#ifndef RANKTOP_DRAW_COLOURING_H
#define RANKTOP_DRAW_COLOURING_H

#include "draw/region.h"
#include "model/cluster.h"

enum colour_by {
    COLOUR_BY_RANK,
    COLOUR_BY_JOB,
    COLOUR_BY_LOAD,
    COLOUR_BY_MPI,
    COLOUR_BY_MEMORY,
    COLOUR_BY_COUNT
};
extern const char *const colour_by_names[COLOUR_BY_COUNT];

/* Zeroed is by rank. */
struct colouring {
    enum colour_by by;
    double top; /* the figure at the ramp's end */
};

struct colouring colouring_of(enum colour_by by, const struct cluster *cluster);
/* ROLE_BADGE or ROLE_BAR with the rank's step, or ROLE_MUTED if its figure is unknown. */
int colouring_style(struct colouring colouring, enum role role, const struct node *node,
                    const struct rank *rank);
/* The legend for so many ranks, to end before column `end` and start from column `first` on, in
 * the region's first row. Returns where it starts, or `end` if it does not fit or says nothing. */
int colouring_legend(struct colouring colouring, size_t ranks, struct region line, int first,
                     int end);

#endif
