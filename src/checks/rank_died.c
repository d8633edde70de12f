/* rank-died: a rank was killed, or has ended long before the others that need it. */
#include <signal.h>
#include <string.h>

#include "facts/helpers.h"
#include "facts/waiting.h"

enum { WAITS_PER_HANG = 3 };

/* Ranks that end well do so together, and the last ones then wait in MPI for nobody. */
static void run(const struct check_input *input, struct facts *facts)
{
    const struct placement *placement = input->placement;
    const struct job *job = placement->job;
    const struct survey *survey = &input->account->survey;
    const bool is_missed = job->was_whole && placement->size > (long)placement->rank_count &&
                           survey->has_mpi &&
                           survey->quiet_ms >= stacks_hang_ms() / WAITS_PER_HANG &&
                           cluster_count_state(input->cluster, NODE_UP) == input->cluster->count;
    if (!job->killed_by && !is_missed)
        return;
    struct number_list *ranks = fact_add_placement(facts_add(facts), placement);
    if (job->killed_by)
        number_list_add(ranks, job->killed_rank);
    else
        list_missing_ranks(input, ranks);
    if (!ranks->count)
        facts_clear(facts);
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct job *job = input->placement->job;
    const struct label who = ranks_text(job, &facts->items[0]->jobs->ranks);
    const struct label how =
        job->killed_by
            ? text_label("was killed by signal %d (%s)", job->killed_by, strsignal(job->killed_by))
            : text_label("ended while the others still wait for %s",
                         facts->items[0]->jobs->ranks.count > 1 ? "them" : "it");
    return (struct wording){
        .message = alloc_printf("In job %s, %s %s.", job->name, who.text, how.text),
        .headline = alloc_printf("%s %s", who.text, how.text),
        .fix = alloc_printf("Look in the job's output for the last words of %s.", who.text),
    };
}

const struct check rank_died_check = {
    .id = "rank-died",
    .scope = SCOPE_JOB,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_WARNING,
    .explains = ALL_LOSSES,
    .ends_job = true,
    .is_urgent = true,
    .needs_launcher = true,
    .fault = "a rank has died",
    .run = run,
    .describe = describe,
};
