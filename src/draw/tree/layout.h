/* Where each core and frame of a machine goes. A pure function of the topology and the room. */
#ifndef RANKTOP_DRAW_TREE_LAYOUT_H
#define RANKTOP_DRAW_TREE_LAYOUT_H

#include "draw/canvas.h"
#include "machine/topo.h"

enum {
    LABEL_COLS = 5, /* of each numbered column of a grid */
    NOTE_ROWS = 3,  /* rows that a layout leaves free, rather than spread out over them */
};

/* From the richest down. */
enum zoom { ZOOM_BOXES, ZOOM_GRID, ZOOM_DENSE, ZOOM_STRIP, ZOOM_COUNT };

/* A run of cores that share something. */
struct frame {
    struct rect rect;
    enum level level; /* LEVEL_NONE for the machine */
    int first, count;
};

/* The levels worth a frame, from the outside in: each divides the one before. */
struct nesting {
    enum level levels[LEVEL_COUNT];
    int count;
};

struct layout {
    enum zoom zoom;
    struct size size;
    struct rect *cores;
    struct frame *frames; /* a frame comes before those within it */
    size_t frame_count;
    struct nesting nesting;
    /* Of the grids: */
    struct nesting columns; /* levels that are numbered to the left of each row */
    enum level section;     /* the level that has frames, or LEVEL_NONE */
    bool busy_column;
    enum level group; /* whose domains are kept apart, or LEVEL_NONE */
    bool packed;      /* a row may hold several of them */
    int digits;       /* columns for a rank */
};

/* The most digits that a rank needs, and the most when counted from the lowest. */
struct digits {
    int whole, offset;
    int rank_cores; /* a row holds a multiple of so many cores where it can; or 0 */
};

/* The layout is wider or higher than the room only if it must be. A roomy layout spreads out. */
struct layout layout_create(const struct topo *topo, enum zoom zoom, struct size room,
                            struct digits digits);
/* The richest that fits; failing that, the strip, which can always be scrolled. */
struct layout layout_best(const struct topo *topo, struct size room, struct digits digits);
void layout_clear(struct layout *layout);

/* The nearest core in a direction, or `core` itself. */
int layout_neighbour(const struct layout *layout, int core_count, int core, int down, int right);

/* For the two kinds of layout. */
void layout_boxes(struct layout *layout, const struct topo *topo, struct size room);
void layout_grid(struct layout *layout, const struct topo *topo, struct size room,
                 struct digits digits);
/* How many cores from `first` on, and before `end`, are in one domain. LEVEL_NONE takes
 * them all. */
int layout_run(const struct topo *topo, enum level level, int first, int end);

#endif
