/* cpu-quota: the kernel throttles a cgroup that the job is in, and its ranks wait. */
#include <string.h>

#include "facts/check.h"
#include "facts/helpers.h"
#include "figures/figures.h"
#include "util/alloc.h"

static const char *obstacle(const struct cluster *cluster, const struct node *node)
{
    if (!node_can(node, CAN_READ_METRICS))
        return "the probe does not read cgroups";
    return obstacle_to_queue_times(cluster, node);
}

static void run(const struct check_input *input, struct facts *facts)
{
    const struct job_on_node *job = &input->job;
    EACH_ITEM (struct rank, rank, job->ranks, job->count) {
        if (rank->stopped || rank->wait < MIN_WAIT) /* others in its cgroup may be held up */
            continue;
        const double throttled = figure_value(figure_named(OF_RANK, "throttled"),
                                              (struct figure_target){ job->node, .rank = rank });
        if (less_or_unknown(throttled, MIN_WAIT))
            continue;
        if (!facts->count)
            facts_add(facts)->value = throttled;
        fact_add_rank(facts_only(facts), rank);
    }
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct rank *rank = example_rank(input, facts->items[0]);
    const struct reading *reading = figure_reading(
        figure_named(OF_RANK, "throttled"), (struct figure_target){ input->node, .rank = rank });
    const char *path = strchr(reading->instance, ':');
    return (struct wording){
        .message = alloc_printf("the CPU quota of cgroup %s holds up %s, which gets %s of a CPU.%s",
                                path && path[1] ? path + 1 : "/", rank_text(rank).text,
                                figure_text(UNIT_PERCENT, rank->run).text,
                                other_ranks_text(facts->items[0]).text),
        .fix = alloc_string(
            "No binding helps. Ask for more CPUs from whatever set the quota: the batch "
            "system, or a container's --cpus. On a login node, submit a batch job."),
    };
}

const struct check cpu_quota_check = {
    .id = "cpu-quota",
    .scope = SCOPE_JOB_ON_NODE,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_WARNING,
    .obstacle = obstacle,
    .explains_waiting = true,
    .slows_ranks = true,
    .headline = "A CPU quota holds the job up",
    .explains = 1 << LOSS_QUEUED,
    .is_about_time = true,
    .needs_queue = true,
    .run = run,
    .describe = describe,
};
