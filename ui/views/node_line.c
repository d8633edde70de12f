/* A node's line in the overview. */
#include "ui/views/node_line.h"

#include "draw/widgets.h"
#include "sections/sentences.h"
#include "ui/views/strip.h"
#include "util/alloc.h"

struct node_line node_line_fit(const struct node_rows *rows, int cols, bool stacked)
{
    struct node_line line = {
        .columns = {
            [LINE_NAME] = { "NODE", .cols = int_min(rows->name_cols, cols / 4), .gap = 1, .left = true },
            /* A bar stands in its first cell, and another just behind its last. */
            [LINE_STRIP] = { "", .cols = 1, .gap = 1, .stretch = 1 },
            [LINE_CORES_EACH] = { "", .cols = 4 },
            [LINE_BUSY] = { rows->tells_work ? "WORK" : "BUSY", .cols = 5 },
            [LINE_WAITS] = { "SPIN", .cols = rows->tells_work ? 5 : 0, .terminal_cols = 90 },
            [LINE_GPUS] = { "GPU", .cols = rows->gpus ? int_clamp(rows->gpus, 3, 16) : 0, .gap = 1, .terminal_cols = 60, .left = true },
            [LINE_JOB] = { "JOB", .cols = int_min(rows->job_cols, cols / 9), .gap = cols < 100 ? 1 : 2, .terminal_cols = 70, .left = true },
            [LINE_RANKS] = { "RANKS", .cols = cols < 120 ? rows->ranks_cols : 15, .gap = 1, .terminal_cols = 50 },
            [LINE_FLAGS] = { "", .cols = 7, .gap = 1, .left = true },
        },
        .stacked = stacked,
        .sockets = rows->sockets,
    };
    columns_fit(line.columns, LINE_COLUMNS, cols, 0);
    return line;
}

void node_line_headings(const struct node_line *line, struct region region)
{
    const struct region strip = column_cell(region, &line->columns[LINE_STRIP]);
    const int style = ROLE_MUTED | STYLE_BOLD;
    if (line->sockets > 1 && !line->stacked && strip.cols / line->sockets > 10)
        for (int part = 0; part < line->sockets; part++)
            region_print(strip, 0, 1 + strip.cols * part / line->sockets, style, "SOCKET %d", part);
    else
        region_print(strip, 0, 1, style, "%s", strip.cols > 20 ? "CORES, BY SOCKET" : "CORES");
    columns_print_titles(region, line->columns, LINE_COLUMNS);
}

/* The first rank of the watched batch job, or else the first. The node must have one. */
static size_t leading_rank(const struct core_map *map)
{
    for (size_t i = 0; i < map->node->ranks.count; i++)
        if (!map->ranks[i].dimmed)
            return i;
    return 0;
}

static const char *short_name(const struct ui *ui, const struct job *job)
{
    const struct placement *placement = placements_find(&ui->analysis->placements, job);
    return placement && placement->batch_job ? placement->batch_job : job->name;
}

static void paint_jobs(const struct node_line *line, const struct ui *ui, struct region region,
                       const struct core_map *map)
{
    const struct column *jobs = &line->columns[LINE_JOB], *ranks = &line->columns[LINE_RANKS];
    const struct node *node = map->node;
    if (!node->ranks.count) {
        column_print(region, jobs, ROLE_MUTED, "-");
        column_print(region, ranks, ROLE_MUTED, "-");
        return;
    }
    const size_t leading = leading_rank(map);
    const int style = map->ranks[leading].dimmed ? ROLE_MUTED : ROLE_TEXT;
    const bool one_job = node->ranks.items[0].job == node->ranks.items[node->ranks.count - 1].job;
    if (one_job)
        column_print(region, jobs, style, short_name(ui, node->ranks.items[leading].job));
    else
        column_print(region, jobs, style, jobs->cols < 7 ? "many" : "several");
    AUTO_CLEAR(number_list_clear) struct number_list numbers = { 0 };
    for (size_t i = 0; one_job && i < node->ranks.count; i++)
        number_list_add(&numbers, node->ranks.items[i].number);
    struct label text = number_list_label(&numbers, (size_t)ranks->cols);
    if (!one_job || text_cols(text.text) > ranks->cols)
        text = text_label(ranks->cols < 9 ? "(%zu)" : "%zu ranks", node->ranks.count);
    column_print(region, ranks, style, text.text);
}

size_t node_line_warnings(const struct ui *ui, size_t index)
{
    const size_t warnings = ui->analysis->engine.nodes[index].warnings;
    return warnings && ui->analysis->odd[index] ? warnings - 1 : warnings;
}

static void paint_flags(const struct ui *ui, struct region cell, size_t index)
{
    const struct node *node = &ui->cluster->nodes[index];
    const bool odd = ui->analysis->odd[index];
    const size_t warnings = node_line_warnings(ui, index);
    if (node->link.state == NODE_DOWN) {
        region_text(cell, ROLE_ALERT, "DOWN");
    } else if (node->link.state == NODE_STALE) {
        region_text(cell, ROLE_ALERT, node_age_text(ui->cluster, node).text);
    } else if (node->same_as) {
        region_text(cell, ROLE_MUTED, "alias");
    } else {
        const int col = warnings ? region_print(cell, 0, 0, ROLE_ALERT, "!%zu", warnings) + 1 : 0;
        if (odd)
            region_print(cell, 0, col, ROLE_WARNING, "arch");
    }
}

static void paint_strips(const struct node_line *line, struct region region,
                         const struct core_map *map)
{
    const struct column *strip = &line->columns[LINE_STRIP];
    const int parts = strip_parts(map->node->machine.topo);
    int each = 1;
    for (int part = 0; part < parts; part++) {
        const int row = line->stacked ? part : 0;
        const int left = strip->col + (line->stacked ? 0 : strip->cols * part / parts);
        const int cols = (line->stacked ? strip->cols : strip->cols / parts) - 1;
        region_put(region, row, left, ROLE_FRAME, L'│');
        region_put(region, row, strip->col + strip->cols, ROLE_FRAME, L'│');
        each = strip_paint(region_line(region, row, left + 1, cols), map, part);
    }
    if (each > 1)
        column_print(region, &line->columns[LINE_CORES_EACH], ROLE_MUTED,
                     text_label("x%d", each).text);
}

void node_line_paint(const struct node_line *line, const struct ui *ui, struct region region,
                     size_t index, size_t alike, const struct core_map *map)
{
    const struct column *columns = line->columns;
    const struct node *node = &ui->cluster->nodes[index];
    paint_flags(ui, column_cell(region, &columns[LINE_FLAGS]), index);
    if (map) {
        paint_strips(line, region, map);
        column_print(region, &columns[LINE_BUSY],
                     node->link.state == NODE_UP ? ROLE_TEXT : ROLE_MUTED,
                     percent_text(node_work(node)).text);
        for (size_t i = 0; i < node->machine.devices.gpu_count; i++)
            draw_load(region_line(column_cell(region, &columns[LINE_GPUS]), 0, (int)i, 1),
                      node->link.state == NODE_UP ? ROLE_ACCENT : ROLE_MUTED,
                      node->machine.devices.items[i].busy);
        paint_jobs(line, ui, region, map);
        if (!isnan(node_waiting(node)))
            column_print(region, &columns[LINE_WAITS], ROLE_MUTED,
                         percent_text(node_waiting(node)).text);
        if (alike > 1) {
            region_fill(column_cell(region, &columns[LINE_RANKS]), ROLE_TEXT, ' ');
            column_print(region, &columns[LINE_RANKS], ROLE_MUTED,
                         text_label("%zu alike", alike).text);
        }
        return;
    }
    AUTO_FREE char *status_text = node_status_text(ui->cluster, node);
    const int start = columns[LINE_STRIP].col + 2;
    region_put(region, 0, columns[LINE_STRIP].col, ROLE_FRAME, L'│');
    region_text(region_line(region, 0, start, columns[LINE_FLAGS].col - 1 - start),
                node->link.state == NODE_DOWN ? ROLE_WARNING : ROLE_MUTED, status_text);
}
