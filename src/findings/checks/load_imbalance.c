/* load-imbalance: some ranks run their own code much longer than the mean, so others wait. */
#include "findings/check.h"
#include "findings/helpers.h"
#include "model/activity.h"
#include "util/alloc.h"

enum { MIN_IMBALANCE = 20 };

static double mean_of(const struct job_shares *job)
{
    return job->own_load / (double)job->rank_count;
}

static void run(const struct check_input *input, struct facts *facts)
{
    const struct placement *placement = input->placement;
    const struct job_shares job = placement_job_shares(placement, input->cluster);
    const double imbalance = job_shares_imbalance(&job);
    if (!(imbalance >= MIN_IMBALANCE))
        return;
    facts_add(facts)->value = imbalance;
    for (size_t s = 0; s < placement->share_count; s++) {
        const struct node_share *share = &placement->shares[s];
        const struct rank *ranks = placement_ranks(input->cluster, share);
        for (size_t i = 0; i < share->placement.count; i++)
            if (2 * activity_shares(&ranks[i]).own_load >= job.highest + mean_of(&job))
                fact_add_rank_on(facts_only(facts), share->node, &ranks[i]);
    }
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct fact *fact = facts->items[0];
    const struct job_shares job = placement_job_shares(input->placement, input->cluster);
    return (struct wording){
        .message = alloc_printf(
            "Job %s waits for %s on %s. The busiest rank uses %.0f%% of a CPU for its own "
            "code, the average rank %.0f%%.",
            input->placement->job->id, ranks_text(input->placement->job, &fact->jobs[0].ranks).text,
            nodes_text(input, fact).text, job.highest, mean_of(&job)),
        .fix = alloc_printf("Share the work more evenly: that would save up to %.0f%% of the time. "
                            "'ranktop where' shows what the busy ranks do.",
                            fact->value),
    };
}

const struct check load_imbalance_check = {
    .id = "load-imbalance",
    .scope = SCOPE_JOB,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_INFO,
    .needs = 1U << CAN_SAMPLE,
    .run = run,
    .describe = describe,
};
