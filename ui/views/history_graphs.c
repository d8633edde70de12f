/* The tall graphs of the history view. */
#include "ui/views/history_graphs.h"

#include "draw/widgets.h"
#include "figures/job_history.h"
#include "ui/chrome.h"
#include "ui/views/time_axis.h"

enum {
    SCALE_COLS = 6,
    MIN_PANEL_COLS = 38,
    MIN_PLOT_ROWS = 2,
    MAX_FINDING_ROWS = 4,
    MIN_RATE = 1 << 20
};

/* The graphs of one node, or of the job. */
struct panel {
    const struct ui *ui;
    const struct node *node; /* or NULL */
    struct time_axis axis;
    int age;
};

static float value_at(const struct panel *panel, const struct figure *figure, int age)
{
    const struct cluster *cluster = panel->ui->cluster;
    if (!figure)
        return NAN;
    return series_value(panel->node ? history_of_node(panel->node, figure)
                                    : job_history_series(cluster, figure),
                        cluster->intervals, age);
}

static const struct figure *hollow_of(const struct figure *figure)
{
    return figure->graph.hollow ? figure_named(OF_NODE, figure->graph.hollow) : NULL;
}

static float highest_of(const struct panel *panel, const struct figure *figure)
{
    float highest = NAN;
    for (int age = 0; age < panel->axis.ages; age++)
        highest = fmaxf(highest, value_at(panel, figure, age));
    return highest;
}

/* A rate's scale is a power of two, so that it stays put and has a short name. */
static float full_scale(const struct panel *panel, const struct figure *figure)
{
    if (figure->unit == UNIT_PERCENT)
        return 100;
    return exp2f(ceilf(log2f(fmaxf(highest_of(panel, figure), MIN_RATE))));
}

static struct label scale_text(const struct figure *figure, float full)
{
    if (figure->unit == UNIT_PERCENT)
        return percent_text(full);
    const int power = int_clamp(ilogbf(full) / 10, 2, 5);
    return text_label("%.0f%c", ldexpf(full, -10 * power), "MGTP"[power - 2]);
}

static void paint_title(const struct panel *panel, const struct figure *figure, struct region line)
{
    const float value = value_at(panel, figure, panel->age);
    const float waiting = value_at(panel, hollow_of(figure), panel->age);
    struct label text = figure_text(figure->unit, value);
    if (!isnan(waiting))
        text = text_label("%s work, %s %s waits", percent_text(fmaxf(value - waiting, 0)).text,
                          percent_text(waiting).text, line.ascii ? ":" : "░");
    const int end = region_right(line, 0, line.cols, ROLE_TEXT, text.text);
    const char *job_title = figure->graph.job_title;
    region_text(region_line(line, 0, 0, end - 1), ROLE_TEXT | STYLE_BOLD,
                job_title && !panel->node && text_cols(job_title) < end ? job_title
                                                                        : figure->title);
}

static void paint_graph(const struct panel *panel, const struct figure *figure,
                        struct region region)
{
    const struct figure *hollow = hollow_of(figure);
    const float full = full_scale(panel, figure);
    const struct region plot =
        region_part(region, (struct rect){ 1, SCALE_COLS, region.rows - 1, panel->axis.cols });
    paint_title(panel, figure, region_line(region, 0, 1, region.cols));
    draw_scale(region_part(region, (struct rect){ 1, 0, plot.rows, SCALE_COLS }),
               scale_text(figure, full).text);
    for (int col = 0; col < plot.cols; col++) {
        const int age = time_axis_age(&panel->axis, col);
        if (age < panel->axis.ages)
            draw_work_column(region_part(plot, (struct rect){ 0, col, plot.rows, 1 }),
                             ROLE_BAR + figure->graph.colour,
                             (struct core_load){ value_at(panel, figure, age) * 100 / full,
                                                 fmaxf(value_at(panel, hollow, age), 0) });
    }
}

static bool is_blank(struct region line, int first, int end)
{
    for (int col = int_max(first, 0); col < int_min(end, line.cols); col++)
        if (region_glyph(line, 0, col) != ' ')
            return false;
    return true;
}

/* From where it began to where it ended, in the first row with room. False if there is none. */
static bool paint_span(const struct panel *panel, struct region region,
                       const struct finding_span *span)
{
    const struct time_axis *axis = &panel->axis;
    const int newest = time_axis_age_at(axis, panel->ui->cluster, span->last),
              oldest = time_axis_age_at(axis, panel->ui->cluster, span->first);
    if (newest == axis->ages)
        return true;
    const struct label name = text_label(" %s ", span->check->id);
    const int last = time_axis_col(axis, newest), cols = text_cols(name.text),
              first = int_min(time_axis_col(axis, oldest) + 1, last),
              name_col = last - first >= cols || first < cols ? first + 1 : first - cols;
    const bool warns = span->severity == SEVERITY_WARNING;
    const int style = warns ? ROLE_WARNING : ROLE_ACCENT;
    for (int row = 0; row < region.rows; row++) {
        const struct region line = region_rows(region, row, 1);
        if (!is_blank(line, int_min(first, name_col), int_max(last + 1, name_col + cols)))
            continue;
        region_fill(region_line(line, 0, first, last + 1 - first), style, L'─');
        region_put(line, 0, first, style | STYLE_BOLD, severity_signs[span->severity]);
        region_print(line, 0, name_col, style, "%s", name.text);
        return true;
    }
    return false;
}

/* The findings about ranks: the worst first, and of each kind the newest. The rest are counted. */
static void paint_findings(const struct panel *panel, struct region region)
{
    const struct episodes *episodes = &panel->ui->analysis->episodes;
    const struct region marks =
        region_part(region, (struct rect){ 0, SCALE_COLS, region.rows, panel->axis.cols });
    int left_out = 0;
    for (int gravity = MOST_GRAVITY; gravity >= 0; gravity--) {
        for (size_t i = episodes->span_count; i-- > 0;) {
            const struct finding_span *span = episodes->spans[i];
            if (check_gravity(span->check, span->severity) == gravity &&
                span->check->topic == ABOUT_RANKS &&
                (!panel->node || index_list_has(&span->nodes, panel->ui->node)) &&
                !paint_span(panel, marks, span))
                left_out++;
        }
    }
    if (left_out)
        region_right(region, region.rows - 1, SCALE_COLS - 1, ROLE_MUTED,
                     text_label("+%d", left_out).text);
}

/* Set `shown`, by place from 0, to the graphs that have figures, as far as there is room. Returns
 * how many. */
static int choose_graphs(const struct panel *panel, const struct figure *chosen, int rows,
                         const struct figure *shown[MAX_FIGURES])
{
    const struct figure *by_place[MAX_FIGURES] = { NULL };
    int count = 0;
    EACH_FIGURE (figure, OF_NODE, IN_HISTORY)
        if (figure->graph.place)
            by_place[figure->graph.place - 1] = figure;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; by_place[i]; i++) {
            const bool is_wanted =
                pass ? !isnan(highest_of(panel, by_place[i])) : by_place[i] == chosen;
            if (!shown[i] && (!i || (is_wanted && (count + 2) * (1 + MIN_PLOT_ROWS) - 1 <= rows))) {
                shown[i] = by_place[i];
                count++;
            }
        }
    }
    return count;
}

static void paint_panel(const struct ui *ui, const struct node *node, struct region region,
                        const struct figure *chosen, int age)
{
    const struct panel panel = { ui, node, time_axis_fit(ui->cluster, region.cols - SCALE_COLS - 1),
                                 age };
    const struct placements *placements = &ui->analysis->placements;
    const int rows = region.rows - 2 - int_clamp(region.rows / 10, 1, MAX_FINDING_ROWS);
    region = region_part(region, (struct rect){ 0, 0, region.rows, region.cols - 1 });
    chrome_rule(region, "", "");
    region_print(region, 0, 1, ROLE_ACCENT | STYLE_BOLD, " %s ",
                 node                        ? node->name
                 : placements->job_count > 1 ? "All jobs"
                                             : "The job");
    const struct figure *shown[MAX_FIGURES] = { NULL };
    const int count = choose_graphs(&panel, chosen, rows, shown);
    const int each = int_max(rows / (count + 1), 1 + MIN_PLOT_ROWS);
    int row = 1;
    for (size_t i = 0; i < MAX_FIGURES; i++) {
        const int height = i ? each : rows - each * (count - 1);
        if (!shown[i])
            continue;
        paint_graph(&panel, shown[i], region_rows(region, row, height));
        row += height;
    }
    time_axis_paint(&panel.axis, ui->cluster, region_line(region, row, SCALE_COLS, region.cols),
                    age, '^');
    paint_findings(&panel, region_below(region, row + 1));
}

void history_graphs_paint(const struct ui *ui, struct region region, const struct figure *chosen,
                          int age)
{
    const int half = ui->had_ranks && region.cols >= 2 * MIN_PANEL_COLS ? region.cols / 2 : 0;
    if (half)
        paint_panel(ui, NULL, region_part(region, (struct rect){ 0, 0, region.rows, half }), chosen,
                    age);
    paint_panel(ui, &ui->cluster->nodes[ui->node],
                region_part(region, (struct rect){ 0, half, region.rows, region.cols - half }),
                chosen, age);
}
