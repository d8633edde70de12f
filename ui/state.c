/* The table of views, and what several of them do to the state that they share. */
#include "ui/state.h"

#include <string.h>

#include "draw/tree/core_map.h"
#include "findings/node_groups.h"

const struct view *const views[VIEW_COUNT] = { &overview_view, &node_view,    &ranks_view,
                                               &code_view,     &history_view, &hardware_view };

const struct rank *state_find_rank(const struct ui *ui, struct rank_ref ref)
{
    return node_rank_of(&ui->cluster->nodes[ref.node], ref.pid);
}

void state_show(struct ui *ui, enum view_id view)
{
    ui->back = view == VIEW_NODE && ui->view != VIEW_NODE ? ui->view : VIEW_OVERVIEW;
    ui->view = view;
    ui->is_view_new = true;
    ui->outdated = true;
}

void state_go_to(struct ui *ui, size_t node, const struct rank *rank)
{
    const struct topo *topo = ui->cluster->nodes[node].machine.topo;
    ui->node = node;
    ui->has_chosen = true;
    ui->pid = rank ? rank->process->pid : 0;
    if (!rank || !topo)
        return;
    const int last = rank->process->last_cpu;
    const bool ran_there = last >= 0 && hwloc_bitmap_isset(rank->cpus, (unsigned)last);
    ui->core = int_max(topo_core_of(topo, ran_there ? last : hwloc_bitmap_first(rank->cpus)), 0);
}

void state_go_to_finding(struct ui *ui, const struct finding *finding)
{
    ui->outdated = true;
    if (!finding->nodes.count)
        return;
    const struct rank_ref *suspect = NULL;
    node_groups_culprit(ui->analysis, finding, &suspect);
    if (suspect) {
        state_go_to(ui, suspect->node, state_find_rank(ui, *suspect));
        return;
    }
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

void state_go_to_trouble(struct ui *ui, size_t node)
{
    if (!node_has_data(&ui->cluster->nodes[node]))
        return;
    AUTO_CLEAR(core_map_clear) struct core_map map = core_map_of(ui->analysis, node, ui->colouring);
    int best = 0, most = 0;
    for (int core = 0; core < map.node->machine.topo->core_count; core++) {
        const struct core_entry *entry = &map.cores[core];
        const int weight = 4 * entry->marked + 2 * entry->noted + (entry->rank != NULL);
        best = weight > most ? core : best;
        most = int_max(weight, most);
    }
    state_go_to(ui, node, map.cores[best].rank);
    ui->core = best;
}

void state_step_node(struct ui *ui, int step)
{
    state_go_to(ui, (ui->node + ui->cluster->count + (size_t)step) % ui->cluster->count, NULL);
    ui->outdated = true;
}

bool state_matches_filter(const struct ui *ui, const struct node *node, const struct rank *rank)
{
    return !*ui->filter || strcasestr(node->name, ui->filter) ||
           (rank &&
            (strcasestr(rank->job->id, ui->filter) || strcasestr(rank->job->name, ui->filter) ||
             strcasestr(rank->process->program->command, ui->filter)));
}

bool state_job_matches(const struct ui *ui, const struct placement *placement)
{
    EACH_PART (part, placement) {
        const struct node *node = &ui->cluster->nodes[part->node];
        const struct rank *rank = part->placement.first < node->ranks.count
                                      ? &node->ranks.items[part->placement.first]
                                      : NULL;
        if (state_matches_filter(ui, node, rank))
            return true;
    }
    return false;
}

bool state_finding_matches(const struct ui *ui, const struct finding *finding)
{
    const struct placement *placement =
        *ui->filter && finding->job ? placements_find(&ui->analysis->placements, finding->job)
                                    : NULL;
    bool matches = !*ui->filter || (placement && state_job_matches(ui, placement));
    for (size_t i = 0; !matches && i < finding->nodes.count; i++)
        matches = state_matches_filter(ui, &ui->cluster->nodes[finding->nodes.items[i]], NULL);
    return matches;
}

void state_reorder(struct ui *ui, struct sort_order *order, enum action action, int columns)
{
    if (action == ACT_SORT)
        *order = (struct sort_order){ (order->column + 1) % columns, false };
    else
        order->inverted = !order->inverted;
    ui->outdated = true;
}
