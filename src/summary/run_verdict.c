/* The findings of a whole run by their cost, and its verdict. */
#include "summary/run_verdict.h"

#include "facts/ending_text.h"

static void charge(struct summary *summary)
{
    struct run_losses all = { 0 };
    for (size_t j = 0; j < summary->job_count; j++) {
        for (enum loss loss = 0; loss < LOSS_COUNT; loss++) {
            all.losses[loss] += summary->jobs[j]->losses.losses[loss];
            all.meant[loss] += summary->jobs[j]->losses.meant[loss];
        }
    }
    summary->findings = alloc_zeroed(summary->episode_count + 1, sizeof *summary->findings);
    for (size_t i = 0; i < summary->episode_count; i++) {
        const struct episode *episode = summary->episodes[i];
        const struct job_summary *job =
            episode->job_key ? map_get(&summary->job_by_key, episode->job_key) : NULL;
        summary->findings[i] = (struct run_finding){ episode, .losses = job ? &job->losses : &all };
    }
    summary->rest = (struct episode){ .first = summary->began, .last = summary->whole.end };
    summary->finding_count = run_account_charge(summary->findings, summary->episode_count,
                                                &summary->account, &all, &summary->rest);
}

/* A hang that the job has come out of has only made it slow. */
static bool has_recovered(const struct summary *summary, const struct cluster *cluster,
                          const struct run_finding *own)
{
    return own->finding.check->stops_job &&
           own->episode->last + 2 * (int64_t)cluster->interval_ms < summary->whole.end;
}

void run_verdict_give(struct summary *summary, const struct cluster *cluster)
{
    struct verdict_grounds grounds = { cluster, .still_ms = summary->still_ms };
    charge(summary);
    for (size_t j = 0; !grounds.not_split && j < summary->job_count; j++)
        grounds.not_split = summary->jobs[j]->not_sampled;
    if (!grounds.not_split)
        account_split_running(&summary->account);
    for (size_t i = 0; !grounds.not_split && i < summary->phases.count; i++)
        account_split_running(&summary->phases.items[i].account);
    const struct label gap = coverage_first_gap(&summary->coverage);
    if (*gap.text || !summary->whole.intervals)
        grounds.gap = *gap.text ? text_label("Not all was seen: %s", gap.text)
                                : text_label("Nothing of the job ran for a whole interval");
    else if (*ending_failed_step(cluster).text)
        grounds.gap = text_label("A step may have failed: %s", ending_failed_step(cluster).text);
    else
        grounds.gap = ending_doubt(cluster);
    grounds.account = summary->account;
    grounds.worst = summary->finding_count ? &summary->findings->finding : NULL;
    grounds.has_recovered = grounds.worst && has_recovered(summary, cluster, summary->findings);
    if (grounds.worst)
        grounds.phase = phases_text(
            &summary->phases, phases_charged_with(&summary->phases, grounds.worst->cost.losses));
    summary->verdict = verdict_of(&grounds);
}
