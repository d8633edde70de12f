/* The small things that all views draw alike: loads, bars and graphs. */
#ifndef RANKTOP_DRAW_WIDGETS_H
#define RANKTOP_DRAW_WIDGETS_H

#include "draw/region.h"
#include "figures/history.h"

/* Percent of a PU. */
struct core_load {
    float busy;
    float waiting; /* of that: spinning in MPI or the OpenMP runtime */
};

/* One cell whose height shows the percentage. */
void draw_load(struct region cell, int style, float percent);
/* The same for a core or PU: the height is its work, and it is hollow if it mostly waits. */
void draw_work(struct region cell, int style, struct core_load load);
/* Solid for work, then hollow for waiting. */
void draw_bar(struct region line, int style, struct core_load load);
void draw_column(struct region column, int style, float percent); /* nothing if it is unknown */
void draw_work_column(struct region column, int style, struct core_load load); /* hollow on top */
/* The newest percentages of a series with so many intervals, as columns of the region's height. */
void draw_graph(struct region region, int style, struct load_series series, uint64_t intervals);
void draw_scale(struct region region, const char *top); /* to the left of a graph */
/* A note with its sign, such as '!' or 'i', wrapped into the region. Returns the rows that
 * it took. */
int draw_note(struct region region, char sign, const char *text);

int heat_style(float percent);          /* a bar's colour for a load */
struct label percent_text(float value); /* "97%" or "?" */

#endif
