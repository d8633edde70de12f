/* The one table of figures. JSON, `stat`, the tables of ranks, sorting, history, the summary and
 * `diff` all follow it. */
#ifndef RANKTOP_FIGURES_FIGURES_H
#define RANKTOP_FIGURES_FIGURES_H

#include "model/node.h"

enum figure_scope { OF_NODE, OF_PU, OF_RANK };
enum figure_unit { UNIT_PERCENT, UNIT_NUMBER, UNIT_BYTES, UNIT_BYTES_PER_SECOND, UNIT_MEGAHERTZ };

/* Where a figure is shown, and how. */
enum figure_flags {
    IN_DOCUMENT = 1 << 0,   /* the JSON document */
    IN_STAT = 1 << 1,       /* the CSV and JSON of `stat`. Scripts count columns: add rows last */
    IN_STAT_TABLE = 1 << 2, /* the table of `stat` */
    IN_REPORT = 1 << 3,     /* the table of ranks in `report` */
    IN_RANKS_VIEW = 1 << 4,
    IN_HISTORY = 1 << 5,
    IN_SUMMARY = 1 << 6, /* and in `diff`: a rate's total over the run, or else the mean */
    SORTABLE = 1 << 7,
    OF_THREADS_TOO = 1 << 8, /* a rank's figure that each of its threads has as well */
    SHOWS_STOP = 1 << 9,     /* tables say "stop" in its place while the rank is stopped */
    HIDES_IF_ZERO = 1 << 10, /* the column appears once some rank's has been above 0 */
    OF_GPUS = 1 << 11,       /* people are shown it only where there are GPUs */
    OF_SAMPLES = 1 << 12,    /* the table of `stat` has it only if ranks are sampled */
};

/* How the nodes' values of a figure make the job's. */
enum figure_of_job {
    JOB_BY_UNIT, /* the mean of percentages, and the sum of others */
    JOB_HIGHEST,
    JOB_RUNNING, /* of the ranks' busy threads, so that neither other work nor unused cores count */
    JOB_WAITING, /* likewise, the part of that in MPI or the OpenMP runtime */
};

/* A node's figure as a tall graph in the history view. */
struct figure_graph {
    int place;             /* from 1 at the top; 0 for no graph */
    int colour;            /* a step of the ramp */
    const char *job_title; /* or NULL for the figure's own */
    const char *hollow;    /* the id of a figure that is a part of it, or NULL */
};

/* What a figure is asked of. */
struct figure_target {
    const struct node *node;
    int pu;                      /* P#, for OF_PU */
    const struct rank *rank;     /* for OF_RANK */
    const struct thread *thread; /* of that rank, or NULL for the whole */
};

/* A metric that gives a figure. */
struct figure_metric {
    const char *name;
    double scale; /* from the metric's unit to the figure's */
    bool per_second;
};

enum { MAX_FIGURES = 96, MAX_FIGURE_METRICS = 2 };

struct figure {
    const char *id; /* in JSON and CSV */
    const char *title;
    enum figure_scope scope;
    enum figure_unit unit;
    unsigned flags;
    /* NULL for a figure that is read from `metrics`: the first of them that the node has. A rank's
     * is the highest among its cgroups. */
    double (*get)(const struct figure *figure, const struct figure_target *target);
    int argument; /* for a getter that serves several figures */
    struct figure_metric metrics[MAX_FIGURE_METRICS];
    const char *heading; /* in the table of `stat`, if it is not the id */
    int cols;            /* of its column */
    int terminal_cols;   /* the width that a view needs to have room for that column */
    double noise;        /* for HIDES_IF_ZERO: a value up to this counts as 0 */
    double warns_from;   /* the figure is drawn as a warning from this value on; 0 for never */
    enum figure_of_job of_job;
    struct figure_graph graph;
};

/* In the order of the columns. Ends with a NULL id. */
extern const struct figure figures[];

/* The next figure with the scope and any of the flags, after `figure` or from the start;
 * or NULL. */
const struct figure *figure_next(const struct figure *figure, enum figure_scope scope,
                                 unsigned flags);
#define EACH_FIGURE(figure, scope, flags)                                                          \
    for (const struct figure *(figure) = NULL;                                                     \
         ((figure) = figure_next((figure), (scope), (flags)));)

/* The figure must exist. */
const struct figure *figure_named(enum figure_scope scope, const char *id);
/* The getter of a figure that has none of its own. */
double figure_get_metric(const struct figure *figure, const struct figure_target *target);
double figure_value(const struct figure *figure, struct figure_target target); /* NAN if unknown */
/* The reading behind a figure without a getter, or NULL. */
const struct reading *figure_reading(const struct figure *figure, struct figure_target target);
bool figure_shows_stop(const struct figure *figure, struct figure_target target);
struct label figure_text(enum figure_unit unit, double value); /* "97%", "1.5 GiB", "?" */

#endif
