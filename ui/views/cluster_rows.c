/* Which rows the cluster view has. */
#include "ui/views/cluster_rows.h"

#include <stdlib.h>
#include <string.h>

#include "ui/views/strip.h"
#include "ui/widgets.h"
#include "util/alloc.h"

enum { FOLD_FROM_NODES = 17, MIN_RUN = 3, QUIET_CORE = 20 };

const char *const cluster_order_names[CLUSTER_ORDERS] = { "list", "name", "busy", "ranks",
                                                          "trouble" };

/* Higher comes first. */
static double weight_of(const struct ui *ui, size_t index)
{
    const struct node *node = &ui->cluster->nodes[index];
    switch (ui->cluster_view.order.column) {
    case BY_BUSY:
        return node_has_data(node) && !isnan(node->busy) ? roundf(node->busy) : -1;
    case BY_RANKS:
        return (double)node->rank_count;
    case BY_TROUBLE:
        return (node->state > NODE_UP ? 1000 * node->state : 0) +
               (double)ui->analysis->nodes[index].warnings;
    default:
        return 0;
    }
}

static int compare(const void *left, const void *right, void *context)
{
    const struct ui *ui = context;
    const size_t a = *(const size_t *)left, b = *(const size_t *)right;
    const double difference = weight_of(ui, b) - weight_of(ui, a);
    int order = (difference > 0) - (difference < 0);
    if (ui->cluster_view.order.column == BY_NAME)
        order = strverscmp(ui->cluster->nodes[a].name, ui->cluster->nodes[b].name);
    order = order ? order : (a > b) - (a < b);
    return ui->cluster_view.order.inverted ? -order : order;
}

static bool passes(const struct ui *ui, const struct node *node)
{
    bool passed = state_passes(ui, node, NULL);
    for (size_t i = 0; !passed && i < node->rank_count; i++)
        passed = state_passes(ui, node, &node->ranks[i]);
    return passed;
}

static bool may_fold(const struct ui *ui, size_t index)
{
    const struct node *node = &ui->cluster->nodes[index];
    const struct node_analysis *state = &ui->analysis->nodes[index];
    bool idle = node->state == NODE_UP && !node->rank_count && node->busy < IDLE_BELOW &&
                !state->warnings && !state->odd;
    for (int core = 0; idle && core < node->topo->core_count; core++)
        idle = node_core_busy(node, core) < QUIET_CORE;
    return idle;
}

static size_t choose_nodes(struct ui *ui)
{
    struct cluster_view *view = &ui->cluster_view;
    size_t count = 0;
    view->nodes = alloc_resize(view->nodes, ui->cluster->count, sizeof *view->nodes);
    view->name_cols = 4;
    view->job_cols = 4;
    view->ranks_cols = 5;
    view->sockets = 0;
    for (size_t i = 0; i < ui->cluster->count; i++) {
        const struct node *node = &ui->cluster->nodes[i];
        if (!passes(ui, node))
            continue;
        view->nodes[count++] = i;
        view->name_cols = int_max(view->name_cols, (int)strlen(node->name));
        const int parts = node->topo ? strip_parts(node->topo) : view->sockets;
        view->sockets = !view->sockets || view->sockets == parts ? parts : -1;
    }
    for (size_t j = 0; j < ui->analysis->job_count; j++) {
        const struct placement *placement = &ui->analysis->placements[j];
        const long last = placement->ranks[placement->rank_count - 1].number;
        view->ranks_cols =
            int_max(view->ranks_cols, 2 * canvas_width(text_label("%ld", last).text) + 1);
        view->job_cols =
            int_max(view->job_cols,
                    canvas_width(placement->batch_job ? placement->batch_job : placement->job->id));
    }
    if (view->order.column != BY_LIST || view->order.inverted)
        qsort_r(view->nodes, count, sizeof *view->nodes, compare, ui);
    return count;
}

void cluster_rows_refresh(struct ui *ui)
{
    struct cluster_view *view = &ui->cluster_view;
    const size_t count = choose_nodes(ui), offset = view->list.cursor - view->list.top;
    const bool folds = !view->unfolded && !*ui->search && count >= FOLD_FROM_NODES;
    for (size_t i = 0; i < view->list.count; i++)
        free(view->rows[i].names);
    view->list.count = 0;
    for (size_t first = 0, run; first < count; first += run) {
        for (run = 0; folds && first + run < count && may_fold(ui, view->nodes[first + run]);)
            run++;
        run = run < MIN_RUN ? 1 : run;
        for (size_t i = first; i < first + run; i++)
            view->list.cursor = view->nodes[i] == ui->node ? view->list.count : view->list.cursor;
        *ARRAY_PUSH(view->rows, view->list.count) = (struct cluster_row){ first, run, NULL };
    }
    /* The cursor keeps its node, and its place on the screen. */
    view->list.top = view->list.cursor > offset ? view->list.cursor - offset : 0;
    if (view->list.cursor >= view->list.count)
        view->list.cursor = view->list.top = 0;
    if (count && !passes(ui, &ui->cluster->nodes[ui->node]))
        state_go_to(ui, view->nodes[view->rows[view->list.cursor].first], NULL);
}
