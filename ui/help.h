/* The help screen. */
#ifndef RANKTOP_UI_HELP_H
#define RANKTOP_UI_HELP_H

#include "ui/state.h"

void help_layout(struct ui *ui);
void help_draw(const struct ui *ui, struct region region);
void help_scroll(struct ui *ui, enum action action);

#endif
