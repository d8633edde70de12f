/* The small things that all views draw alike: loads, bars, chips and figures. */
#ifndef RANKTOP_UI_MARKS_H
#define RANKTOP_UI_MARKS_H

#include <stdint.h>

#include "ui/canvas.h"
#include "util/text.h"

enum { IDLE_BELOW = 3 };

/* One cell whose height shows the percentage. In ASCII it is a digit, unless it stands beside one.
 */
void mark_load(struct canvas *canvas, int row, int col, int style, float percent,
               bool beside_digit);
void mark_bar(struct canvas *canvas, int row, int col, int width, int style, float percent);
/* The newest entries of a history ring, `stride` bytes apart, as columns of any height. */
void mark_graph(struct canvas *canvas, struct rect rect, int style, const uint8_t *ring,
                size_t stride, uint64_t ticks);
int mark_hue(long rank);
int mark_heat(float percent);           /* a style */
struct label mark_percent(float value); /* "97%" or "?" */
struct label mark_rate(float bytes_per_second);
struct label mark_cache(uint64_t bytes); /* "32K", "27.5M" */

#endif
