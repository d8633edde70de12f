/* The terminal's last row. */
#include "ui/key_bar.h"

enum { MAX_BAR_KEYS = 32 };

static int bar_width(const struct key_binding *binding)
{
    return text_cols(binding->bar_key) + text_cols(binding->bar_label) + 3;
}

static bool is_in_bar(const struct ui *ui, const struct key_binding *binding)
{
    const enum action action = binding->action;
    if (!binding->bar_key || !keys_apply(binding, ui->view, ui->playback.replaying))
        return false;
    if (ui->help)
        return action == ACT_HELP || action == ACT_QUIT || action == ACT_BACK;
    if (action == ACT_NEXT)
        return *ui->search || ui->analysis->engine.findings.count;
    if (action == ACT_OPEN)
        return ui->view != VIEW_NODE;
    return action != ACT_BACK || ui->view == VIEW_NODE || *ui->search || *ui->filter;
}

/* As many keys as fit, in the table's order, and Quit last. Returns how many. */
static size_t choose_keys(const struct ui *ui, const struct key_binding **chosen)
{
    const struct key_binding *quit = NULL;
    size_t count = 0;
    int used = 0;
    for (const struct key_binding *binding = key_bindings; binding->action; binding++) {
        if (!is_in_bar(ui, binding))
            continue;
        used += bar_width(binding);
        if (used > ui->size.cols || count + 1 == MAX_BAR_KEYS)
            break;
        if (binding->action == ACT_QUIT)
            quit = binding;
        else
            chosen[count++] = binding;
    }
    if (quit)
        chosen[count++] = quit;
    return count;
}

enum action key_bar_action_at(const struct ui *ui, int col)
{
    const struct key_binding *chosen[MAX_BAR_KEYS];
    const size_t count = choose_keys(ui, chosen);
    for (size_t i = 0; i < count; i++) {
        col -= bar_width(chosen[i]);
        if (col < 0)
            return chosen[i]->action == ACT_VIEW ? ACT_NEXT_VIEW : chosen[i]->action;
    }
    return ACT_NONE;
}

static void draw_keys(const struct ui *ui, struct region line)
{
    const struct key_binding *chosen[MAX_BAR_KEYS];
    const size_t count = choose_keys(ui, chosen);
    int col = 1;
    for (size_t i = 0; i < count; i++) {
        const int after =
            region_print(line, 0, col, ROLE_ACCENT | STYLE_BOLD, "%s ", chosen[i]->bar_key);
        region_print(line, 0, after, ROLE_TEXT, "%s", chosen[i]->bar_label);
        col += bar_width(chosen[i]);
    }
}

void key_bar_draw(const struct ui *ui, struct region line)
{
    if (ui->prompt) {
        const bool finds = ui->prompt == ACT_FIND;
        int col = region_print(line, 0, 1, ROLE_ACCENT | STYLE_BOLD,
                               finds ? "Find host or rank: " : "Filter: ");
        col = region_print(line, 0, col, ROLE_TEXT, "%s", finds ? ui->search : ui->filter);
        region_put(line, 0, col, STYLE_REVERSE, ' ');
    } else if (*ui->notice) {
        region_print(line, 0, 1, ROLE_TEXT | STYLE_BOLD, "%s", ui->notice);
    } else {
        draw_keys(ui, line);
    }
}

void key_bar_draw_progress(struct canvas *canvas, double part)
{
    const struct region line = region_below(region_of(canvas), canvas->rows - 1);
    region_fill(line, ROLE_TEXT, ' ');
    int col = region_print(line, 0, 1, ROLE_TEXT | STYLE_BOLD, "Seeking: %2.0f%%   ", 100 * part);
    col = region_print(line, 0, col, ROLE_ACCENT | STYLE_BOLD, "Esc ");
    region_print(line, 0, col, ROLE_TEXT, "Stop here");
}
