/* A healthy job is let go after a few intervals. A loss is watched for longer, since it may be a
 * checkpoint, and a job that stands still until it counts as hung. */
#include "cli/certainty.h"

#include <math.h>

#include "facts/ending_text.h"

enum { LEAST_INTERVALS = 2, HEALTHY_INTERVALS = 3, LOSS_INTERVALS = 6 };
enum { CLOSE_CALL = 8 }; /* points from the loss that makes a warning */

struct state_of_jobs {
    float loss, all_losses; /* the largest of one cause, and of one job, that is not meant */
    int64_t quiet_ms;
    bool is_unusual;
};

static struct state_of_jobs state_of(const struct accounts *accounts)
{
    struct state_of_jobs state = { 0 };
    EACH_ITEM (struct job_account, account, accounts->jobs, accounts->count) {
        const loss_set unmeant = ALL_LOSSES & ~account->meant;
        state.loss = fmaxf(
            state.loss,
            unmeant ? losses_weight(account->losses, 1U << losses_largest(account->losses, unmeant))
                    : 0);
        state.all_losses = fmaxf(state.all_losses, losses_weight(account->losses, unmeant));
        if (!account->survey.stopped_count && account->survey.quiet_ms > state.quiet_ms)
            state.quiet_ms = account->survey.quiet_ms;
        state.is_unusual |= account->survey.unusual_now != account->survey.unusual_ever;
    }
    return state;
}

static bool has_watched_job(const struct analysis *analysis)
{
    EACH_PLACEMENT (placement, &analysis->placements)
        if (placement_is_watched(placement, analysis->cluster))
            return true;
    return false;
}

struct doubt_of_verdict certainty_doubt(const struct analysis *analysis, int64_t watched_ms)
{
    const int64_t interval = analysis->cluster->interval_ms, hang = stacks_hang_ms();
    const struct findings *findings = &analysis->engine.findings;
    const struct state_of_jobs jobs = state_of(&analysis->accounts);
    const enum verdict_state state = analysis->verdict.state;
    const bool has_loss =
        jobs.loss >= GRAVE_LOSS - CLOSE_CALL || jobs.all_losses >= GRAVE_LOSSES - CLOSE_CALL;
    struct doubt_of_verdict doubt = { HEALTHY_INTERVALS * interval, "watching the job",
                                      .needs_stacks = has_loss || jobs.quiet_ms };
    if (state <= STATE_HUNG)
        doubt.until_ms = 0;
    else if (jobs.quiet_ms && jobs.quiet_ms < hang && watched_ms < 2 * hang)
        doubt = (struct doubt_of_verdict){ watched_ms + hang - jobs.quiet_ms,
                                           "nothing moves; waiting to see whether the job hangs",
                                           .needs_stacks = true };
    else if (!has_watched_job(analysis) ||
             (state == STATE_SLOW && findings->items[0]->check->grading < GRADE_BY_COST))
        doubt.until_ms = LEAST_INTERVALS * interval;
    else if (*ending_doubt(analysis->cluster).text && watched_ms < hang)
        doubt = (struct doubt_of_verdict){ watched_ms + interval,
                                           .why = "a rank has ended; waiting for the others" };
    else if (jobs.is_unusual)
        doubt = (struct doubt_of_verdict){
            has_loss ? hang : hang / 3,
            "watching on, since these seconds are not typical of the job", .needs_stacks = has_loss
        };
    else if (has_loss && jobs.loss < GRAVE_LOSS + CLOSE_CALL)
        doubt.until_ms = 2 * interval * LOSS_INTERVALS;
    else if (has_loss)
        doubt.until_ms = LOSS_INTERVALS * interval;
    doubt.needs_names = jobs.quiet_ms;
    return doubt;
}
