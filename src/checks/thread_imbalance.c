/* thread-imbalance: a rank's threads wait for each other, while some of them work. */
#include <math.h>

#include "facts/helpers.h"
#include "facts/waiting.h"
#include "model/activity.h"

static enum account_part part_of(const struct check_input *input)
{
    const float *parts = input->account->recent.parts;
    return parts[ACCOUNT_OPENMP] > parts[ACCOUNT_LOCK] ? ACCOUNT_OPENMP : ACCOUNT_LOCK;
}

static void run(const struct check_input *input, struct facts *facts)
{
    if (!has_loss(input, LOSS_THREADS))
        return;
    struct fact *fact = facts_add_waiters(input, facts, part_of(input));
    const struct account own = activity_account(waiter_of_job(input, part_of(input)).rank);
    fact->value = 100 * (own.parts[ACCOUNT_OPENMP] + own.parts[ACCOUNT_LOCK]) / account_total(&own);
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct waiter waiter = waiter_of_job(input, part_of(input));
    const bool has_openmp = activity_of(waiter.rank)->has_openmp;
    AUTO_FREE char *who = waiter_name(&waiter);
    return (struct wording){
        .message = alloc_printf(
            "The threads of job %s have uneven work: those of %s wait %.0f%% of their time %s.%s",
            input->placement->job->name, who, facts->items[0]->value,
            has_openmp ? "in the OpenMP runtime" : "for one of them",
            other_ranks_text(facts->items[0]).text),
        .headline = alloc_printf("The threads of %s wait for each other", who),
        .fix = alloc_printf("Look for a serial part, and for a loop whose steps differ in cost%s. "
                            "'ranktop where' shows what each thread does.",
                            has_openmp ? ", which schedule(dynamic) shares out evenly" : ""),
    };
}

const struct check thread_imbalance_check = {
    .id = "thread-imbalance",
    .scope = SCOPE_JOB,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_INFO,
    .explains = 1 << LOSS_THREADS,
    .grading = GRADE_OF_LOSS,
    .is_about_time = true,
    .obstacle = activity_not_sampled,
    .run = run,
    .describe = describe,
};
