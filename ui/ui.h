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
/* Of the rank that the user has chosen on ui->node, or 0. */
int ui_pointed_pid(const struct ui *ui);

/* With very many ranks, and if `owner_gathers`, a view goes on with its old rows until the owner
 * has done these three. The first returns NULL if there is nothing to do. The second may run in
 * another thread, while keys and frames go on; but the model and the analysis must not change. */
struct gathering *ui_begin_gathering(struct ui *ui);
void ui_gather(void *gathering);
void ui_end_gathering(struct ui *ui, struct gathering *gathering);

/* Both return an action that is the owner's to carry out, such as ACT_QUIT, or ACT_NONE. */
enum action ui_key(struct ui *ui, int key);
enum action ui_click(struct ui *ui, int row, int col);

#endif
