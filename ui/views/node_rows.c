/* Which rows the overview has. */
#include "ui/views/node_rows.h"

#include <stdlib.h>
#include <string.h>

#include "ui/views/strip.h"
#include "util/alloc.h"

enum { MOST_NAMED = 64, GROUP_NAME_COLS = 16 };

const char *const node_order_names[NODE_ORDERS] = { "trouble", "list", "name", "busy", "ranks" };

struct node_sorting {
    const struct ui *ui;
    struct sort_order order;
    const size_t *trouble;
};

/* Higher comes first. */
static double weight_of(const struct node_sorting *sorting, size_t index)
{
    const struct node *node = &sorting->ui->cluster->nodes[index];
    switch (sorting->order.column) {
    case BY_BUSY:
        return node_has_data(node) && !isnan(node->sample.busy) ? roundf(node_work(node)) : -1;
    case BY_RANKS:
        return (double)node->ranks.count;
    case BY_TROUBLE:
        return -(double)sorting->trouble[index];
    default:
        return 0;
    }
}

static int compare(const void *left, const void *right, void *context)
{
    const struct node_sorting *sorting = context;
    const struct ui *ui = sorting->ui;
    const size_t a = *(const size_t *)left, b = *(const size_t *)right;
    const double weight_a = weight_of(sorting, a), weight_b = weight_of(sorting, b);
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

static size_t choose_nodes(struct node_rows *rows, const struct ui *ui, size_t *nodes)
{
    const struct account *whole = &ui->analysis->accounts.whole;
    size_t count = 0;
    rows->name_cols = 4;
    rows->job_cols = ui->analysis->placements.job_count > 1 ? 4 : 0;
    rows->ranks_cols = 5;
    rows->sockets = 0;
    rows->tells_work = whole->parts[ACCOUNT_WORK] + whole->parts[ACCOUNT_MPI] > 0 &&
                       !whole->parts[ACCOUNT_RUNNING];
    rows->gpus = (int)cluster_most_gpus(ui->cluster);
    for (size_t i = 0; i < ui->cluster->count; i++) {
        const struct node *node = &ui->cluster->nodes[i];
        if (!matches_filter(ui, node))
            continue;
        nodes[count++] = i;
        rows->name_cols = int_max(rows->name_cols, (int)strlen(node->name));
        const int parts = node->machine.topo ? strip_parts(node->machine.topo) : rows->sockets;
        rows->sockets = !rows->sockets || rows->sockets == parts ? parts : -1;
    }
    EACH_PLACEMENT (placement, &ui->analysis->placements) {
        const long last = placement->ranks[placement->rank_count - 1].number;
        rows->ranks_cols =
            int_max(rows->ranks_cols, 2 * text_cols(text_label("%ld", last).text) + 1);
        if (rows->job_cols)
            rows->job_cols =
                int_max(rows->job_cols, text_cols(placement->batch_job ? placement->batch_job
                                                                       : placement->job->name));
    }
    return count;
}

void node_rows_clear(struct node_rows *rows)
{
    node_groups_clear(&rows->groups);
}

struct label node_rows_name(const struct node_rows *rows, const struct ui *ui, size_t position,
                            int cols)
{
    const struct node_group *group = &rows->groups.items[position];
    const size_t *nodes = &rows->groups.nodes[group->first];
    if (group->count == 1)
        return text_label("%s", ui->cluster->nodes[*nodes].name);
    AUTO_FREE char *names =
        group->count <= MOST_NAMED ? cluster_fold(ui->cluster, nodes, group->count) : NULL;
    return names && text_cols(names) <= cols ? text_label("%s", names)
                                             : text_label("%zu nodes", group->count);
}

static void follow_worst(struct ui *ui, size_t first)
{
    ui->node = first;
    state_go_to_trouble(ui, first);
    ui->has_chosen = false;
}

void node_rows_refresh(struct node_rows *rows, struct ui *ui)
{
    AUTO_FREE size_t *nodes = alloc_zeroed(ui->cluster->count, sizeof *nodes),
                     *trouble = node_groups_trouble(ui->analysis);
    const size_t count = choose_nodes(rows, ui, nodes), offset = rows->list.cursor - rows->list.top;
    qsort_r(nodes, count, sizeof *nodes, compare,
            &(struct node_sorting){ ui, rows->order, trouble });
    node_groups_clear(&rows->groups);
    rows->groups =
        node_groups_of(ui->analysis, nodes, count, rows->unfolded || *ui->search ? NULL : trouble);
    if (count && (!ui->has_chosen || !matches_filter(ui, &ui->cluster->nodes[ui->node])))
        follow_worst(ui, *nodes);
    rows->list = (struct list){ .count = rows->groups.count };
    for (size_t position = 0; position < rows->groups.count; position++) {
        const struct node_group *group = &rows->groups.items[position];
        for (size_t i = group->first; i < group->first + group->count; i++)
            if (rows->groups.nodes[i] == ui->node)
                rows->list.cursor = position;
        if (group->count > 1 && position < MOST_NAMED) {
            rows->name_cols =
                int_max(rows->name_cols,
                        text_cols(node_rows_name(rows, ui, position, GROUP_NAME_COLS).text));
            rows->ranks_cols =
                int_max(rows->ranks_cols, text_cols(text_label("%zu alike", group->count).text));
        }
    }
    /* The cursor keeps its node, and its place on the screen. */
    rows->list.top = rows->list.cursor > offset ? rows->list.cursor - offset : 0;
}
