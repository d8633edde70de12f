/* The small things that all views draw alike: loads, bars, chips and figures. */
#ifndef RANKTOP_UI_WIDGETS_H
#define RANKTOP_UI_WIDGETS_H

#include <stdint.h>

#include "ui/canvas.h"
#include "util/text.h"

enum { IDLE_BELOW = 3 };

/* One cell whose height shows the percentage. In ASCII it is a digit, unless it stands beside one.
 */
void draw_load(struct canvas *canvas, int row, int col, int style, float percent,
               bool beside_digit);
void draw_bar(struct canvas *canvas, int row, int col, int width, int style, float percent);
/* The newest entries of a history ring, `stride` bytes apart, as columns of any height. */
void draw_graph(struct canvas *canvas, struct rect rect, int style, const uint8_t *ring,
                size_t stride, uint64_t intervals);
int rank_hue(long rank);
int heat_style(float percent);          /* a style */
struct label percent_text(float value); /* "97%" or "?" */
struct label rate_text(float bytes_per_second);
struct label cache_size_text(uint64_t bytes); /* "32K", "27.5M" */

#endif
