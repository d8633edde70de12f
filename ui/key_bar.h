/* The terminal's last row: the key bar, or in its place a prompt or a notice. */
#ifndef RANKTOP_UI_KEY_BAR_H
#define RANKTOP_UI_KEY_BAR_H

#include "ui/state.h"

void key_bar_draw(const struct ui *ui, struct region line);
enum action key_bar_action_at(const struct ui *ui, int col);

/* Draw over the last row how far a seek has come, from 0 to 1. */
void key_bar_draw_progress(struct canvas *canvas, double part);

#endif
