/* A node's line in the cluster view. */
#include "ui/views/cluster_line.h"

#include <stdlib.h>
#include <string.h>

#include "ui/messages.h"
#include "ui/views/strip.h"
#include "ui/widgets.h"
#include "util/numbers.h"

enum { FLAG_COLS = 7 };

/* Where each column ends, but the strip, which has a start too. */
struct columns {
    int name, strip, strip_end, each, busy, job, job_cols, ranks, ranks_cols;
};

static struct columns columns_of(const struct ui *ui)
{
    const struct cluster_view *view = &ui->cluster_view;
    const int cols = ui->size.cols;
    struct columns at = { .name = 1 + int_min(view->name_cols, cols / 4) };
    at.strip = at.name + 1;
    at.job_cols = cols < 70 ? 0 : int_min(view->job_cols, cols / 9);
    at.ranks_cols = cols < 50 ? 0 : cols < 120 ? view->ranks_cols : 15;
    at.ranks = cols - FLAG_COLS;
    at.job = at.ranks - at.ranks_cols - (at.ranks_cols > 0);
    at.busy = at.job - at.job_cols - (at.job_cols > 0) * (cols < 100 ? 1 : 2);
    at.each = at.busy - 5;
    at.strip_end = at.each - 3;
    return at;
}

void cluster_line_headings(const struct ui *ui, struct canvas *canvas, int row)
{
    const struct cluster_view *view = &ui->cluster_view;
    const struct columns at = columns_of(ui);
    const int style = ROLE_MUTED | STYLE_BOLD, room = at.strip_end - at.strip - 1;
    const bool named =
        view->sockets > 1 && view->shown_zoom != SHOW_SOCKETS && room / view->sockets > 10;
    canvas_print(canvas, row, 1, style, "NODE");
    for (int part = 0; named && part < view->sockets; part++)
        canvas_print(canvas, row, at.strip + 1 + room * part / view->sockets, style, "SOCKET %d",
                     part);
    if (!named)
        canvas_fit(canvas, row, at.strip + 1, room, style,
                   room > 20 ? "CORES, BY SOCKET" : "CORES");
    canvas_right(canvas, row, at.each, style, "C/ch");
    canvas_right(canvas, row, at.busy, style, "BUSY");
    canvas_fit(canvas, row, at.job - at.job_cols, at.job_cols, style, "JOB");
    if (at.ranks_cols)
        canvas_right(canvas, row, at.ranks, style, "RANKS");
}

static void paint_jobs(const struct ui *ui, struct canvas *canvas, int row,
                       const struct columns *at, const struct core_map *map)
{
    const struct node *node = map->node;
    const struct rank *shown = NULL;
    struct number_list numbers = { 0 };
    for (size_t i = 0; i < node->rank_count; i++)
        if (!shown || (map->ranks[shown - node->ranks].dimmed && !map->ranks[i].dimmed))
            shown = &node->ranks[i];
    for (size_t i = 0; shown && i < node->rank_count; i++)
        if (node->ranks[i].job == shown->job)
            number_list_add(&numbers, node->ranks[i].number);
    const struct placement *placement =
        shown ? analysis_placement_of(ui->analysis, shown->job) : NULL;
    const int style = shown && !map->ranks[shown - node->ranks].dimmed ? ROLE_TEXT : ROLE_MUTED;
    const char *job = !shown                              ? "-"
                      : placement && placement->batch_job ? placement->batch_job
                                                          : shown->job->id;
    struct label ranks =
        shown ? number_list_finish(&numbers, (size_t)at->ranks_cols) : text_label("-");
    if (numbers.count < node->rank_count)
        job = at->job_cols < 7 ? "many" : "several";
    if (numbers.count < node->rank_count || canvas_width(ranks.text) > at->ranks_cols)
        ranks = text_label(at->ranks_cols < 9 ? "(%zu)" : "%zu ranks", node->rank_count);
    /* Launchers end their ids in what tells them apart; schedulers start with it. */
    const int col = at->job - at->job_cols, excess = canvas_width(job) - at->job_cols;
    const bool cuts_start = excess > 0 && shown && job == shown->job->id && at->job_cols;
    canvas_fit(canvas, row, col, at->job_cols, style,
               job + (cuts_start ? strlen(job) - (size_t)at->job_cols : 0));
    if (cuts_start)
        canvas_put(canvas, row, col, style, L'…');
    if (at->ranks_cols)
        canvas_right(canvas, row, at->ranks, style, ranks.text);
}

static void paint_flags(const struct ui *ui, struct canvas *canvas, int row, int col, size_t index)
{
    const struct node *node = &ui->cluster->nodes[index];
    const struct node_analysis *state = &ui->analysis->nodes[index];
    if (node->state == NODE_DOWN) {
        canvas_print(canvas, row, col, ROLE_ALERT, "DOWN");
    } else if (node->state == NODE_STALE) {
        canvas_print(canvas, row, col, ROLE_ALERT, "%s",
                     text_duration((double)(ui->cluster->now - node->sampled) / 1000).text);
    } else if (node->same_as) {
        canvas_print(canvas, row, col, ROLE_MUTED, "alias");
    } else {
        if (state->warnings > state->odd)
            col = canvas_print(canvas, row, col, ROLE_ALERT, "!%zu", state->warnings - state->odd) +
                  1;
        if (state->odd)
            canvas_print(canvas, row, col, ROLE_WARNING | STYLE_BOLD, "ISA");
    }
}

static void paint_strips(struct canvas *canvas, int row, const struct columns *at,
                         const struct core_map *map, bool stacked)
{
    const int parts = strip_parts(map->node->topo), room = at->strip_end - at->strip - 1;
    int each = 1;
    for (int part = 0; part < parts; part++) {
        const int line = row + (stacked ? part : 0);
        const int left = at->strip + (stacked ? 0 : room * part / parts);
        const int cols = (stacked ? room : room / parts) - 1;
        canvas_put(canvas, line, left, ROLE_FRAME, L'│');
        canvas_put(canvas, line, at->strip + room, ROLE_FRAME, L'│');
        each = strip_paint(canvas, (struct rect){ line, left + 1, 1, cols }, map, part);
    }
    canvas_right(canvas, row, at->each, each > 1 ? ROLE_TEXT : ROLE_MUTED,
                 text_label("%d", each).text);
}

void cluster_line_paint(const struct ui *ui, struct canvas *canvas, int row, size_t index,
                        const struct core_map *map, int name_style)
{
    const struct node *node = &ui->cluster->nodes[index];
    const struct columns at = columns_of(ui);
    canvas_fit(canvas, row, 1, at.name - 1, name_style, node->name);
    paint_flags(ui, canvas, row, at.ranks + 1, index);
    if (map) {
        paint_strips(canvas, row, &at, map, ui->cluster_view.shown_zoom == SHOW_SOCKETS);
        canvas_right(canvas, row, at.busy, node->state == NODE_UP ? ROLE_TEXT : ROLE_MUTED,
                     percent_text(node->busy).text);
        paint_jobs(ui, canvas, row, &at, map);
        return;
    }
    char *status_text = node_status_text(ui->cluster, node);
    canvas_put(canvas, row, at.strip, ROLE_FRAME, L'│');
    canvas_fit(canvas, row, at.strip + 2, at.ranks - at.strip - 2,
               node->state == NODE_DOWN ? ROLE_WARNING : ROLE_MUTED, status_text);
    free(status_text);
}
