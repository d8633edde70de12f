/* Which rows the cluster view has. */
#include "ui/views/cluster_rows.h"

#include <stdlib.h>
#include <string.h>

#include "figures/figures.h"
#include "ui/views/strip.h"
#include "util/alloc.h"

enum { FOLD_FROM_NODES = 17, MIN_RUN = 3, QUIET_CORE = 20 };

const char *const cluster_order_names[CLUSTER_ORDERS] = { "list", "name", "busy", "ranks",
                                                          "trouble" };

float cluster_rows_work(const struct node *node)
{
    const double waiting =
        figure_value(figure_named(OF_NODE, "waiting"), (struct figure_target){ .node = node });
    return node->sample.busy - (isnan(waiting) ? 0 : (float)waiting);
}

/* Higher comes first. */
static double weight_of(const struct ui *ui, int column, size_t index)
{
    const struct node *node = &ui->cluster->nodes[index];
    switch (column) {
    case BY_BUSY:
        return node_has_data(node) && !isnan(node->sample.busy) ? roundf(cluster_rows_work(node))
                                                                : -1;
    case BY_RANKS:
        return (double)node->ranks.count;
    case BY_TROUBLE:
        return (node->link.state > NODE_UP ? 1000 * node->link.state : 0) +
               (double)ui->analysis->engine.nodes[index].warnings;
    default:
        return 0;
    }
}

struct node_sorting {
    const struct ui *ui;
    struct sort_order order;
};

static int compare(const void *left, const void *right, void *context)
{
    const struct node_sorting *sorting = context;
    const struct ui *ui = sorting->ui;
    const size_t a = *(const size_t *)left, b = *(const size_t *)right;
    const double weight_a = weight_of(ui, sorting->order.column, a),
                 weight_b = weight_of(ui, sorting->order.column, b);
    int order = COMPARE(weight_b, weight_a);
    if (sorting->order.column == BY_NAME)
        order = strverscmp(ui->cluster->nodes[a].name, ui->cluster->nodes[b].name);
    if (!order)
        order = COMPARE(a, b);
    return sorting->order.inverted ? -order : order;
}

static bool matches_filter(const struct ui *ui, const struct node *node)
{
    bool matches = state_matches_filter(ui, node, NULL);
    for (size_t i = 0; !matches && i < node->ranks.count; i++)
        matches = state_matches_filter(ui, node, &node->ranks.items[i]);
    return matches;
}

static bool may_fold(const struct ui *ui, size_t index)
{
    const struct node *node = &ui->cluster->nodes[index];
    bool idle = node->link.state == NODE_UP && !node->ranks.count &&
                node->sample.busy < IDLE_BELOW && !ui->analysis->engine.nodes[index].warnings &&
                !ui->analysis->odd[index];
    for (int core = 0; idle && core < node->machine.topo->core_count; core++)
        idle = node_core_busy(node, core) < QUIET_CORE;
    return idle;
}

static size_t choose_nodes(struct cluster_rows *rows, const struct ui *ui)
{
    const struct account *whole = &ui->analysis->accounts.whole;
    size_t count = 0;
    rows->nodes = alloc_resize(rows->nodes, ui->cluster->count, sizeof *rows->nodes);
    rows->name_cols = 4;
    rows->job_cols = 4;
    rows->ranks_cols = 5;
    rows->sockets = 0;
    rows->tells_work = whole->parts[ACCOUNT_WORK] + whole->parts[ACCOUNT_MPI] > 0 &&
                       !whole->parts[ACCOUNT_RUNNING];
    rows->gpus = (int)cluster_most_gpus(ui->cluster);
    for (size_t i = 0; i < ui->cluster->count; i++) {
        const struct node *node = &ui->cluster->nodes[i];
        if (!matches_filter(ui, node))
            continue;
        rows->nodes[count++] = i;
        rows->name_cols = int_max(rows->name_cols, (int)strlen(node->name));
        const int parts = node->machine.topo ? strip_parts(node->machine.topo) : rows->sockets;
        rows->sockets = !rows->sockets || rows->sockets == parts ? parts : -1;
    }
    EACH_PLACEMENT (placement, &ui->analysis->placements) {
        const long last = placement->ranks[placement->rank_count - 1].number;
        rows->ranks_cols =
            int_max(rows->ranks_cols, 2 * text_cols(text_label("%ld", last).text) + 1);
        rows->job_cols =
            int_max(rows->job_cols,
                    text_cols(placement->batch_job ? placement->batch_job : placement->job->id));
    }
    if (rows->order.column != BY_LIST || rows->order.inverted)
        qsort_r(rows->nodes, count, sizeof *rows->nodes, compare,
                &(struct node_sorting){ ui, rows->order });
    return count;
}

static void clear_names(struct cluster_rows *rows)
{
    for (size_t i = 0; i < rows->list.count; i++)
        free(rows->items[i].names);
}

void cluster_rows_clear(struct cluster_rows *rows)
{
    clear_names(rows);
    free(rows->items);
    free(rows->nodes);
}

void cluster_rows_refresh(struct cluster_rows *rows, struct ui *ui)
{
    const size_t count = choose_nodes(rows, ui), offset = rows->list.cursor - rows->list.top;
    const bool folds = !rows->unfolded && !*ui->search && count >= FOLD_FROM_NODES;
    clear_names(rows);
    rows->list.count = 0;
    for (size_t first = 0, run; first < count; first += run) {
        for (run = 0; folds && first + run < count && may_fold(ui, rows->nodes[first + run]);)
            run++;
        run = run < MIN_RUN ? 1 : run;
        for (size_t i = first; i < first + run; i++)
            if (rows->nodes[i] == ui->node)
                rows->list.cursor = rows->list.count;
        *ARRAY_PUSH(rows->items, rows->list.count) = (struct cluster_row){ first, run, NULL };
    }
    /* The cursor keeps its node, and its place on the screen. */
    rows->list.top = rows->list.cursor > offset ? rows->list.cursor - offset : 0;
    if (rows->list.cursor >= rows->list.count)
        rows->list.cursor = rows->list.top = 0;
    if (count && !matches_filter(ui, &ui->cluster->nodes[ui->node]))
        state_go_to(ui, rows->nodes[rows->items[rows->list.cursor].first], NULL);
}
