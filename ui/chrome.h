/* What frames every view: the title row, the notes below, and the key bar. */
#ifndef RANKTOP_UI_CHROME_H
#define RANKTOP_UI_CHROME_H

#include "ui/state.h"

/* The tabs, and on the right `status` and how time passes. */
void chrome_title(const struct ui *ui, struct canvas *canvas, const char *status);
/* Only the right part. Returns where it starts. */
int chrome_status(const struct ui *ui, struct canvas *canvas, int left, const char *status);
enum view_id chrome_tab_at(const struct ui *ui, int col); /* or VIEW_COUNT */

/* A rule with a legend, which is dropped if need be, and the position in a list. */
void chrome_rule(struct canvas *canvas, int row, const char *legend, const char *position);
/* Advice in the middle of a view with nothing to show. */
void chrome_empty(struct canvas *canvas, struct rect rect, const char *text);

/* A note with its sign, '!' or 'i', wrapped into the rows from `row` to before `end`. Returns the
 * row after it. */
int chrome_note(struct canvas *canvas, int row, int end, char sign, const char *text);
/* A history ring at the right end of a detail line whose text ends before `after`. */
void chrome_sparkline(const struct ui *ui, struct canvas *canvas, int row, int after,
                      const uint8_t *ring, size_t stride);
int chrome_note_rows(const struct ui *ui); /* that a list leaves for notes */
/* The notes on the node under the cursor: a finding first, then its jobs. */
void chrome_notes(const struct ui *ui, struct canvas *canvas, int row);
/* The key bar, prompt or notice, and above it a finding that is being visited. */
void chrome_bottom(const struct ui *ui, struct canvas *canvas);
enum action chrome_action_at(const struct ui *ui, int col); /* in the key bar */

#endif
