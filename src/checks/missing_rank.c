/* missing-rank: no node of the batch job has some rank of a launch. */
#include "facts/check.h"
#include "facts/helpers.h"
#include "util/alloc.h"

static void run(const struct check_input *input, struct facts *facts)
{
    const struct placement *placement = input->placement;
    if (placement->job->was_whole) /* then they have ended, as ranks do */
        return;
    AUTO_CLEAR(number_list_clear) struct number_list missing = { 0 };
    list_missing_ranks(input, &missing);
    if (missing.count && sees_whole_job(input)) {
        struct fact *fact = facts_add(facts);
        number_list_add_all(fact_add_placement(fact, placement), &missing);
        fact->value = (double)missing.count;
    }
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    return (struct wording){
        .message = alloc_printf("Job %s should have %ld ranks, but none of its nodes has rank %s.",
                                input->placement->job->name, input->placement->size,
                                number_list_label(&facts->items[0]->jobs[0].ranks, 40).text),
        .fix =
            alloc_string("Look in the job's output for a rank that ended early, and check that the "
                         "launcher uses the scheduler's nodes."),
    };
}

const struct check missing_rank_check = {
    .id = "missing-rank",
    .scope = SCOPE_JOB,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_WARNING,
    .fault = "a rank is missing",
    .headline = "A rank is missing from the job",

    .run = run,
    .describe = describe,
};
