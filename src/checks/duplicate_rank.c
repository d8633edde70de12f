/* duplicate-rank: two processes of a launch have one rank number. */
#include "facts/check.h"
#include "facts/helpers.h"
#include "util/alloc.h"

/* The position, from `from` on, of the next rank with the number of the one before; or
 * the count. */
static size_t next_duplicate(const struct placement *placement, size_t from)
{
    while (from < placement->rank_count &&
           placement->ranks[from].number != placement->ranks[from - 1].number)
        from++;
    return from;
}

static void run(const struct check_input *input, struct facts *facts)
{
    const struct placement *placement = input->placement;
    if (!placement->numbers.is_unordered || !sees_whole_job(input))
        return;
    struct fact *fact = facts_add(facts);
    struct number_list *ranks = fact_add_placement(fact, placement);
    for (size_t at = next_duplicate(placement, 1); at < placement->rank_count;
         at = next_duplicate(placement, at + 1))
        number_list_add(ranks, placement->ranks[at].number);
    fact->value = (double)ranks->count;
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct placement *placement = input->placement;
    const struct rank_ref *second = &placement->ranks[next_duplicate(placement, 1)],
                          *first = second - 1;
    return (struct wording){
        .message = alloc_printf(
            "Job %s has rank %s more than once: rank %u is pid %d on %s and pid %d on %s.",
            placement->job->name, number_list_label(&facts->items[0]->jobs[0].ranks, 40).text,
            first->number, first->pid, input->cluster->nodes[first->node].name, second->pid,
            input->cluster->nodes[second->node].name),
        .fix =
            alloc_string("Start the program with the launcher of its own MPI library, and look for "
                         "processes left from an earlier run."),
    };
}

const struct check duplicate_rank_check = {
    .id = "duplicate-rank",
    .scope = SCOPE_JOB,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_WARNING,
    .fault = "a rank runs twice",
    .headline = "A rank runs twice",

    .run = run,
    .describe = describe,
};
