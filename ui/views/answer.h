/* The top of the overview: the verdict, a finding with its fix, and the job in two lines. */
#ifndef RANKTOP_UI_VIEWS_ANSWER_H
#define RANKTOP_UI_VIEWS_ANSWER_H

#include "ui/state.h"

/* The position of the finding that is shown: the one that was visited, or else the worst that
 * matches the filter; or -1. */
int answer_finding(const struct ui *ui);
/* Each returns the rows that it needs, whatever the region has. */
int answer_paint(const struct ui *ui, struct region region);
int answer_paint_job(const struct ui *ui, struct region region);

#endif
