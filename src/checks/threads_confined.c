/* threads-confined: a rank, with its children, has more busy threads than PUs for them. */
#include "facts/check.h"
#include "facts/helpers.h"
#include "facts/sharing.h"
#include "util/alloc.h"

/* Returns how many of the rank's busy threads are short of PUs, and sets `pus` to those
 * they have. */
static int find_confined(const struct node *node, const struct demands *demands,
                         const struct rank *rank, hwloc_bitmap_t pus)
{
    const size_t *first = &demands->first[rank - node->ranks.items];
    AUTO_CLEAR(oversubscriptions_clear)
    struct oversubscriptions found =
        sharing_find(node, &demands->items[first[0]], first[1] - first[0], PLACE_PU);
    int threads = 0;
    hwloc_bitmap_zero(pus);
    for (size_t i = 0; i < found.count; i++) {
        threads += hwloc_bitmap_weight(found.groups[i].tasks);
        hwloc_bitmap_or(pus, pus, found.groups[i].places);
    }
    return threads;
}

static void run(const struct check_input *input, struct facts *facts)
{
    const struct job_on_node *job = &input->job;
    AUTO_CLEAR(demands_clear) struct demands demands = { 0 };
    LOCAL_BITMAP(pus);
    EACH_ITEM (struct rank, rank, job->ranks, job->count) {
        if (rank->busy_threads < 2)
            continue;
        if (!demands.first)
            demands = demands_on(job->node);
        const int threads = find_confined(job->node, &demands, rank, pus);
        if (!threads)
            continue;
        if (!facts->count)
            facts_add(facts)->value = threads;
        fact_add_rank(facts_only(facts), rank);
        fact_add_cpus(facts_only(facts), pus);
    }
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct fact *fact = facts->items[0];
    const struct rank *rank = example_rank(input, fact);
    LOCAL_BITMAP(pus);
    AUTO_CLEAR(demands_clear) struct demands demands = demands_on(input->node);
    find_confined(input->node, &demands, rank, pus);
    return (struct wording){
        .message = alloc_printf("%s has %.0f %s, but may use only %s.%s", rank_text(rank).text,
                                fact->value, sharing_busy_noun(&input->job), cpus_named(pus).text,
                                other_ranks_text(fact).text),
    };
}

const struct check threads_confined_check = {
    .id = "threads-confined",
    .scope = SCOPE_JOB_ON_NODE,
    .trigger = ON_BINDING,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_WARNING,
    .remedy = REMEDY_OF_PLACEMENT,
    .explains_waiting = true,
    .slows_ranks = true,
    .headline = "Threads have too few CPUs",
    .explains = 1 << LOSS_QUEUED,
    .grading = GRADE_UNLESS_FREE,
    .run = run,
    .describe = describe,
};
