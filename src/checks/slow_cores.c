/* slow-cores: a job has ranks on cores of different types. */
#include "facts/check.h"
#include "facts/helpers.h"
#include "util/alloc.h"

static void find_fast(const struct topo *topo, hwloc_bitmap_t pus)
{
    for (int core = 0; core < topo->core_count; core++)
        if (!topo->is_slow_core[core])
            hwloc_bitmap_or(pus, pus, topo->cores[core]->cpuset);
}

static bool runs(const struct rank *rank)
{
    return !rank->stopped && !hwloc_bitmap_iszero(rank->cpus);
}

static size_t count_within(const struct job_on_node *job, hwloc_const_bitmap_t pus)
{
    size_t count = 0;
    for (size_t i = 0; i < job->count; i++)
        if (runs(&job->ranks[i]) && hwloc_bitmap_isincluded(job->ranks[i].cpus, pus))
            count++;
    return count;
}

static void run(const struct check_input *input, struct facts *facts)
{
    const struct job_on_node *job = &input->job;
    LOCAL_BITMAP(fast);
    find_fast(job->node->machine.topo, fast);
    if (!count_within(job, fast))
        return;
    EACH_ITEM (struct rank, rank, job->ranks, job->count) {
        if (runs(rank) && !hwloc_bitmap_intersects(rank->cpus, fast)) {
            fact_add_rank(facts_only(facts), rank);
            fact_add_cpus(facts_only(facts), rank->cpus);
        }
    }
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct fact *fact = facts->items[0];
    const struct number_list *ranks = &fact->jobs[0].ranks;
    LOCAL_BITMAP(fast);
    find_fast(input->node->machine.topo, fast);
    const int fast_cores = topo_count_cores(input->node->machine.topo, fast);
    return (struct wording){
        .message = alloc_printf(
            "%s %s on efficiency cores (%s), and will hold up the others, on performance cores.",
            ranks_text(facts->items[0]->jobs->job, ranks).text, ranks->count == 1 ? "is" : "are",
            cpus_named(fact->cpus).text),
        .fix = alloc_printf("Run at most %d ranks per node, on %s.", fast_cores,
                            cpus_named(fast).text),
        .promise = { PROMISE_CHANGE,
                     .cpus = (double)fast_cores * (double)input->placement->part_count },
        .look = "Give the ranks on efficiency cores less work if the program can, or time a run on "
                "performance cores only.",
    };
}

const struct check slow_cores_check = {
    .id = "slow-cores",
    .scope = SCOPE_JOB_ON_NODE,
    .trigger = ON_BINDING,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_WARNING,
    .remedy = REMEDY_OF_PLACEMENT,
    .needs_launcher = true,
    .slows_ranks = true,
    .headline = "Ranks run on slow cores",
    .explains = 1 << LOSS_IMBALANCE,
    .run = run,
    .describe = describe,
};
