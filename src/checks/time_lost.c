/* time-lost: the account shows a loss that no other finding explains. */
#include <math.h>

#include "facts/helpers.h"
#include "facts/waiting.h"

static loss_set unexplained(const struct job_account *account)
{
    loss_set set = 0;
    for (enum loss loss = 0; loss < LOSS_COUNT; loss++)
        set |= account->explained_by[loss] ? 0 : 1U << loss;
    return set;
}

/* The part of the account that shows a loss best; ACCOUNT_UNUSED if no thread does. */
static enum account_part part_of(const struct job_account *account, enum loss loss)
{
    enum account_part first = ACCOUNT_MPI, last = ACCOUNT_OTHER;
    if (loss >= LOSS_UNUSED)
        return ACCOUNT_UNUSED;
    /* Others wait at pipes and locks for the thread that sleeps. */
    const struct extreme *most = account->survey.most;
    if (loss == LOSS_BLOCKED &&
        100 * fmaxf(most[ACCOUNT_SLEEP].value, most[ACCOUNT_NETWORK].value) >= GRAVE_LOSS)
        return most[ACCOUNT_SLEEP].value > most[ACCOUNT_NETWORK].value ? ACCOUNT_SLEEP
                                                                       : ACCOUNT_NETWORK;
    if (loss == LOSS_BLOCKED)
        first = ACCOUNT_PIPE;
    else if (loss == LOSS_QUEUED || loss == LOSS_FILES || loss == LOSS_GPU)
        first = last = loss == LOSS_QUEUED  ? ACCOUNT_QUEUED
                       : loss == LOSS_FILES ? ACCOUNT_FILE
                                            : ACCOUNT_GPU;
    enum account_part largest = first;
    for (enum account_part part = first; part <= last; part++)
        largest =
            part != ACCOUNT_RUNNING && account->recent.parts[part] > account->recent.parts[largest]
                ? part
                : largest;
    return largest;
}

static void run(const struct check_input *input, struct facts *facts)
{
    const struct job_account *account = input->account;
    const loss_set set = account->is_still || account->gets_no_note ? 0 : unexplained(account);
    if (losses_are_noted(account->losses, set))
        facts_add_waiters(input, facts, part_of(account, losses_largest(account->losses, set)))
            ->value = losses_sum(account->losses, set);
}

static const char *look_at(enum loss loss)
{
    switch (loss) {
    case LOSS_STOPPED:
        return "If the scheduler has suspended the job, it will go on by itself. Otherwise kill "
               "-CONT lets it.";
    case LOSS_GPU:
    case LOSS_MANAGER:
        return "That is usual, and needs no change.";
    case LOSS_QUEUED:
    case LOSS_UNUSED:
    case LOSS_EMPTY_NODES:
        return "'ranktop report' shows what runs on each core.";
    default:
        return "See whether the program is meant to wait there. 'ranktop where' shows the whole "
               "stacks.";
    }
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct job_account *account = input->account;
    const enum loss loss = losses_largest(account->losses, unexplained(account));
    const enum account_part part = part_of(account, loss);
    const struct waiter waiter = waiter_of_job(input, part);
    AUTO_FREE char *who = waiter_name(&waiter), *what = waiter_text(&waiter),
                   *place = place_text(waiter.process,
                                       part < ACCOUNT_RUNNING ? stack_is_in_mpi : stack_is_blocked);
    const bool is_blocked = part >= ACCOUNT_FILE && part != ACCOUNT_UNUSED && loss != LOSS_STOPPED;
    struct buffer message = { 0 };
    buffer_printf(&message, "Job %s loses %.0f%% of its core time, mostly to %s",
                  input->placement->job->name, facts->items[0]->value, loss_words(loss));
    if (is_blocked)
        buffer_printf(&message, ": %s waits for %s%s", who, what, place);
    else if (part != ACCOUNT_UNUSED && loss != LOSS_STOPPED)
        buffer_printf(&message, ": above all %s%s", who, part == ACCOUNT_MPI ? place : "");
    buffer_printf(&message, ".");
    return (struct wording){
        .message = buffer_take(&message),
        .headline = is_blocked ? alloc_printf("%s waits for %s", who, what)
                               : alloc_printf("Time goes to %s", loss_words(loss)),
        .fix = alloc_string(look_at(loss)),
    };
}

const struct check time_lost_check = {
    .id = "time-lost",
    .scope = SCOPE_JOB,
    .topic = ABOUT_RANKS,
    .trigger = ON_LOSSES,
    .severity = SEVERITY_INFO,
    .explains = ALL_LOSSES,
    .grading = GRADE_BY_COST,
    .is_about_time = true,
    .run = run,
    .describe = describe,
};
