/* Sentences that several views say. */
#include "ui/messages.h"

#include "util/alloc.h"

char *job_verdict_text(const struct placement *placement)
{
    const char *whose = !placement->is_other       ? job_title(placement->job)
                        : placement->is_by_command ? "Not the command's"
                                                   : "Another batch job";
    return alloc_printf("%s: %s; job %s%s", whose, placement->verdict, placement->job->name,
                        placement->may_be_other ? placement_owner_text(placement).text : "");
}

const char *no_ranks_text(const struct ui *ui)
{
    const size_t *states = ui->node_counts;
    static const char ended[] = "The job has ended. View 5 keeps the history of its nodes.";
    if (ui->cluster->batch_job_ended)
        return ended;
    if (states[NODE_DOWN] == ui->cluster->count)
        return "No node can be read. See that 'ssh NODE true' works; -v tells more.";
    if (ui->analysis->placements.rank_count || !states[NODE_UP] || states[NODE_CONNECTING])
        return NULL;
    return ui->had_ranks ? ended : no_ranks_reason_text(ui->cluster);
}

char *rank_binding_text(const struct node *node, const struct rank *rank)
{
    hwloc_const_bitmap_t held = rank_cpuset(rank),
                         all = node->machine.topo ? node->machine.topo->pus : NULL;
    const bool is_free = all && hwloc_bitmap_isequal(rank->cpus, all);
    const bool has_part = held && !(all && hwloc_bitmap_isincluded(all, held));
    return alloc_printf("%s %s. The job has %s.", is_free ? "Not pinned: it may use" : "Pinned to",
                        cpus_named(rank->cpus).text,
                        has_part ? cpus_named(held).text : "the whole node");
}

static void add_trail(const struct process *process, hwloc_bitmap_t seen)
{
    const struct process_details *details = process_details(process);
    if (process->last_cpu >= 0)
        hwloc_bitmap_set(seen, (unsigned)process->last_cpu);
    for (size_t i = 0; details->has_trail && i < TRAIL_LENGTH; i++)
        if (details->trail[i] >= 0)
            hwloc_bitmap_set(seen, (unsigned)details->trail[i]);
}

struct label rank_trail_text(const struct rank *rank)
{
    const struct process *process = rank->process;
    if (hwloc_bitmap_weight(rank->cpus) < 2 || process->samples < 2)
        return text_label("%s", "");
    LOCAL_BITMAP(seen);
    add_trail(process, seen);
    return text_label("seen on %s, %s in %u samples", cpus_named(seen).text,
                      text_count(process->moves, "move").text, process->samples);
}

/* The narrowest thing that both masks touch. */
static struct label shared_thing(const struct topo *topo, const struct rank *a,
                                 const struct rank *b)
{
    if (hwloc_bitmap_intersects(a->cpus, b->cpus))
        return text_label("%s", hwloc_bitmap_weight(a->cpus) == 1 ? "a CPU" : "CPUs");
    struct label thing = { "only the node" };
    int narrowest = topo->pu_count + 1;
    for (enum level level = 0; level < LEVEL_COUNT; level++) {
        for (int d = 0; d < topo->levels[level].count; d++) {
            hwloc_const_bitmap_t cpus = topo->levels[level].objects[d]->cpuset;
            const int weight = hwloc_bitmap_weight(cpus);
            const bool is_narrower = level == LEVEL_NUMA
                                         ? weight < narrowest && topo->levels[level].count > 1
                                         : weight <= narrowest;
            if (is_narrower && hwloc_bitmap_intersects(cpus, a->cpus) &&
                hwloc_bitmap_intersects(cpus, b->cpus)) {
                narrowest = weight;
                thing = text_label("%s %s", level_names[level].article, level_names[level].noun);
            }
        }
    }
    EACH_BIT (pu, a->cpus)
        if (hwloc_bitmap_intersects(topo->cores[topo_core_of(topo, pu)]->cpuset, b->cpus))
            return text_label("a core");
    return thing;
}

char *rank_relations_text(const struct ui *ui, const struct node *node, const struct rank *rank)
{
    const struct node *home = &ui->cluster->nodes[ui->marked.node];
    const struct rank *marked = node_rank_of(home, ui->marked.pid);
    struct buffer words = { 0 };
    if (marked == rank)
        buffer_printf(&words, "marked");
    else if (marked)
        buffer_printf(&words, "shares %s with rank %ld",
                      home == node && node->machine.topo
                          ? shared_thing(node->machine.topo, rank, marked).text
                          : "only the network",
                      marked->number);
    for (size_t i = 0; i < process_details(rank->process)->memory_count && i < 8; i++) {
        const struct numa_bytes *numa = &process_details(rank->process)->memory[i];
        buffer_append(&words, i ? ", " : "   ", "%s on NUMA %u", text_bytes(numa->bytes).text,
                      numa->node);
    }
    return buffer_take(&words);
}

const char *no_rows_yet_text(const struct ui *ui)
{
    return ui->analysis->placements.rank_count ? "Going through the ranks." : "Connecting.";
}
