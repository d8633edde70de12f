/* unbound: every rank of a job may run on all its CPUs. */
#include "facts/check.h"
#include "facts/helpers.h"
#include "util/alloc.h"

/* A lone rank that fills its cores has nowhere to move to. Launches that share their cores must not
 * each be bound, since all would get the first ones. */
static bool gains_by_binding(const struct check_input *input, const struct node_part *part)
{
    const struct node_placements *on_node = &input->placements->nodes[part->node];
    const struct rank *rank = placement_ranks(input->cluster, part);
    EACH_ITEM (struct node_placement, other, on_node->jobs, on_node->count)
        if (other->job != rank->job && other->fills_open_cpus &&
            !placements_is_other(input->placements, other->job) &&
            hwloc_bitmap_intersects(
                node_placement_ranks(&input->cluster->nodes[part->node], other)->cpus, rank->cpus))
            return false;
    int threads = 0; /* one that often waits for the others is not always busy */
    EACH_ITEM (struct thread, thread, rank->process->threads, rank->process->thread_count)
        threads += thread->active >= IDLE_BELOW;
    return part->placement.count > 1 ||
           part->placement.width.cores > fmax(fmax(rank->busy_threads, threads), 1);
}

static void run(const struct check_input *input, struct facts *facts)
{
    const struct placement *placement = input->placement;
    if (placement->policies != 1 << POLICY_UNBOUND ||
        !gains_by_binding(input, &placement->parts[placement->reference]))
        return;
    struct number_list *ranks = fact_add_placement(facts_add(facts), placement);
    for (size_t i = 0; i < placement->rank_count; i++)
        number_list_add(ranks, placement->ranks[i].number);
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    (void)facts;
    return (struct wording){
        .message =
            alloc_printf("Job %s is not bound: the kernel may move its ranks between all its CPUs.",
                         input->placement->job->name),
        .fix = alloc_string("If that is not meant, give each rank cores of its own."),
    };
}

const struct check unbound_check = {
    .id = "unbound",
    .scope = SCOPE_JOB,
    .trigger = ON_BINDING,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_INFO,
    .remedy = REMEDY_OF_BINDING,
    .needs_launcher = true,
    .run = run,
    .describe = describe,
};
