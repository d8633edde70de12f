/* mpi-bound: time goes to MPI on all ranks alike. */
#include "facts/helpers.h"
#include "facts/waiting.h"
#include "model/activity.h"

static void run(const struct check_input *input, struct facts *facts)
{
    if (has_loss(input, LOSS_MPI))
        facts_add_all_ranks(facts, input->placement)->value = input->account->losses[LOSS_MPI];
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct waiter waiter = waiter_of_job(input, ACCOUNT_MPI);
    AUTO_FREE char *place = place_text(waiter.process, stack_is_in_mpi);
    return (struct wording){
        .message =
            alloc_printf("Job %s spends %.0f%% of its core time in MPI, on all ranks alike%s%s.",
                         input->placement->job->name, facts->items[0]->value,
                         *place ? ", most of all" : "", *place ? place + 1 : ""),
        .headline = alloc_printf("All ranks wait in MPI%s", place),
        .fix = alloc_string(
            "Each rank has little work between its messages. Send fewer and larger ones, or time a "
            "run with fewer ranks: it may be as fast. 'ranktop where' shows the calls."),
    };
}

const struct check mpi_bound_check = {
    .id = "mpi-bound",
    .scope = SCOPE_JOB,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_INFO,
    .explains = 1 << LOSS_MPI,
    .grading = GRADE_OF_LOSS,
    .is_about_time = true,
    .obstacle = activity_not_sampled,
    .run = run,
    .describe = describe,
};
