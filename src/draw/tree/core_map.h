/* Which rank is drawn on which core. */
#ifndef RANKTOP_DRAW_TREE_CORE_MAP_H
#define RANKTOP_DRAW_TREE_CORE_MAP_H

#include "draw/colouring.h"
#include "draw/widgets.h"
#include "findings/analysis.h"
#include "model/demands.h"

enum core_kind {
    CORE_EMPTY,
    CORE_BOUND,     /* the rank's only or first core */
    CORE_CONTINUED, /* a further core of a rank that has them to itself */
    CORE_UNPINNED,  /* where a thread with a shared or machine-wide mask was last seen */
};

struct core_entry {
    const struct rank *rank; /* the first here, or NULL */
    enum core_kind kind;
    int count;                   /* of ranks */
    int threads;                 /* busy here, of ranks that have several */
    int first_thread;            /* which of its rank's busy threads the first is, from 0 */
    bool marked;                 /* a warning points here */
    bool noted;                  /* a note does */
    bool is_outside;             /* of the cpusets of the watched ranks */
    const struct process *other; /* busy here, and no rank */
};

struct placed_rank {
    hwloc_bitmap_t cores; /* where the rank is drawn */
    bool
        unpinned; /* the rank may move: its mask has several cores, and is shared or machine-wide */
    bool dimmed;  /* of another batch job than the one watched */
};

/* Valid until the model changes. */
struct core_map {
    const struct node *node;
    struct demands demands;
    struct core_entry *cores;
    struct placed_rank *ranks;
    float *waiting;  /* by P#: see struct core_load */
    int digits;      /* of the highest rank */
    long lowest;     /* rank number */
    int span_digits; /* of the highest less the lowest */
    int rank_cores;  /* how many each rank has to itself, if that is the same for all; else 0 */
    bool has_outside;
    struct colouring colouring;
};

/* The node must have a topology. */
struct core_map core_map_of(const struct analysis *analysis, size_t index,
                            struct colouring colouring);
void core_map_clear(struct core_map *map);
int core_map_badge_style(const struct core_map *map, const struct rank *rank);
int core_map_bar_style(const struct core_map *map, int core);
struct core_load core_map_pu_load(const struct core_map *map, int pu);
struct core_load core_map_core_load(const struct core_map *map, int core); /* as its busiest PUs */
/* The core that a busy thread is pinned to, or else was last seen on; or -1. */
int core_map_core_of(const struct core_map *map, const struct demand *demand);
bool core_map_has(const struct core_map *map, int core, size_t rank);
struct label core_map_ranks_on(const struct core_map *map, int core); /* "0-3" */

#endif
