/* What frames every view. */
#include "ui/chrome.h"

#include <ctype.h>

#include "model/activity.h"
#include "page/page.h"
#include "ui/messages.h"
#include "util/alloc.h"

enum { NAMED_TABS_FROM = 70, SPACED_TABS_FROM = 100, MAX_SPARKLINE_COLS = 60 };

static struct label tab_label(const struct ui *ui, enum view_id view)
{
    if (view == ui->view)
        return text_label("[%d %s]", view + 1, views[view]->name);
    const struct label name = ui->size.cols < NAMED_TABS_FROM
                                  ? text_label("%d", view + 1)
                                  : text_label("%d %s", view + 1, views[view]->name);
    /* Where room is short, two tabs share the space between them. */
    const bool is_spaced = ui->size.cols >= SPACED_TABS_FROM;
    return text_label("%s%s%s", is_spaced || view > ui->view ? " " : "", name.text,
                      is_spaced || view < ui->view ? " " : "");
}

enum view_id chrome_tab_at(const struct ui *ui, int col)
{
    int end = 1;
    for (enum view_id view = 0; view < VIEW_COUNT; view++) {
        end += text_cols(tab_label(ui, view).text);
        if (col < end)
            return view;
    }
    return VIEW_COUNT;
}

static struct label time_text(const struct ui *ui)
{
    const struct playback *playback = &ui->playback;
    if (!playback->replaying)
        return text_label("every %gs", ui->cluster->interval_ms / 1000.0);
    return text_label("%s/%s%s", text_duration((double)ui->cluster->now / 1000).text,
                      text_duration((double)playback->length / 1000).text,
                      playback->speed == 1 ? "" : text_label(" x%g", playback->speed).text);
}

static const char *mode_text(const struct ui *ui)
{
    const char *label = ui->cluster->info->label;
    if (ui->playback.replaying)
        return label ? label : "REPLAY";
    return ui->playback.recording ? "REC" : "";
}

/* As much as fits after column `left`. */
static void paint_status(const struct ui *ui, struct region region, int left, const char *status)
{
    const struct playback *playback = &ui->playback;
    const struct job_verdict *verdict = &ui->analysis->verdict;
    const struct label time = time_text(ui), word = verdict_word(verdict),
                       filter = text_label("filter: %s", ui->filter);
    const struct {
        const char *text;
        int style;
    } parts[] = {
        { playback->paused ? " PAUSED " : "", ROLE_TAB },
        { *ui->filter ? filter.text : "", ROLE_ACCENT | STYLE_BOLD },
        { verdict->message && ui->view != VIEW_OVERVIEW ? word.text : "",
          page_verdict_style(verdict->state) },
        { mode_text(ui), ROLE_ACCENT | STYLE_BOLD },
        { playback->replaying ? time.text : status, ROLE_TEXT },
        { playback->replaying ? status : time.text, ROLE_MUTED },
    };
    int end = region.cols - 1;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (*parts[i].text && (end - text_cols(parts[i].text) > left || i == 0))
            end = region_right(region, 0, end, parts[i].style, parts[i].text) - 2;
}

void chrome_title(const struct ui *ui, struct region region, const char *status)
{
    int col = 1;
    for (enum view_id view = 0; view < VIEW_COUNT; view++) {
        const struct label label = tab_label(ui, view);
        const int key_col = col + (*label.text == ' ');
        col = region_print(region, 0, col, view == ui->view ? ROLE_TAB | STYLE_BOLD : ROLE_TEXT,
                           "%s", label.text);
        if (view != ui->view)
            region_put(region, 0, key_col, ROLE_ACCENT | STYLE_BOLD, (wchar_t)('1' + view));
    }
    paint_status(ui, region, col, status);
}

void chrome_batch_job(const struct ui *ui, struct region line)
{
    AUTO_FREE char *text = session_info_job_text(ui->cluster->info, ui->cluster->now);
    const struct placements *placements = &ui->analysis->placements;
    size_t ranks = 0;
    const char *noun = "rank";
    EACH_PLACEMENT (placement, placements) {
        ranks += placement->is_other ? 0 : placement->rank_count;
        noun = placement->is_other ? noun : job_noun(placement->job);
    }
    *text = (char)toupper((unsigned char)*text);
    const int end =
        region_text(region_line(line, 0, 1, line.cols - 2), ROLE_TEXT | STYLE_BOLD, text);
    const struct label size = text_label("%s on %s", text_count(ranks, noun).text,
                                         text_count(ui->cluster->count, "node").text);
    if (ranks && end + 4 + text_cols(size.text) < line.cols)
        region_right(line, 0, line.cols - 1, ROLE_TEXT, size.text);
}

void chrome_rule(struct region region, const char *legend, const char *position)
{
    region_fill(region_rows(region, 0, 1), ROLE_FRAME, L'─');
    const int end = region_right(region, 0, region.cols - 1, ROLE_TEXT, position);
    if (1 + text_cols(legend) < end)
        region_print(region, 0, 1, ROLE_MUTED, "%s", legend);
}

/* The colours come first once the user has chosen them. */
void chrome_rule_with_colours(const struct ui *ui, struct region region, const char *legend,
                              const char *position)
{
    chrome_rule(region, "", position);
    const int first = ui->colouring.by == COLOUR_BY_RANK ? 2 + text_cols(legend) : 1;
    int end = region.cols - 2 - text_cols(position);
    if (ui->has_colour)
        end = colouring_legend(ui->colouring, ui->most_ranks, region, first, end);
    if (text_cols(legend) < end)
        region_print(region, 0, 1, ROLE_MUTED, "%s", legend);
}

void chrome_empty(struct region region, const char *text)
{
    const int cols = int_min(int_min(region.cols - 2, 70), text_cols(text));
    const int rows =
        int_min(region_wrap(region_to_measure(cols, false), ROLE_TEXT, text), region.rows);
    region_wrap(region_part(region, (struct rect){ (region.rows - rows) / 3,
                                                   (region.cols - cols) / 2, rows, cols }),
                ROLE_TEXT, text);
}

static int note_finding(const struct ui *ui, struct region region, size_t position)
{
    const struct findings *findings = &ui->analysis->engine.findings;
    const struct label next = text_label("n Next (%zu/%zu)", position + 1, findings->count);
    const int right = region.cols < 60
                          ? region.cols
                          : region_right(region, 0, region.cols - 1, ROLE_MUTED, next.text);
    const struct finding *finding = findings->items[position];
    const bool fits =
        draw_note(region_to_measure(right - 1, false), ' ', finding->message) <= region.rows;
    AUTO_FREE char *headline = finding_headline(finding, ui->cluster);
    return draw_note(region_part(region, (struct rect){ 0, 0, region.rows, right - 1 }),
                     severity_signs[finding->severity], fits ? finding->message : headline);
}

static bool is_about_node(const struct finding *finding, const struct ui *ui)
{
    const struct node *node = &ui->cluster->nodes[ui->node];
    for (size_t i = 0; finding->check->scope == SCOPE_JOB && i < node->ranks.count; i++)
        if (node->ranks.items[i].job == finding->job)
            return true;
    return index_list_has(&finding->nodes, ui->node);
}

/* How much a finding matters to someone who looks at the cursor's node; 0 for not at all. What
 * befalls a job matters more than what its machines are like. */
static int weight_of(const struct finding *finding, const struct ui *ui)
{
    const bool is_here = is_about_node(finding, ui), warns = finding->severity == SEVERITY_WARNING;
    if ((!is_here && (!warns || ui->view == VIEW_NODE)) || !state_finding_matches(ui, finding))
        return 0;
    if (finding->check->is_urgent && warns)
        return 8 + is_here;
    if (finding->check->topic != ABOUT_RANKS)
        return warns ? 2 + is_here : 1;
    return warns ? 6 + is_here : 4;
}

/* The finding's position, or the count if there is none. */
static size_t finding_to_note(const struct ui *ui)
{
    const struct findings *findings = &ui->analysis->engine.findings;
    size_t best = findings->count;
    int most = 0;
    for (size_t i = 0; i < findings->count; i++) {
        const int weight = weight_of(findings->items[i], ui);
        if (weight > most) {
            most = weight;
            best = i;
        }
    }
    return best;
}

static int note_jobs(const struct ui *ui, struct region region)
{
    const struct node *node = &ui->cluster->nodes[ui->node];
    int row = 0;
    for (size_t i = 0; i < node->ranks.count && row < region.rows; i++) {
        const struct placement *placement =
            placements_find(&ui->analysis->placements, node->ranks.items[i].job);
        if (!placement || (i && node->ranks.items[i].job == node->ranks.items[i - 1].job))
            continue;
        AUTO_FREE char *line = job_verdict_text(placement);
        row += draw_note(region_below(region, row), 'i', line);
    }
    return row;
}

int chrome_note_sampling(const struct ui *ui, struct region region)
{
    const struct node *node = &ui->cluster->nodes[ui->node];
    const char *reason =
        node->ranks.count && !node->ranks.items->job->is_tasks && ui->cluster->info->samples
            ? activity_not_sampled(ui->cluster, node)
            : NULL;
    AUTO_FREE char *line = reason ? alloc_printf("MPI time unknown: %s", reason) : NULL;
    return line ? draw_note(region, 'i', line) : 0;
}

void chrome_notes(const struct ui *ui, struct region region)
{
    const struct findings *findings = &ui->analysis->engine.findings;
    const size_t position = finding_to_note(ui);
    const struct finding *finding = position < findings->count ? findings->items[position] : NULL;
    /* On one node, how it differs from others matters less than how its job is placed. */
    const bool comes_first =
        finding &&
        (finding->severity == SEVERITY_WARNING
             ? finding->check->topic == ABOUT_RANKS || ui->view != VIEW_NODE
             : finding->check->scope == SCOPE_JOB && finding->check->trigger == ON_SAMPLE);
    int row = 0;
    if (comes_first)
        row += note_finding(ui, region_rows(region, 0, int_max(region.rows - 1, 1)), position);
    if (ui->view == VIEW_RANKS)
        row += chrome_note_sampling(ui, region_below(region, row));
    row += note_jobs(ui, region_below(region, row));
    const char *advice = no_ranks_text(ui);
    if (advice)
        row += draw_note(region_below(region, row), 'i', advice);
    if (finding && !comes_first)
        note_finding(ui, region_rows(region, row, 2), position);
}

void chrome_open_finding(const struct ui *ui, struct region region)
{
    const struct findings *findings = &ui->analysis->engine.findings;
    const struct finding *finding = findings->items[ui->finding];
    const struct region measure = region_to_measure(region.cols, region.ascii);
    const int rows =
        1 + draw_note(measure, ' ', finding->message) + draw_note(measure, ' ', finding->fix);
    const struct region box = region_below(region, int_max(region.rows - rows, 0));
    region_fill(box, ROLE_TEXT, ' ');
    chrome_rule(box, text_label(" %s ", finding->id).text,
                text_label(" n Next (%d/%zu) ", ui->finding + 1, findings->count).text);
    const int used =
        1 + draw_note(region_below(box, 1), severity_signs[finding->severity], finding->message);
    draw_note(region_below(box, used), '>', finding->fix);
}

int chrome_note_rows(const struct ui *ui)
{
    return int_clamp(ui->size.rows / 12, 1, 4);
}

void chrome_sparkline(const struct ui *ui, struct region line, int after, struct load_series series)
{
    static const char title[] = "CPU history ";
    const int room = int_min(line.cols - after - 3 - text_cols(title), MAX_SPARKLINE_COLS);
    if (room < 5 || !ui->cluster->intervals)
        return;
    const int cols = (uint64_t)room < ui->cluster->intervals ? room : (int)ui->cluster->intervals;
    region_right(line, 0, line.cols - 1 - cols, ROLE_MUTED, title);
    draw_graph(region_line(line, 0, line.cols - 1 - cols, cols), ROLE_ACCENT, series,
               ui->cluster->intervals);
}
