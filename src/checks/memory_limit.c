/* memory-limit: memory that cannot be reclaimed is near a limit, or is growing to reach it. */
#include "facts/check.h"
#include "facts/helpers.h"
#include "figures/figures.h"
#include "util/alloc.h"

/* Cached files alone also reach memory.high, and are dropped at little cost. */
enum { NEAR_PERCENT = 90, THROTTLED_FROM_PERCENT = 75 };
/* Programs allocate quickly while they start, so brief growth counts only once much is taken. And
 * growth is not carried on for more than some multiple of the time that it was seen. */
enum { RECENT_FROM_PERCENT = 60, LONG_FROM_PERCENT = 25, FORECAST_FACTOR = 10 };

static double percent_of(const struct memory_limit *limit)
{
    return 100 * limit->used / limit->bytes;
}

static double forecast(const struct memory_limit *limit, struct growth growth, int from_percent)
{
    const double seconds = (limit->bytes - limit->used) / growth.per_second;
    return percent_of(limit) >= from_percent && seconds <= FORECAST_FACTOR * growth.seconds
               ? seconds
               : NAN;
}

/* NAN if it will not be reached, or not before the batch job's time is up. */
static double seconds_left(const struct cluster *cluster, const struct memory_limit *limit)
{
    const struct batch_details *job = &cluster->info->details;
    const double seconds = fmin(forecast(limit, trend_recent(&limit->trend), RECENT_FROM_PERCENT),
                                forecast(limit, trend_long(&limit->trend), LONG_FROM_PERCENT));
    const bool ends_first =
        job->limit && job->has_elapsed &&
        (double)(job->limit - session_info_elapsed(cluster->info, cluster->now)) < seconds;
    return ends_first ? NAN : seconds;
}

static bool is_in_danger(const struct cluster *cluster, const struct memory_limit *limit)
{
    return percent_of(limit) >= (limit->throttles ? THROTTLED_FROM_PERCENT : NEAR_PERCENT) ||
           (percent_of(limit) >= LONG_FROM_PERCENT && !isnan(seconds_left(cluster, limit)));
}

/* The fact names the largest rank under the limit. */
static void run(const struct check_input *input, struct facts *facts)
{
    const struct job_on_node *job = &input->job;
    const struct rank *largest = NULL;
    const struct memory_limit *limits = job->node->sample.limits.items;
    bool any = false;
    for (size_t i = 0; i < job->node->sample.limits.count; i++)
        any = any || is_in_danger(input->cluster, &limits[i]);
    for (const struct rank *rank = job->ranks; any && rank < job->ranks + job->count; rank++) {
        if (largest && rank->process->rss <= largest->process->rss)
            continue;
        const struct memory_limit *limit =
            memory_limits_tightest(&job->node->sample.limits, rank->process);
        if (limit && is_in_danger(input->cluster, limit))
            largest = rank;
    }
    if (!largest)
        return;
    facts_add(facts)->value =
        percent_of(memory_limits_tightest(&job->node->sample.limits, largest->process));
    fact_add_rank(facts_only(facts), largest);
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct rank *rank = example_rank(input, facts->items[0]);
    const struct memory_limit *limit =
        memory_limits_tightest(&input->node->sample.limits, rank->process);
    const double seconds = seconds_left(input->cluster, limit);
    const struct label growth =
        isnan(seconds)
            ? text_label("%s", "")
            : text_label(" It grows by %s, which reaches the limit in %s.",
                         figure_text(UNIT_BYTES_PER_SECOND, memory_limit_growth(limit)).text,
                         text_duration(seconds).text);
    return (struct wording){
        .message =
            alloc_printf("%s of the %s's %s of memory are in use; %s has the most, %s.%s",
                         figure_text(UNIT_BYTES, limit->used).text, limit->cgroup ? "job" : "node",
                         figure_text(UNIT_BYTES, limit->bytes).text, rank_text(rank).text,
                         figure_text(UNIT_BYTES, (double)rank->process->rss).text, growth.text),
        .fix = alloc_printf("%s Have the job save its state if it can. Next time, %s.",
                            limit->throttles
                                ? "The kernel is slowing the job down at that limit (memory.high)."
                            : limit->is_soft ? "At the limit (memory.high), the kernel slows the "
                                               "job down, and beyond it may kill a process."
                                             : "At the limit, the kernel swaps or kills a process.",
                            memory_advice(!limit->cgroup)),
    };
}

const struct check memory_limit_check = {
    .id = "memory-limit",
    .scope = SCOPE_JOB_ON_NODE,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_WARNING,
    .is_urgent = true,
    .headline = "Memory is running out",

    .run = run,
    .describe = describe,
};
