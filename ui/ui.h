/* The live view, apart from any terminal: keys in, cells out. */
#ifndef RANKTOP_UI_UI_H
#define RANKTOP_UI_UI_H

#include "ui/state.h"

struct ui *ui_create(const struct analysis *analysis);
void ui_destroy(struct ui *ui);
/* Call after each update of the analysis. */
void ui_refresh(struct ui *ui);
/* A frame is these two, with no change to the model in between. The canvas has that size. */
void ui_layout(struct ui *ui, struct size size);
void ui_draw(const struct ui *ui, struct canvas *canvas);
int ui_pointed_pid(
    const struct ui *ui); /* of the rank that the user has chosen on ui->node, or 0 */

/* These return an action that is the owner's to carry out, such as ACT_QUIT, or ACT_NONE. */
enum action ui_key(struct ui *ui, int key);
enum action ui_click(struct ui *ui, int row, int col);

#endif
