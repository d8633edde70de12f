/* lock-bound: threads or processes take turns, as under the lock of Python. */
#include "facts/helpers.h"
#include "facts/waiting.h"
#include "model/activity.h"

static void run(const struct check_input *input, struct facts *facts)
{
    if (has_loss(input, LOSS_LOCK))
        facts_add_waiters(input, facts, ACCOUNT_LOCK);
}

/* Python's threads together never get much more than one CPU. */
static bool is_under_python_lock(const struct waiter *waiter)
{
    const struct process *process = waiter->process;
    return process_is_python(process) && !waiter->party && process->thread_count > 1 &&
           activity_of(waiter->rank)->threads > 1 && process->run > 60 && process->run < 130;
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct waiter waiter = waiter_of_job(input, ACCOUNT_LOCK);
    const struct fact *fact = facts->items[0];
    const bool is_python = is_under_python_lock(&waiter);
    AUTO_FREE char *who = waiter_name(&waiter), *what = waiter_text(&waiter),
                   *place = place_text(waiter.process, stack_is_blocked);
    return (struct wording){
        .message = alloc_printf(
            "The work of job %s takes turns: %s waits %sfor %s%s.%s%s", input->placement->job->name,
            who, percent_of_time(fact->value).text, what, place,
            is_python ? " Python's global lock lets only one of its threads run at a time." : "",
            other_ranks_text(fact).text),
        .headline = is_python ? alloc_printf("The Python threads of %s take turns", who)
                              : alloc_printf("%s waits for %s", who, what),
        .fix = alloc_string(is_python
                                ? "Use processes in place of threads, as with ProcessPoolExecutor "
                                  "or multiprocessing. Each needs memory of its own."
                                : "Do less while the lock is held. Until then, more threads or "
                                  "processes will not make it faster."),
        .promise.kind = PROMISE_CHANGE,
    };
}

const struct check lock_bound_check = {
    .id = "lock-bound",
    .scope = SCOPE_JOB,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_INFO,
    .explains = 1 << LOSS_LOCK,
    .grading = GRADE_OF_LOSS,
    .is_about_time = true,
    .obstacle = obstacle_to_waits,
    .run = run,
    .describe = describe,
};
