/* The table of views, and what several of them do to the state that they share. */
#include "ui/state.h"

#include <string.h>

const struct view *const views[VIEW_COUNT] = { &cluster_view, &node_view,    &ranks_view,
                                               &compare_view, &history_view, &where_view,
                                               &findings_view };

const struct rank *state_find_rank(const struct ui *ui, struct rank_ref ref)
{
    return node_rank_of(&ui->cluster->nodes[ref.node], ref.pid);
}

void state_show(struct ui *ui, enum view_id view)
{
    ui->back = view == VIEW_NODE && ui->view != VIEW_NODE ? ui->view : VIEW_CLUSTER;
    ui->view = view;
    ui->outdated = true;
}

void state_go_to(struct ui *ui, size_t node, const struct rank *rank)
{
    const struct topo *topo = ui->cluster->nodes[node].machine.topo;
    ui->node = node;
    ui->pid = rank ? rank->process->pid : 0;
    if (!rank || !topo)
        return;
    const int last = rank->process->last_cpu;
    const bool ran_there = last >= 0 && hwloc_bitmap_isset(rank->cpus, (unsigned)last);
    ui->core = int_max(topo_core_of(topo, ran_there ? last : hwloc_bitmap_first(rank->cpus)), 0);
}

static bool go_to_suspect(struct ui *ui, const struct finding *finding)
{
    const struct placement *placement = placements_find(&ui->analysis->placements, finding->job);
    for (size_t i = 0; placement && i < placement->rank_count; i++) {
        const struct rank_ref ref = placement->ranks[i];
        if (number_list_has(finding_suspects(finding), ref.number)) {
            state_go_to(ui, ref.node, state_find_rank(ui, ref));
            return true;
        }
    }
    return false;
}

void state_go_to_finding(struct ui *ui, const struct finding *finding)
{
    ui->outdated = true;
    if (!finding->nodes.count || (finding->check->scope == SCOPE_JOB && go_to_suspect(ui, finding)))
        return;
    const struct node *node = &ui->cluster->nodes[finding->nodes.items[0]];
    const int pu = hwloc_bitmap_first(finding->cpus);
    const struct rank *rank = NULL;
    for (size_t i = 0; pu >= 0 && !rank && i < node->ranks.count; i++)
        if (hwloc_bitmap_isset(node->ranks.items[i].cpus, (unsigned)pu))
            rank = &node->ranks.items[i];
    state_go_to(ui, finding->nodes.items[0], rank);
    if (node->machine.topo && topo_core_of(node->machine.topo, pu) >= 0)
        ui->core = topo_core_of(node->machine.topo, pu);
}

void state_step_node(struct ui *ui, int step)
{
    state_go_to(ui, (ui->node + ui->cluster->count + (size_t)step) % ui->cluster->count, NULL);
    ui->outdated = true;
}

bool state_matches_filter(const struct ui *ui, const struct node *node, const struct rank *rank)
{
    return !*ui->filter || strcasestr(node->name, ui->filter) ||
           (rank && (strcasestr(rank->job->id, ui->filter) ||
                     strcasestr(rank->process->program->command, ui->filter)));
}

void state_reorder(struct ui *ui, struct sort_order *order, enum action action, int columns)
{
    if (action == ACT_SORT)
        *order = (struct sort_order){ (order->column + 1) % columns, false };
    else
        order->inverted = !order->inverted;
    ui->outdated = true;
}
