/* Time across the columns of a region, with the present at its right edge. */
#ifndef RANKTOP_UI_VIEWS_TIME_AXIS_H
#define RANKTOP_UI_VIEWS_TIME_AXIS_H

#include "draw/region.h"
#include "model/cluster.h"

struct time_axis {
    int cols;  /* of the region */
    int ages;  /* how many intervals it shows */
    int width; /* columns for each */
};

struct time_axis time_axis_fit(const struct cluster *cluster, int cols);
int time_axis_age(const struct time_axis *axis, int col); /* `ages` or more if there is none */
int time_axis_col(const struct time_axis *axis, int age); /* the last of that interval */
struct label time_axis_label(const struct cluster *cluster, int age); /* "-1m20s", "now" */
/* The age of the interval that a time falls in, or `ages` if it is older than all. */
int time_axis_age_at(const struct time_axis *axis, const struct cluster *cluster, int64_t time);
/* The labels, and a mark at the cursor unless its age is 0. */
void time_axis_paint(const struct time_axis *axis, const struct cluster *cluster,
                     struct region line, int cursor, wchar_t mark);

#endif
