/* The top of the overview. */
#include "ui/views/answer.h"

#include <string.h>

#include "arch/answer.h"
#include "draw/widgets.h"
#include "findings/fix_pieces.h"
#include "ui/messages.h"
#include "util/alloc.h"

enum { TEXT_COL = 7, MAX_TEXT_COLS = 160, MAX_ROWS = 200, MAX_BAR_COLS = 60, MOST_IDS = 20 };

int answer_finding(const struct ui *ui)
{
    const struct findings *findings = &ui->analysis->engine.findings;
    const int visited = ui->finding_key ? findings_position(findings, ui->finding_key) : -1;
    if (visited >= 0 && state_finding_matches(ui, findings->items[visited]))
        return visited;
    for (size_t i = 0; i < findings->count; i++)
        if (state_finding_matches(ui, findings->items[i]))
            return (int)i;
    return -1;
}

/* Each returns the row after its text. */
static int paint_text(struct region region, int row, int col, int style, const char *text)
{
    const struct rect room = { row, col, MAX_ROWS, int_min(region.cols - 1, MAX_TEXT_COLS) - col };
    return row + region_wrap(region_part(region, room), style, text);
}

static int paint_entry(struct region region, int row, const char *label, int style,
                       const char *text)
{
    region_print(region, row, 1, style | STYLE_BOLD, "%s", label);
    return paint_text(region, row, TEXT_COL, ROLE_TEXT, text);
}

static int paint_to_copy(struct region region, int row, const char *text)
{
    const int col = TEXT_COL + (int)strlen(text) <= region.cols ? TEXT_COL : 0;
    for (size_t length; *text; text += length) {
        length = fix_piece_line_length(text, region.cols - col);
        region_print(region, row++, col, ROLE_GOOD | STYLE_BOLD, "%.*s%s", (int)length, text,
                     text[length] ? "\\" : "");
    }
    return row;
}

static int paint_verdict(const struct ui *ui, struct region region)
{
    const struct job_verdict *verdict = &ui->analysis->verdict;
    const size_t connecting = ui->node_counts[NODE_CONNECTING];
    const bool is_early = verdict->state >= STATE_UNKNOWN &&
                          (connecting || ui->cluster->intervals < ui->analysis->settings.hold) &&
                          ui->node_counts[NODE_DOWN] < ui->cluster->count &&
                          (connecting || !no_ranks_text(ui));
    const int style = verdict->state < STATE_UNKNOWN            ? ROLE_ALERT
                      : verdict->state == STATE_OK && !is_early ? ROLE_GOOD | STYLE_REVERSE
                                                                : STYLE_REVERSE;
    const int col = region_print(region, 0, 1, style | STYLE_BOLD, " %s ",
                                 is_early ? "WATCHING" : verdict_word(verdict).text);
    const struct label early = connecting ? text_label("Connecting to %zu of %s.", connecting,
                                                       text_count(ui->cluster->count, "node").text)
                                          : text_label("A verdict takes a few intervals.");
    return int_max(paint_text(region, 0, col + 1, STYLE_BOLD,
                              is_early || !verdict->message ? early.text : verdict->message),
                   1);
}

static struct label age_text(const struct ui *ui, const struct finding *finding)
{
    const struct finding_span *span = episodes_span(&ui->analysis->episodes, finding);
    const struct label age = text_duration((double)(ui->cluster->now - span->first) / 1000);
    if (finding->check->trigger == ON_HARDWARE)
        return text_label("%s", "");
    return text_label(finding->check->is_event ? ", %s ago" : ", seen for %s", age.text);
}

static int paint_finding(const struct ui *ui, struct region region, int row, int position)
{
    const struct finding *finding = ui->analysis->engine.findings.items[position];
    const bool warns = finding->severity == SEVERITY_WARNING, gives_verdict = warns && !position;
    AUTO_FREE char *text = alloc_printf("%s%s [%s%s]", finding->message,
                                        gives_verdict ? "" : finding_cost_text(finding).text,
                                        finding->id, age_text(ui, finding).text);
    AUTO_CLEAR(fix_pieces_clear) struct fix_pieces pieces = fix_pieces_of(finding);
    row = paint_entry(region, row,
                      gives_verdict ? "Why"
                      : warns       ? "Also"
                                    : "Note",
                      warns ? ROLE_WARNING : ROLE_ACCENT, text);
    for (size_t i = 0; i < pieces.count; i++)
        row = pieces.items[i].is_to_copy
                  ? paint_to_copy(region, row, pieces.items[i].text)
                  : paint_entry(region, row, i ? "" : "Fix", ROLE_GOOD, pieces.items[i].text);
    return row;
}

/* The findings that `n` leads to. */
static int paint_others(const struct ui *ui, struct region region, int row, int position)
{
    const struct findings *findings = &ui->analysis->engine.findings;
    AUTO_CLEAR(buffer_clear) struct buffer ids = { 0 };
    for (size_t n = 1; n < findings->count && n < MOST_IDS; n++) {
        const struct finding *finding = findings->items[((size_t)position + n) % findings->count];
        if (state_finding_matches(ui, finding))
            buffer_append(&ids, "  ", "%c %s", severity_signs[finding->severity], finding->id);
    }
    if (!ids.len)
        return row;
    const int end = region_right(region, row, int_min(region.cols - 1, MAX_TEXT_COLS), ROLE_MUTED,
                                 text_label("n Next (%d/%zu)", position + 1, findings->count).text);
    region_print(region, row, 1, ROLE_MUTED | STYLE_BOLD, "More");
    region_text(region_line(region, row, TEXT_COL, end - 2 - TEXT_COL), ROLE_MUTED, ids.data);
    return row + 1;
}

int answer_paint(const struct ui *ui, struct region region)
{
    const int position = answer_finding(ui);
    const char *advice = no_ranks_text(ui);
    int row = paint_verdict(ui, region);
    const struct node *node = &ui->cluster->nodes[ui->node];
    if (node->link.state > NODE_UP) {
        AUTO_FREE char *status = node_status_text(ui->cluster, node),
                       *text = alloc_printf("%s is %s", node->name, status);
        row = paint_entry(region, row, "Lost", ROLE_WARNING, text);
    }
    if (advice)
        row = paint_entry(region, row, "Note", ROLE_ACCENT, advice);
    return position < 0
               ? row
               : paint_others(ui, region, paint_finding(ui, region, row, position), position);
}

static void paint_account(struct region line, const struct account *account)
{
    const struct account_thirds thirds = account_thirds(account);
    struct buffer words = { 0 };
    buffer_printf(&words, "%.0f%% %s, %.0f%% waiting", thirds.work, thirds.work_word,
                  thirds.waiting);
    if (thirds.waiting >= 1 && line.cols >= 70)
        buffer_printf(&words, " (%s)", account_part_word(thirds.most));
    buffer_printf(&words, ", %.0f%% unused", thirds.unused);
    AUTO_FREE char *text = buffer_take(&words);
    const int start = 1 + region_print(line, 0, 1, STYLE_BOLD, "Core time");
    const int cols = int_clamp(line.cols - start - text_cols(text) - 2, 0, MAX_BAR_COLS);
    draw_bar(region_line(line, 0, start, cols), ROLE_ACCENT,
             (struct core_load){ thirds.work + thirds.waiting, thirds.waiting });
    region_print(line, 0, start + cols + (cols > 0), ROLE_TEXT, "%s", text);
}

static struct label hardware_text(const struct ui *ui, int *style)
{
    const struct comparison *comparison = ui->analysis->hardware.comparison;
    if (!comparison || !comparison->class_count)
        return text_label("%s", "");
    const size_t failing = answer_failing_nodes(comparison, answer_usual_builder(comparison));
    const struct cpuinfo *cpu = comparison_first(comparison, 0)->profile.cpu;
    const struct label kinds =
        comparison->class_count > 1
            ? text_label("%zu kinds of CPU", comparison->class_count)
            : text_label("%s%s", comparison->compared.nodes.count > 1 ? "all " : "",
                         cpu->short_model ? cpu->short_model
                         : cpu->machine   ? cpu->machine
                                          : "?");
    *style = failing && comparison->class_count > 1 ? ROLE_WARNING : ROLE_TEXT;
    return text_label("%s%s", kinds.text, failing ? ", see 6" : "");
}

/* The job of the selected node that is not another's; or NULL. */
static const struct placement *selected_job(const struct ui *ui)
{
    const struct placements *placements = &ui->analysis->placements;
    const struct placement *first = NULL;
    EACH_RANK (rank, &ui->cluster->nodes[ui->node]) {
        const struct placement *placement = placements_find(placements, rank->job);
        if (placement && !placement->is_other && (!first || rank->process->pid == ui->pid))
            first = placement;
    }
    return first;
}

static struct label memory_text(const struct node *node)
{
    const struct node_sample *sample = &node->sample;
    if (!node_has_figures(node) || sample->memory <= 0 || sample->available < 0 ||
        sample->available > sample->memory)
        return text_label("%s", "");
    return text_label("%s of %s on %s",
                      text_bytes((uint64_t)(sample->memory - sample->available)).text,
                      text_bytes((uint64_t)sample->memory).text, node->name);
}

/* Facts follow each other, and start a row where they do not fit. */
static void paint_fact(struct region region, struct size *at, const char *name, int style,
                       const char *text)
{
    if (!*text)
        return;
    if (at->cols > 1 &&
        at->cols + text_cols(name) + 1 + text_cols(text) >= int_min(region.cols, MAX_TEXT_COLS))
        *at = (struct size){ at->rows + 1, 1 };
    at->cols = 1 + region_print(region, at->rows, at->cols, ROLE_MUTED, "%s", name);
    const int end = paint_text(region, at->rows, at->cols, style, text);
    *at = end > at->rows + 1 ? (struct size){ end - 1, region.cols }
                             : (struct size){ at->rows, at->cols + text_cols(text) + 3 };
}

int answer_paint_job(const struct ui *ui, struct region region)
{
    const struct account *account = &ui->analysis->accounts.whole;
    const struct placement *placement = selected_job(ui);
    struct size at = { account_total(account) > 0, 1 };
    int style = ROLE_TEXT;
    if (at.rows)
        paint_account(region_rows(region, 0, 1), account);
    if (placement) {
        const bool needs_name =
            !ui->cluster->info->batch_job || ui->analysis->placements.job_count > 1;
        AUTO_FREE char *name =
            needs_name ? alloc_printf("Job %s:", placement->job->name) : alloc_string("Placement");
        paint_fact(region, &at, name, ROLE_TEXT, placement->verdict);
    }
    paint_fact(region, &at, "Memory", ROLE_TEXT, memory_text(&ui->cluster->nodes[ui->node]).text);
    const struct label hardware = hardware_text(ui, &style);
    paint_fact(region, &at, ui->cluster->count > 1 ? "Nodes" : "CPU", style, hardware.text);
    return at.rows + (at.cols > 1);
}
