/* The findings view: the verdict, and all findings, the worst first, each with its evidence, age
 * and fix. */
#include <string.h>

#include "ui/chrome.h"
#include "ui/messages.h"
#include "util/alloc.h"

enum { TEXT_COL = 3, FIX_COL = 8, MAX_TEXT_COLS = 120, MAX_ENTRY_ROWS = 200 };

/* The cursor is ui->finding, which `n` moves too. */
struct findings_state {
    struct list list;
    int skipped; /* rows of the cursor's finding, if it is higher than the room */
    size_t end;  /* of those that are in sight */
};

static const struct finding *finding_at(const struct ui *ui, size_t position)
{
    return ui->analysis->engine.findings.items[position];
}

static struct label age_text(const struct ui *ui, const struct finding *finding)
{
    const struct finding_span *span = episodes_span(&ui->analysis->episodes, finding);
    const struct label age = text_duration((double)(ui->cluster->now - span->first) / 1000);
    if (finding->check->trigger == ON_HARDWARE)
        return text_label("all along");
    if (finding->check->is_event)
        return text_label("%s ago", age.text);
    return text_label("seen for %s", age.text);
}

static void paint_heading(const struct ui *ui, struct region line, const struct finding *finding,
                          bool chosen)
{
    const int style =
        (finding->severity == SEVERITY_WARNING ? ROLE_WARNING : ROLE_ACCENT) | STYLE_BOLD;
    const int end = region_right(line, 0, line.cols, ROLE_MUTED, age_text(ui, finding).text);
    line = region_line(line, 0, 0, end - 1);
    region_put(line, 0, 0, ROLE_ACCENT | STYLE_BOLD, chosen ? '>' : ' ');
    region_put(line, 0, 1, style, severity_signs[finding->severity]);
    int col =
        region_print(line, 0, TEXT_COL, style | (chosen ? STYLE_REVERSE : 0), "%s", finding->id);
    if (finding->nodes.count)
        col = region_print(
            line, 0, col + 2, ROLE_TEXT | STYLE_BOLD, "%s",
            cluster_names(ui->cluster, finding->nodes.items, finding->nodes.count).text);
    if (finding->cost.percent >= 1)
        col = region_print(line, 0, col + 2, ROLE_TEXT, "costs %.0f%%", finding->cost.percent);
    if (finding->job)
        region_print(line, 0, col + 2, ROLE_MUTED, "job %s", finding->job->id);
}

/* Each returns the row after it. */
static int paint_text(struct region entry, int row, int col, int style, const char *text)
{
    return row + region_wrap(region_part(entry, (struct rect){ row, col, MAX_ENTRY_ROWS,
                                                               entry.cols - col }),
                             style, text);
}

/* The text to copy has lines of its own, to be selected whole, and is broken as a shell would join
 * it. */
static int paint_to_copy(struct region entry, int row, const char *where, const char *text)
{
    if (!text)
        return row;
    row = paint_text(entry, row, FIX_COL, ROLE_MUTED, where);
    const int col = FIX_COL + (int)strlen(text) <= entry.cols ? FIX_COL : 0;
    for (; (int)strlen(text) > entry.cols - col; row++) {
        const char *space = memrchr(text, ' ', (size_t)entry.cols - 1);
        const int length = space ? (int)(space + 1 - text) : entry.cols - 1;
        region_print(entry, row, 0, ROLE_GOOD | STYLE_BOLD, "%.*s\\", length, text);
        text += length;
    }
    region_print(entry, row, col, ROLE_GOOD | STYLE_BOLD, "%s", text);
    return row + 1;
}

/* Returns its rows, with a blank one. */
static int paint_entry(const struct ui *ui, struct region region, size_t position, bool chosen)
{
    const struct finding *finding = finding_at(ui, position);
    const struct region entry = region_part(
        region, (struct rect){ 0, 0, MAX_ENTRY_ROWS, int_min(region.cols - 1, MAX_TEXT_COLS) });
    paint_heading(ui, region_rows(entry, 0, 1), finding, chosen);
    int row = paint_text(entry, 1, TEXT_COL, ROLE_TEXT, finding->message);
    region_print(entry, row, TEXT_COL, ROLE_GOOD | STYLE_BOLD, "Fix");
    const size_t script = finding->script ? strlen(finding->script) : 0;
    AUTO_FREE char *words =
        alloc_printf("%.*s", (int)(strlen(finding->fix) - script), finding->fix);
    row = paint_to_copy(entry, paint_text(entry, row, FIX_COL, ROLE_TEXT, words), "",
                        finding->script);
    AUTO_FREE char *commands = remedy_commands(&finding->remedy);
    row = paint_to_copy(entry, row, "Copy this before the launcher:", commands);
    return 1 + paint_to_copy(entry, row, "Copy this in place of the launcher's placement flags:",
                             finding->remedy.flags);
}

static int height_of(const struct ui *ui, size_t position)
{
    return paint_entry(ui, region_to_measure(ui->size.cols, false), position, false);
}

/* Returns its rows, with a blank one. */
static int paint_verdict(const struct ui *ui, struct region region)
{
    enum { MAX_ROWS = 3 };
    const struct job_verdict *verdict = &ui->analysis->verdict;
    if (!verdict->message || ui->size.rows < 16)
        return 1;
    AUTO_FREE char *text = alloc_printf("%s: %s", verdict_word(verdict).text, verdict->message),
                   *parts = account_text(&ui->analysis->accounts.whole);
    const struct region room = region_part(
        region, (struct rect){ 0, 1, MAX_ROWS, int_min(region.cols - 2, MAX_TEXT_COLS) });
    const int rows = int_min(region_wrap(room, chrome_verdict_style(ui), text), MAX_ROWS);
    if (*parts)
        region_print(region, rows, 1, ROLE_TEXT, "Core time: %s", parts);
    return rows + (*parts ? 2 : 1);
}

static void layout(void *state, struct ui *ui)
{
    struct findings_state *view = state;
    struct list *list = &view->list;
    const int head = 1 + paint_verdict(ui, region_to_measure(ui->size.cols, false));
    ui->body = (struct rect){ head, 0, ui->size.rows - head - 2, ui->size.cols };
    list->count = ui->analysis->engine.findings.count;
    if (!list->count)
        return;
    list->cursor = (size_t)int_clamp(ui->finding, 0, (int)list->count - 1);
    size_t top = list->cursor;
    int rows = height_of(ui, top) - 1;
    view->skipped = int_clamp(view->skipped, 0, rows - ui->body.rows);
    while (top > list->top && (rows += height_of(ui, top - 1)) <= ui->body.rows)
        top--;
    list->top = view->end = top;
    for (rows = 0; view->end < list->count && rows < ui->body.rows; view->end++)
        rows += height_of(ui, view->end);
}

/* No findings is no all-clear where nothing could be judged. */
static const char *empty_text(const struct ui *ui)
{
    const char *advice = no_ranks_text(ui);
    if (advice)
        return advice;
    if (ui->node_counts[NODE_UP] < ui->cluster->count)
        return "No findings, but not every node is being read. View 1 says why.";
    return ui->cluster->intervals < ui->analysis->settings.hold
               ? "No findings yet: most must hold for a few intervals."
               : "No findings.";
}

static void draw(const void *state, const struct ui *ui, struct region region)
{
    const struct findings_state *view = state;
    const struct list *list = &view->list;
    const struct region body = region_part(region, ui->body),
                        foot = region_below(region, ui->body.row + ui->body.rows);
    const size_t warnings = findings_warnings(&ui->analysis->engine.findings);
    chrome_title(ui, region, "");
    paint_verdict(ui, region_below(region, 1));
    if (!list->count) {
        chrome_empty(body, empty_text(ui));
        chrome_note_sampling(ui, region_below(region, region.rows - 2));
        return;
    }
    int row = -view->skipped;
    for (size_t i = list->top; i < view->end; i++)
        row +=
            paint_entry(ui, region_part(body, (struct rect){ row, 0, MAX_ENTRY_ROWS, body.cols }),
                        i, i == list->cursor);
    chrome_rule(foot,
                text_label(" %s (!) and %s (i), the worst first ",
                           text_count(warnings, "warning").text,
                           text_count(list->count - warnings, "note").text)
                    .text,
                text_label(" %zu of %zu ", list->cursor + 1, list->count).text);
}

static void choose(struct findings_state *view, struct ui *ui)
{
    const struct finding *finding = finding_at(ui, view->list.cursor);
    view->skipped = 0;
    ui->finding = (int)view->list.cursor;
    alloc_replace(&ui->finding_key, finding->key);
    state_go_to_finding(ui, finding);
}

static enum view_id place_of(const struct finding *finding)
{
    if (finding->check->topic == ABOUT_MACHINES)
        return VIEW_COMPARE;
    return finding->nodes.count ? VIEW_NODE : VIEW_RANKS;
}

static void act(void *state, struct ui *ui, enum action action)
{
    struct findings_state *view = state;
    if (!view->list.count)
        return;
    const int hidden = height_of(ui, view->list.cursor) - 1 - ui->body.rows - view->skipped;
    if ((action == ACT_DOWN && hidden > 0) || (action == ACT_UP && view->skipped)) {
        view->skipped += action == ACT_DOWN ? 1 : -1;
    } else if (list_move(&view->list, action, (int)(view->end - view->list.top) - 1)) {
        choose(view, ui);
    } else if (action == ACT_OPEN) {
        choose(view, ui);
        state_show(ui, place_of(finding_at(ui, view->list.cursor)));
    }
}

static void click(void *state, struct ui *ui, int row, int col)
{
    (void)col;
    struct findings_state *view = state;
    row += view->skipped;
    for (size_t i = view->list.top; view->list.count && i < view->end && row >= 0; i++) {
        row -= height_of(ui, i);
        if (row < 0) {
            view->list.cursor = i;
            choose(view, ui);
        }
    }
}

const struct view findings_view = { .name = "Findings",
                                    .state_size = sizeof(struct findings_state),
                                    .layout = layout,
                                    .draw = draw,
                                    .act = act,
                                    .click = click };
