/* waiting-for-cpu: ranks wait for a CPU, and no other finding says why. */
#include "facts/check.h"
#include "facts/helpers.h"
#include "util/alloc.h"

enum { MIN_WAITING_PERCENT = 25 };

/* A rank's figure is the sum over its threads. */
static float wait_per_thread(const struct rank *rank)
{
    return rank->wait / (float)(rank->busy_threads > 1 ? rank->busy_threads : 1);
}

static void run(const struct check_input *input, struct facts *facts)
{
    const struct job_on_node *job = &input->job;
    EACH_ITEM (struct rank, rank, job->ranks, job->count) {
        if (rank->stopped || less_or_unknown(wait_per_thread(rank), MIN_WAITING_PERCENT))
            continue;
        if (!facts->count)
            facts_add(facts)->value = fminf(wait_per_thread(rank), 100);
        fact_add_rank(facts_only(facts), rank);
        if (rank->process->last_cpu >= 0)
            hwloc_bitmap_set(facts_only(facts)->cpus, (unsigned)rank->process->last_cpu);
    }
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct fact *fact = facts->items[0];
    const struct rank *rank = example_rank(input, fact);
    const bool has_brief_work =
        rank->run > 100 * (float)rank->busy_threads + MIN_BUSY_PERCENT ||
        rank->process->ended_threads + rank->process->ended_children >= MIN_BUSY_PERCENT;
    return (struct wording){
        .message =
            alloc_printf("%s waits for a CPU %.0f%% of the time, on %s.%s", rank_text(rank).text,
                         fact->value, cpus_named(rank->cpus).text, other_ranks_text(fact).text),
        .fix =
            job_is_misplaced(input)
                ? NULL
                : alloc_string(
                      has_brief_work
                          ? "Its own short-lived threads or children compete with it: start fewer "
                            "at once, or give it more cores."
                          : "ranktop cannot tell why. Look for threads that are busy in bursts, "
                            "for masks that overlap, and for isolated CPUs, between which the "
                            "kernel moves nothing."),
    };
}

const struct check waiting_for_cpu_check = {
    .id = "waiting-for-cpu",
    .scope = SCOPE_JOB_ON_NODE,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_WARNING,
    .is_last_resort = true,
    .remedy = REMEDY_IF_NO_FIX,
    .obstacle = obstacle_to_queue_times,
    .slows_ranks = true,
    .headline = "Ranks wait for a CPU",
    .explains = 1 << LOSS_QUEUED,
    .is_about_time = true,
    .needs_queue = true,
    .run = run,
    .describe = describe,
};
