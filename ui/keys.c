/* The one table behind the keys, the key bar and the help. Terminals take function keys for
 * themselves, so each also has a plain key. */
#include "ui/keys.h"

#include "util/alloc.h"

enum {
    OVERVIEW = 1 << VIEW_OVERVIEW,
    NODE = 1 << VIEW_NODE,
    RANKS = 1 << VIEW_RANKS,
    HARDWARE = 1 << VIEW_HARDWARE,
    HISTORY = 1 << VIEW_HISTORY,
    CODE = 1 << VIEW_CODE,
    ALL = (1 << VIEW_COUNT) - 1,
    REPLAY = ALL | IN_REPLAY,
};

#define F(n) (INPUT_F0 + (n))
#define CONTROL(letter) ((letter) - '@')

/* clang-format off */
const struct key_binding key_bindings[] = {
    { { '?', 'h', F(1) }, ACT_HELP, ALL, "? h F1", "show this help", "?", "Help" },
    { { 'q', F(10), CONTROL('C') }, ACT_QUIT, ALL, "q F10 Ctrl-C", "quit", "q", "Quit" },
    { { INPUT_ENTER }, ACT_OPEN, ALL, "Enter", "open what is under the cursor", "Enter", "Open" },
    { { INPUT_ESCAPE }, ACT_BACK, ALL, "Esc", "end a search or filter, or go back", "Esc", "Back" },
    { { 'n' }, ACT_NEXT, ALL, "n", "go to the next match, or else the next finding", "n", "Next" },
    { { '[' }, ACT_PREVIOUS_NODE, NODE | HISTORY, "[", "show the previous node", NULL, NULL },
    { { ']' }, ACT_NEXT_NODE, NODE | HISTORY, "]", "show the next node", "[ ]", "Node" },
    { { 'b' }, ACT_BASELINE, HARDWARE, "b", "take the code to be built on the class under the cursor, or again here", "b", "Built there" },
    { { 'd' }, ACT_DIFFERENCES, HARDWARE, "d", "show what differs, then all details, then the summary again", "d", "Details" },
    { { 'g' }, ACT_ROWS, HISTORY, "g", "show nodes, cores or ranks", "g", "Rows" },
    { { 't' }, ACT_FIGURE, HISTORY, "t", "show CPU, traffic, waiting, memory or GPUs", "t", "Figure" },
    { { '/', F(3) }, ACT_FIND, ALL & ~(HARDWARE | CODE), "/ F3", "find a host or a rank", "/", "Find" },
    { { 'c' }, ACT_COLOUR, OVERVIEW | NODE | RANKS, "c", "colour by rank, job, load, time in MPI or memory", "c", "Colour" },
    { { '+', '=' }, ACT_ZOOM_IN, OVERVIEW | NODE | RANKS, "+ =", "zoom in, or unfold a rank's threads", "+/-", "Zoom" },
    { { '-' }, ACT_ZOOM_OUT, OVERVIEW | NODE | RANKS, "-", "zoom out, or fold them", NULL, NULL },
    { { 's', F(6) }, ACT_SORT, OVERVIEW | RANKS, "s F6", "sort by the next column", "s", "Sort" },
    { { 'I' }, ACT_INVERT, OVERVIEW | RANKS, "I", "invert the order", NULL, NULL },
    { { 'Z', ' ' }, ACT_PAUSE, ALL, "Z Space", "pause or go on", "Z", "Pause" },
    { { '\\', F(4) }, ACT_FILTER, OVERVIEW | RANKS | CODE, "\\ F4", "filter by host, job or command", "\\", "Filter" },
    { { 'p' }, ACT_NUMBERING, NODE, "p", "number CPUs as the kernel (P#) or hwloc (L#) does", "p", "L#/P#" },
    { { 'm' }, ACT_MARK, NODE | RANKS, "m", "mark a rank, to see what others share with it", "m", "Mark" },
    { { 'N' }, ACT_PREVIOUS, ALL, "N", "go to the previous one", NULL, NULL },
    { { '1', '2', '3', '4', '5', '6' }, ACT_VIEW, ALL, "1 to 6", "show Overview, Node, Ranks, Code, History or Hardware", "1-6", "View" },
    { { '\t' }, ACT_NEXT_VIEW, ALL, "Tab", "show the next view", NULL, NULL },
    { { INPUT_BACK_TAB }, ACT_PREVIOUS_VIEW, ALL, "Shift-Tab", "show the previous view", NULL, NULL },
    { { INPUT_UP, 'k' }, ACT_UP, ALL, "Up k", "move up", NULL, NULL },
    { { INPUT_DOWN, 'j' }, ACT_DOWN, ALL, "Down j", "move down", NULL, NULL },
    { { INPUT_LEFT }, ACT_LEFT, ALL, "Left", "move left", NULL, NULL },
    { { INPUT_RIGHT }, ACT_RIGHT, ALL, "Right", "move right", NULL, NULL },
    { { INPUT_PAGE_UP }, ACT_PAGE_UP, ALL, "PgUp", "move a page up", NULL, NULL },
    { { INPUT_PAGE_DOWN }, ACT_PAGE_DOWN, ALL, "PgDn", "move a page down", NULL, NULL },
    { { INPUT_HOME }, ACT_HOME, ALL, "Home", "go to the first", NULL, NULL },
    { { INPUT_END }, ACT_END, ALL, "End", "go to the last", NULL, NULL },
    { { 'w' }, ACT_SAVE, ALL, "w", "save the screen as text, in this directory", "w", "Save" },
    { { CONTROL('L') }, ACT_REDRAW, ALL, "Ctrl-L", "draw the screen again", NULL, NULL },
    { { '.' }, ACT_STEP, REPLAY, ".", "step one interval on", ", .", "Step" },
    { { ',' }, ACT_STEP_BACK, REPLAY, ",", "step one interval back", NULL, NULL },
    { { '>' }, ACT_SEEK, REPLAY, ">", "seek a tenth of the recording on", "< >", "Seek" },
    { { '<' }, ACT_SEEK_BACK, REPLAY, "<", "seek a tenth of the recording back", NULL, NULL },
    { { '}' }, ACT_FASTER, REPLAY, "}", "play twice as fast", "{ }", "Speed" },
    { { '{' }, ACT_SLOWER, REPLAY, "{", "play half as fast", NULL, NULL },
    { { 0 }, ACT_NONE, 0, NULL, NULL, NULL, NULL },
};
/* clang-format on */

bool keys_apply(const struct key_binding *binding, enum view_id view, bool replaying)
{
    return binding->views >> view & 1 && (replaying || !(binding->views & IN_REPLAY));
}

enum action keys_action(int key, enum view_id view, bool replaying)
{
    for (const struct key_binding *binding = key_bindings; binding->action; binding++)
        for (size_t i = 0; i < COUNT_OF(binding->keys); i++)
            if (key && binding->keys[i] == key && keys_apply(binding, view, replaying))
                return binding->action;
    return ACT_NONE;
}

bool action_is_owners(enum action action)
{
    static const enum action owners[] = { ACT_QUIT,   ACT_PAUSE,     ACT_SAVE, ACT_REDRAW,
                                          ACT_STEP,   ACT_STEP_BACK, ACT_SEEK, ACT_SEEK_BACK,
                                          ACT_FASTER, ACT_SLOWER };
    for (size_t i = 0; i < COUNT_OF(owners); i++)
        if (action == owners[i])
            return true;
    return false;
}
