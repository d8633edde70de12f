/* The one table behind the keys, the key bar and the help. */
#ifndef RANKTOP_UI_KEYS_H
#define RANKTOP_UI_KEYS_H

#include <stdbool.h>
#include <stddef.h>

enum view_id {
    VIEW_OVERVIEW,
    VIEW_NODE,
    VIEW_RANKS,
    VIEW_CODE,
    VIEW_HISTORY,
    VIEW_HARDWARE,
    VIEW_COUNT
};

/* Keys that are no characters. */
enum {
    INPUT_ENTER = '\n',
    INPUT_ESCAPE = 27,
    INPUT_BACKSPACE = 127,
    INPUT_UP = 0x200,
    INPUT_DOWN,
    INPUT_LEFT,
    INPUT_RIGHT,
    INPUT_PAGE_UP,
    INPUT_PAGE_DOWN,
    INPUT_HOME,
    INPUT_END,
    INPUT_BACK_TAB,
    INPUT_F0, /* + n */
};

enum action {
    ACT_NONE,
    ACT_HELP,
    ACT_QUIT,
    ACT_OPEN,
    ACT_BACK,
    ACT_UP,
    ACT_DOWN,
    ACT_LEFT,
    ACT_RIGHT,
    ACT_PAGE_UP,
    ACT_PAGE_DOWN,
    ACT_HOME,
    ACT_END,
    ACT_VIEW,
    ACT_NEXT_VIEW,
    ACT_PREVIOUS_VIEW,
    ACT_NEXT_NODE,
    ACT_PREVIOUS_NODE,
    ACT_FIND,
    ACT_NEXT,
    ACT_PREVIOUS,
    ACT_FILTER,
    ACT_SORT,
    ACT_INVERT,
    ACT_ZOOM_IN,
    ACT_ZOOM_OUT,
    ACT_NUMBERING,
    ACT_MARK,
    ACT_COLOUR,
    ACT_BASELINE,
    ACT_DIFFERENCES,
    ACT_ROWS,
    ACT_FIGURE,
    ACT_PAUSE,
    ACT_SAVE,
    ACT_REDRAW,
    ACT_STEP,
    ACT_STEP_BACK,
    ACT_SEEK,
    ACT_SEEK_BACK,
    ACT_FASTER,
    ACT_SLOWER,
};

enum { IN_REPLAY = 1 << VIEW_COUNT };

struct key_binding {
    int keys[10]; /* the rest are 0 */
    enum action action;
    unsigned views;    /* bit 1 << view, and IN_REPLAY if it works only there */
    const char *names; /* of the keys */
    const char *help;
    const char *bar_key, *bar_label; /* NULL if it is not in the key bar */
};

/* In the order of the key bar. Ends with ACT_NONE. */
extern const struct key_binding key_bindings[];

bool keys_apply(const struct key_binding *binding, enum view_id view, bool replaying);
/* Whether it is for the owner of the views to carry out, such as quitting or seeking. */
bool action_is_owners(enum action action);
enum action keys_action(int key, enum view_id view, bool replaying);

#endif
