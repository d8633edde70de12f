/* What frames every view: the title row, and the notes below. */
#ifndef RANKTOP_UI_CHROME_H
#define RANKTOP_UI_CHROME_H

#include "draw/widgets.h"
#include "ui/state.h"

/* In the region's first row: the tabs, and on the right `status`, the verdict and how time passes.
 */
void chrome_title(const struct ui *ui, struct region region, const char *status);
void chrome_batch_job(const struct ui *ui, struct region line);
enum view_id chrome_tab_at(const struct ui *ui, int col); /* or VIEW_COUNT */

/* A rule in the region's first row, with a legend, which is dropped if need be, and the position in
 * a list. */
void chrome_rule(struct region region, const char *legend, const char *position);
/* The same, with what the colours of ranks show. */
void chrome_rule_with_colours(const struct ui *ui, struct region region, const char *legend,
                              const char *position);
/* Advice in the middle of a view with nothing to show. */
void chrome_empty(struct region region, const char *text);

/* A graph at the right end of a detail line whose text ends before column `after`. */
void chrome_sparkline(const struct ui *ui, struct region line, int after,
                      struct load_series series);
/* Why the ranks of the node under the cursor are not sampled, if so. Returns its rows. */
int chrome_note_sampling(const struct ui *ui, struct region region);
int chrome_note_rows(const struct ui *ui); /* the rows that a list leaves for notes */
/* The notes on the node under the cursor: a finding first, then its jobs. */
void chrome_notes(const struct ui *ui, struct region region);
/* The finding that is being visited, in full, over the region's last rows. */
void chrome_open_finding(const struct ui *ui, struct region region);

#endif
