/* Lets the user pick one of some lines. */
#include "ui/picker.h"

#include <poll.h>

#include "draw/region.h"
#include "ui/list.h"
#include "ui/screen.h"

enum { FIRST_ROW = 3, REDRAW_MS = 200 };

static int rows_for_lines(void)
{
    return screen_size().rows - FIRST_ROW - 1;
}

static void show(const struct picker *picker, const struct list *list)
{
    struct canvas canvas = canvas_create(screen_size(), picker->ascii);
    const struct region screen = region_of(&canvas);
    region_print(screen, 0, 1, ROLE_TEXT | STYLE_BOLD, "%s", picker->question);
    region_print(screen, FIRST_ROW - 1, 3, ROLE_MUTED | STYLE_BOLD, "%s", picker->titles);
    for (size_t i = list->top; i < list_end(list, rows_for_lines()); i++) {
        const int row = FIRST_ROW + (int)(i - list->top);
        region_put(screen, row, 1, ROLE_ACCENT | STYLE_BOLD, i == list->cursor ? '>' : ' ');
        region_print(screen, row, 3, i == list->cursor ? STYLE_REVERSE : ROLE_TEXT, "%s",
                     picker->lines[i]);
    }
    region_print(screen, screen.rows - 1, 1, ROLE_MUTED, "Up Down Move  Enter Watch  q Quit");
    screen_show(&canvas, false);
    canvas_destroy(&canvas);
}

/* ACT_OPEN or ACT_QUIT ends it. */
static enum action take_input(struct list *list, struct input input)
{
    const enum action action =
        input.kind == GOT_KEY ? keys_action(input.key, VIEW_CLUSTER, false) : ACT_NONE;
    if (input.kind == GOT_HANGUP || action == ACT_BACK)
        return ACT_QUIT;
    const int row = input.row - FIRST_ROW;
    if (input.kind == GOT_CLICK && row >= 0 && row < rows_for_lines() && list_pick(list, row))
        return ACT_OPEN;
    list_move(list, action, rows_for_lines());
    return action;
}

int picker_run(const struct picker *picker)
{
    struct error err;
    struct list list = { .count = picker->count };
    const int keyboard = screen_open(picker->colour, picker->mouse, &err);
    if (keyboard < 0)
        return (int)picker->count - 1;
    enum action action = ACT_NONE;
    while (action != ACT_OPEN && action != ACT_QUIT) {
        list_fit(&list, rows_for_lines());
        show(picker, &list);
        const struct input input = screen_read();
        if (input.kind == GOT_NOTHING)
            poll(&(struct pollfd){ keyboard, POLLIN, 0 }, 1, REDRAW_MS);
        action = take_input(&list, input);
    }
    screen_close();
    return action == ACT_OPEN ? (int)list.cursor : -1;
}
