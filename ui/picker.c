/* Lets the user pick a batch job or this machine. */
#include "ui/picker.h"

#include <poll.h>
#include <stdlib.h>

#include "sections/batch_job_table.h"
#include "ui/list.h"
#include "ui/screen.h"

enum { FIRST_ROW = 3, REDRAW_MS = 200 };

static int rows_for_lines(void)
{
    return screen_size().rows - FIRST_ROW - 1;
}

static void paint_job(struct region line, const struct column *columns,
                      const struct listed_job *job)
{
    struct batch_job_row row;
    batch_job_row_fill(&row, job);
    for (size_t c = 0; c < BATCH_JOB_COLUMNS; c++)
        column_paint(line, &columns[c], ROLE_TEXT, row.values[c]);
    free(row.nodes);
}

static void show(const struct picker *picker, const struct list *list)
{
    struct canvas canvas = canvas_create(screen_size(), picker->ascii);
    const struct region screen = region_of(&canvas);
    struct column columns[BATCH_JOB_COLUMNS];
    batch_job_columns(columns, picker->jobs);
    columns_fit(columns, BATCH_JOB_COLUMNS, screen.cols, 3);
    region_print(screen, 0, 1, ROLE_TEXT | STYLE_BOLD, "Which of your jobs shall ranktop watch?");
    columns_print_titles(region_line(screen, FIRST_ROW - 1, 3, screen.cols), columns,
                         BATCH_JOB_COLUMNS);
    for (size_t i = list->top; i < list_end(list, rows_for_lines()); i++) {
        const int row = FIRST_ROW + (int)(i - list->top);
        const struct region line = region_line(screen, row, 3, screen.cols);
        if (i < picker->jobs->count)
            paint_job(line, columns, &picker->jobs->items[i]);
        else
            region_text(line, ROLE_TEXT, "this machine");
        if (i == list->cursor) {
            region_put(screen, row, 1, ROLE_ACCENT | STYLE_BOLD, '>');
            region_restyle(line, STYLE_REVERSE);
        }
    }
    region_print(screen, screen.rows - 1, 1, ROLE_MUTED, "Up Down Move  Enter Watch  q Quit");
    screen_show(&canvas, false);
    canvas_destroy(&canvas);
}

/* ACT_OPEN or ACT_QUIT ends it. */
static enum action take_input(struct list *list, struct input input)
{
    const enum action action =
        input.kind == GOT_KEY ? keys_action(input.key, VIEW_OVERVIEW, false) : ACT_NONE;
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
    struct list list = { .count = picker->jobs->count + 1 };
    const int keyboard = screen_open(picker->colour, picker->mouse, &err);
    if (keyboard < 0)
        return (int)picker->jobs->count;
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
