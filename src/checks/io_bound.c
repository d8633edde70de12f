/* io-bound: time goes to waiting for files, and for the ranks that do. */
#include <string.h>

#include "facts/helpers.h"
#include "facts/waiting.h"

static void run(const struct check_input *input, struct facts *facts)
{
    if (has_loss(input, LOSS_FILES))
        facts_add_waiters(input, facts, ACCOUNT_FILE);
}

static const char *fix_for(const struct wait_party *party)
{
    const char *call = party ? party->call : "";
    if (party && party->is_folder)
        return "Keep the data in a few large files, and not in many small ones.";
    if (strcmp(call, "fsync") == 0)
        return "Write or commit less often, in larger pieces: each fsync waits until the disk has "
               "the data.";
    if (strcmp(call, "write") == 0)
        return "Write less often or in larger pieces, or to a faster file system.";
    if (strcmp(call, "read") == 0)
        return "Read in larger pieces, or from a faster file system.";
    return "See how often the program opens, reads and writes files, and ask your site whether "
           "that file system is slow today.";
}

static bool is_on_file(const struct stack *stack)
{
    return *stack->file == '/';
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct fact *fact = facts->items[0];
    const struct job_account *account = input->account;
    struct waiter waiter = waiter_of_job(input, ACCOUNT_FILE);
    /* Stacks are weighed by their time, so they know better which call takes most of it. */
    const struct stack *stack = stacks_most(&process_details(waiter.process)->stacks, is_on_file);
    struct wait_party party = waiter.party ? *waiter.party : (struct wait_party){ 0 };
    if (stack && waiter.party) {
        party.call = stack->call;
        waiter.party = &party;
    }
    AUTO_FREE char *who = waiter_name(&waiter), *what = waiter_text(&waiter),
                   *place = place_text(waiter.process, stack ? is_on_file : stack_is_blocked);
    const bool others_wait =
        account->losses[LOSS_FILES] - account_percent(&account->recent, ACCOUNT_FILE) >= NOTED_LOSS;
    return (struct wording){
        .message = alloc_printf("Job %s is held up by its files: %s waits %sfor %s%s.%s%s",
                                input->placement->job->name, who, percent_of_time(fact->value).text,
                                what, place, other_ranks_text(fact).text,
                                !others_wait ? ""
                                : account->recent.parts[ACCOUNT_RUNNING] > 0
                                    ? " The rest of the job most likely waits meanwhile."
                                    : " The rest of the job waits meanwhile."),
        .headline = alloc_printf("%s waits for %s", who, what),
        .fix = alloc_string(fix_for(waiter.party)),
        .promise.kind = PROMISE_CHANGE,
    };
}

const struct check io_bound_check = {
    .id = "io-bound",
    .scope = SCOPE_JOB,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_INFO,
    .explains = 1 << LOSS_FILES,
    .grading = GRADE_OF_LOSS,
    .is_about_time = true,
    .obstacle = obstacle_to_waits,
    .run = run,
    .describe = describe,
};
