/* The help screen. */
#ifndef RANKTOP_UI_HELP_H
#define RANKTOP_UI_HELP_H

#include "ui/state.h"

void help_draw(struct ui *ui, struct canvas *canvas);
void help_scroll(struct ui *ui, enum action action);

#endif
