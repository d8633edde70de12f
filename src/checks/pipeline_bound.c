/* pipeline-bound: processes wait on pipes for one stage. */
#include <string.h>

#include "facts/helpers.h"
#include "facts/waiting.h"
#include "figures/figures.h"
#include "model/thresholds.h"

enum { MAX_STAGES = 16 };

static void run(const struct check_input *input, struct facts *facts)
{
    if (has_loss(input, LOSS_PIPELINE))
        facts_add_waiters(input, facts, ACCOUNT_PIPE);
}

static float busiest_thread(const struct process *process)
{
    float most = 0;
    EACH_ITEM (struct thread, thread, process->threads, process->thread_count)
        most = thread->run > most ? thread->run : most;
    return most;
}

static const struct process *busiest_process(const struct check_input *input)
{
    const struct rank_ref ref = input->account->survey.busiest_thread.rank;
    const struct process *busiest = placement_rank(input->cluster, ref)->process;
    EACH_PROCESS (process, &input->cluster->nodes[ref.node])
        if (process->rank == busiest->rank && busiest_thread(process) > busiest_thread(busiest))
            busiest = process;
    return busiest;
}

/* Follows the pipes from stage to stage, up to one that works or that is not the job's. */
static const struct process *slowest_stage(const struct check_input *input,
                                           const struct waiter *waiter)
{
    const struct wait_party *party = waiter->party;
    for (int step = 0; party && step < MAX_STAGES; step++) {
        const struct process *next = node_process(waiter->node, party->other);
        if (!next)
            break;
        if (busiest_thread(next) >= 80 || (next->rank < 0 && !next->is_of_job))
            return next;
        party = wait_parties_find(&process_details(next)->parties, waiter->kind);
    }
    return busiest_process(input);
}

static char *fix_for(const struct process *stage)
{
    static const char *const faster[][2] = {
        { "gzip", "pigz, which writes the same format with several threads" },
        { "bzip2", "pbzip2, which has several threads" },
        { "xz", "xz -T, with the number of threads" },
        { "zstd", "zstd -T, with the number of threads" }
    };
    const char *name = stage->program->command;
    for (size_t i = 0; i < COUNT_OF(faster); i++)
        if (strcmp(name, faster[i][0]) == 0)
            return alloc_printf(
                "Only a faster %s helps: lower its level of compression, or use %s.", name,
                faster[i][1]);
    return alloc_printf(
        "Only a faster %s helps: give that stage more threads or workers, if it can have them.",
        name);
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct waiter waiter = waiter_of_job(input, ACCOUNT_PIPE);
    const struct process *stage = slowest_stage(input, &waiter);
    AUTO_FREE char *who = waiter_name(&waiter), *what = waiter_text(&waiter),
                   *place = place_text(stage, stack_is_running);
    return (struct wording){
        .message = alloc_printf("Job %s is as slow as its stage %s (pid %d), which uses %s of a "
                                "CPU%s: %s waits %sfor %s.",
                                input->placement->job->name, stage->program->command, stage->pid,
                                figure_text(UNIT_PERCENT, stage->run).text, place, who,
                                percent_of_time(facts->items[0]->value).text, what),
        .headline =
            alloc_printf("The pipeline waits for %s (pid %d)", stage->program->command, stage->pid),
        .fix = fix_for(stage),
        .promise.kind = PROMISE_CHANGE,
    };
}

const struct check pipeline_bound_check = {
    .id = "pipeline-bound",
    .scope = SCOPE_JOB,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_INFO,
    .explains = 1 << LOSS_PIPELINE,
    .grading = GRADE_OF_LOSS,
    .is_about_time = true,
    .obstacle = obstacle_to_waits,
    .run = run,
    .describe = describe,
};
