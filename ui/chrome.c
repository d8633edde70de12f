/* What frames every view. */
#include "ui/chrome.h"

#include <stdlib.h>

#include "ui/messages.h"
#include "ui/widgets.h"
#include "util/alloc.h"

enum { NAMED_TABS_FROM = 76, MAX_BAR_KEYS = 32 };

static struct label tab_label(const struct ui *ui, enum view_id view)
{
    if (view == ui->view)
        return text_label("[%d %s]", view + 1, views[view]->name);
    return ui->size.cols < NAMED_TABS_FROM ? text_label(" %d ", view + 1)
                                           : text_label(" %d %s ", view + 1, views[view]->name);
}

enum view_id chrome_tab_at(const struct ui *ui, int col)
{
    enum view_id view = 0;
    for (col--; view < VIEW_COUNT && (col -= canvas_width(tab_label(ui, view).text)) >= 0;)
        view++;
    return view;
}

static struct label time_text(const struct ui *ui)
{
    const struct playback *playback = &ui->playback;
    if (!playback->replaying)
        return text_label("every %gs", ui->cluster->info->interval_ms / 1000.0);
    return text_label("%s/%s%s", text_duration((double)ui->cluster->now / 1000).text,
                      text_duration((double)playback->length / 1000).text,
                      playback->speed == 1 ? "" : text_label(" x%g", playback->speed).text);
}

int chrome_status(const struct ui *ui, struct canvas *canvas, int left, const char *status)
{
    const struct playback *playback = &ui->playback;
    const char *label = ui->cluster->info->label;
    const struct label time = time_text(ui);
    const struct {
        const char *text;
        int style;
    } parts[] = {
        { playback->paused ? " PAUSED " : "", ROLE_ALERT },
        { playback->replaying   ? (label ? label : "REPLAY")
          : playback->recording ? "REC"
                                : "",
          ROLE_WARNING | STYLE_BOLD },
        { playback->replaying ? time.text : status, ROLE_TEXT },
        { playback->replaying ? status : time.text, ROLE_MUTED },
    };
    int end = canvas->cols - 1;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (*parts[i].text && (end - canvas_width(parts[i].text) > left || i == 0))
            end = canvas_right(canvas, 0, end, parts[i].style, parts[i].text) - 2;
    return end;
}

void chrome_title(const struct ui *ui, struct canvas *canvas, const char *status)
{
    int col = 1;
    for (enum view_id view = 0; view < VIEW_COUNT; view++)
        col = canvas_print(canvas, 0, col, view == ui->view ? ROLE_TAB | STYLE_BOLD : ROLE_TEXT,
                           "%s", tab_label(ui, view).text);
    chrome_status(ui, canvas, col, status);
}

void chrome_rule(struct canvas *canvas, int row, const char *legend, const char *position)
{
    canvas_fill(canvas, (struct rect){ row, 0, 1, canvas->cols }, ROLE_FRAME, L'─');
    const int end = canvas_right(canvas, row, canvas->cols - 1, ROLE_TEXT, position);
    if (1 + canvas_width(legend) < end)
        canvas_print(canvas, row, 1, ROLE_MUTED, "%s", legend);
}

void chrome_empty(struct canvas *canvas, struct rect rect, const char *text)
{
    const int cols = int_min(int_min(rect.cols - 2, 70), canvas_width(text));
    struct rect room = { rect.row, rect.col + (rect.cols - cols) / 2, 0, cols };
    room.rows = int_min(canvas_wrap(canvas, room, ROLE_TEXT, text), rect.rows);
    room.row += (rect.rows - room.rows) / 3;
    canvas_wrap(canvas, room, ROLE_TEXT, text);
}

static int note_within(struct canvas *canvas, struct rect rect, char sign, const char *text)
{
    if (rect.rows < 1)
        return rect.row;
    canvas_put(canvas, rect.row, 1, (sign == '!' ? ROLE_WARNING : ROLE_ACCENT) | STYLE_BOLD, sign);
    return rect.row +
           int_min(canvas_wrap(canvas, rect, sign == '!' ? ROLE_WARNING : ROLE_TEXT, text),
                   rect.rows);
}

int chrome_note(struct canvas *canvas, int row, int end, char sign, const char *text)
{
    return note_within(canvas, (struct rect){ row, 3, end - row, canvas->cols - 4 }, sign, text);
}

static char sign_of(const struct finding *finding)
{
    return finding->severity == SEVERITY_WARNING ? '!' : 'i';
}

static int by_node(const void *a, const void *b)
{
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

static bool concerns(const struct finding *finding, size_t node)
{
    return finding->node_count &&
           bsearch(&node, finding->nodes, finding->node_count, sizeof node, by_node);
}

static int note_finding(const struct ui *ui, struct canvas *canvas, int row, int end,
                        const struct finding *finding)
{
    const struct findings *findings = &ui->analysis->findings;
    if (row >= end)
        return row;
    const struct label next =
        text_label("n Next (%td/%zu)", finding - findings->items + 1, findings->count);
    const int right = canvas->cols < 60
                          ? canvas->cols
                          : canvas_right(canvas, row, canvas->cols - 1, ROLE_MUTED, next.text);
    return note_within(canvas, (struct rect){ row, 3, end - row, right - 5 }, sign_of(finding),
                       finding->message);
}

void chrome_notes(const struct ui *ui, struct canvas *canvas, int row)
{
    const struct findings *findings = &ui->analysis->findings;
    const struct node *node = &ui->cluster->nodes[ui->node];
    const int end = canvas->rows - 1;
    const struct finding *first = NULL;
    for (size_t f = 0; !first && f < findings->count; f++)
        first = concerns(&findings->items[f], ui->node) ? &findings->items[f] : NULL;
    if (findings_warnings(findings) && ui->view != VIEW_NODE &&
        (!first || first->severity != SEVERITY_WARNING))
        first = findings->items;
    /* On one node, how it differs from others matters less than how its job is placed. */
    const bool warns =
        first && first->severity == SEVERITY_WARNING && (ui->view != VIEW_NODE || first->pu >= 0);
    if (warns)
        row = note_finding(ui, canvas, row, int_min(int_max(row + 1, end - 1), end), first);
    for (size_t i = 0; i < node->rank_count && row < end; i++) {
        const struct placement *placement =
            i && node->ranks[i].job == node->ranks[i - 1].job
                ? NULL
                : analysis_placement_of(ui->analysis, node->ranks[i].job);
        char *line = placement ? job_verdict_text(ui->analysis, placement) : NULL;
        row = line ? chrome_note(canvas, row, end, 'i', line) : row;
        free(line);
    }
    const char *advice = no_ranks_text(ui);
    if (advice)
        row = chrome_note(canvas, row, end, 'i', advice);
    if (first && !warns)
        note_finding(ui, canvas, row, int_min(end, row + 2), first);
}

static int bar_width(const struct key_binding *binding)
{
    return canvas_width(binding->bar_key) + canvas_width(binding->bar_label) + 3;
}

/* As many keys as fit, in the table's order, and Quit last. Returns how many. */
static size_t choose_bar_keys(const struct ui *ui, const struct key_binding **chosen)
{
    const struct key_binding *quit = NULL;
    size_t count = 0;
    int used = 0;
    for (const struct key_binding *binding = key_bindings; binding->action; binding++) {
        const enum action needless = ui->view == VIEW_NODE || ui->help ? ACT_OPEN
                                     : *ui->search || *ui->filter      ? ACT_NONE
                                                                       : ACT_BACK;
        if (!binding->bar_key || binding->action == needless ||
            !keys_apply(binding, ui->view, ui->playback.replaying) ||
            (ui->help && binding->action > ACT_BACK))
            continue;
        if ((used += bar_width(binding)) > ui->size.cols)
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

enum action chrome_action_at(const struct ui *ui, int col)
{
    const struct key_binding *chosen[MAX_BAR_KEYS];
    const size_t count = choose_bar_keys(ui, chosen);
    for (size_t i = 0; i < count; i++)
        if ((col -= bar_width(chosen[i])) < 0)
            return chosen[i]->action == ACT_VIEW ? ACT_NEXT_VIEW : chosen[i]->action;
    return ACT_NONE;
}

static void paint_open_finding(const struct ui *ui, struct canvas *canvas)
{
    const struct findings *findings = &ui->analysis->findings;
    const struct finding *finding = &findings->items[ui->finding];
    const struct rect measure = { 0, 3, 0, canvas->cols - 4 };
    const int end = canvas->rows - 1;
    int row = int_max(end - 1 - canvas_wrap(canvas, measure, 0, finding->message) -
                          canvas_wrap(canvas, measure, 0, finding->fix),
                      1);
    canvas_fill(canvas, (struct rect){ row, 0, end - row, canvas->cols }, ROLE_TEXT, ' ');
    chrome_rule(canvas, row, text_label(" %s ", finding->id).text,
                text_label(" n Next (%d/%zu) ", ui->finding + 1, findings->count).text);
    row = chrome_note(canvas, row + 1, end, sign_of(finding), finding->message);
    chrome_note(canvas, row, end, '>', finding->fix);
}

void chrome_bottom(const struct ui *ui, struct canvas *canvas)
{
    const int row = canvas->rows - 1;
    if (ui->finding_open && (size_t)ui->finding < ui->analysis->findings.count)
        paint_open_finding(ui, canvas);
    canvas_fill(canvas, (struct rect){ row, 0, 1, canvas->cols }, ROLE_TEXT, ' ');
    if (ui->prompt) {
        const bool finds = ui->prompt == ACT_FIND;
        int col = canvas_print(canvas, row, 1, ROLE_ACCENT | STYLE_BOLD,
                               finds ? "Find host or rank: " : "Filter: ");
        col = canvas_print(canvas, row, col, ROLE_TEXT, "%s", finds ? ui->search : ui->filter);
        canvas_put(canvas, row, col, STYLE_REVERSE, ' ');
    } else if (*ui->notice) {
        canvas_print(canvas, row, 1, ROLE_TEXT | STYLE_BOLD, "%s", ui->notice);
    } else {
        const struct key_binding *chosen[MAX_BAR_KEYS];
        const size_t count = choose_bar_keys(ui, chosen);
        for (size_t i = 0, col = 1; i < count; col += (size_t)bar_width(chosen[i++]))
            canvas_print(canvas, row,
                         canvas_print(canvas, row, (int)col, ROLE_ACCENT | STYLE_BOLD, "%s ",
                                      chosen[i]->bar_key),
                         ROLE_TEXT, "%s", chosen[i]->bar_label);
    }
}

int chrome_note_rows(const struct ui *ui)
{
    return int_clamp(ui->size.rows / 12, 1, 4);
}

void chrome_sparkline(const struct ui *ui, struct canvas *canvas, int row, int after,
                      const uint8_t *ring, size_t stride)
{
    const int cols = int_min(canvas->cols - after - 3, 60);
    if (cols >= 5)
        draw_graph(canvas, (struct rect){ row, canvas->cols - 1 - cols, 1, cols }, ROLE_ACCENT,
                   ring, stride, ui->cluster->intervals);
}
