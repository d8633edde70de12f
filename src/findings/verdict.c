/* The verdict. A job is `ok` only if all of it was seen, and its time was seen to be work. */
#include "findings/verdict.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "facts/ending_text.h"
#include "facts/helpers.h"
#include "model/hidden.h"

enum { MOST_UNSPLIT_PERCENT = 10 };

const char *const verdict_state_names[] = { "failed",  "hung",    "slow", "at-risk",
                                            "unknown", "partial", "ok" };

struct label verdict_word(const struct job_verdict *verdict)
{
    static const char *const words[] = { "FAILED",  "HUNG",           "SLOW", "AT RISK",
                                         "UNKNOWN", "PARTLY CHECKED", "OK" };
    return text_label("%s", words[verdict->state]);
}

static void print_warning(struct buffer *text, const struct verdict_grounds *grounds)
{
    const struct finding *worst = grounds->worst;
    AUTO_FREE char *headline = finding_headline(worst, grounds->cluster);
    buffer_printf(text, "%s", headline);
    if (finding_state(worst) == STATE_SLOW && worst->cost.percent >= 1)
        buffer_printf(text, " That costs %.0f%% of the core time.", worst->cost.percent);
}

static void print_failure(struct buffer *text, const struct verdict_grounds *grounds, bool was_hung)
{
    AUTO_FREE char *ending = ending_text(grounds->cluster);
    buffer_printf(text, "%s%s", ending, was_hung ? " It had hung. " : "");
    if (was_hung)
        print_warning(text, grounds);
}

/* For a job without a warning. */
static enum verdict_state judge_account(struct buffer *text, const struct verdict_grounds *grounds)
{
    const struct account *account = &grounds->account;
    const float total = account_total(account), running = 100 * account_running(account) / total;
    if (*grounds->gap.text || total <= 0) {
        buffer_printf(text, "%s.",
                      *grounds->gap.text ? grounds->gap.text : "The job has not been measured yet");
        return STATE_UNKNOWN;
    }
    if (grounds->is_of_placement) {
        buffer_printf(text, "Only the placement was judged, and not how the time is spent.");
        return STATE_PARTIAL;
    }
    if (grounds->still_ms) {
        buffer_printf(text, "Nothing has been seen to move for %s, so a hang cannot be ruled out.",
                      text_duration((double)grounds->still_ms / 1000).text);
        if (grounds->still_ms < stacks_hang_ms())
            buffer_printf(text, " At %s it counts as one.",
                          text_duration((double)stacks_hang_ms() / 1000).text);
        else if (grounds->not_split)
            buffer_printf(text, " Samples would tell, but %s.", grounds->not_split);
        return STATE_UNKNOWN;
    }
    if (grounds->untold >= GRAVE_LOSS) {
        buffer_printf(text, "Time is lost, and the cause is not yet sure.");
        return STATE_UNKNOWN;
    }
    if (account_percent(account, ACCOUNT_RUNNING) >= MOST_UNSPLIT_PERCENT) {
        buffer_printf(
            text, "The cores run %.0f%% of the time, but work cannot be told from spinning: %s.",
            running, grounds->not_split ? grounds->not_split : "there are too few samples");
        return STATE_PARTIAL;
    }
    buffer_printf(text, "%.0f%% of the core time is work.",
                  100 * account->parts[ACCOUNT_WORK] / total);
    if (grounds->worst && grounds->worst->cost.percent >= NOTED_LOSS)
        buffer_printf(text, " %.0f%% goes to %s.", grounds->worst->cost.percent,
                      grounds->worst->cost.words);
    return STATE_OK;
}

struct job_verdict verdict_of(const struct verdict_grounds *grounds)
{
    struct job_verdict verdict = { .state =
                                       grounds->worst ? finding_state(grounds->worst) : STATE_OK };
    struct buffer text = { 0 };
    const bool is_of_memory =
        verdict.state == STATE_FAILED && strcmp(grounds->worst->id, "oom-kill") == 0;
    if (!is_of_memory && ending_is_failure(grounds->cluster)) {
        verdict.finding = verdict.state == STATE_FAILED ? grounds->worst->id : NULL;
        print_failure(&text, grounds, verdict.state == STATE_HUNG && !grounds->has_recovered);
        verdict.state = STATE_FAILED;
    } else if (verdict.state != STATE_OK) {
        verdict.finding = grounds->worst->id;
        print_warning(&text, grounds);
        if (*grounds->phase.text && verdict.state == STATE_SLOW)
            buffer_printf(&text, " Most of it is lost in %s.", grounds->phase.text);
        if (grounds->has_recovered) {
            verdict.state = STATE_SLOW;
            buffer_printf(&text, " Then the job went on.");
        }
    } else {
        verdict.state = judge_account(&text, grounds);
    }
    if (*grounds->unusual.text && (verdict.state == STATE_SLOW || verdict.state >= STATE_PARTIAL))
        buffer_printf(&text, " %s", grounds->unusual.text);
    verdict.message = buffer_take(&text);
    if (grounds->not_split && strstr(verdict.message, grounds->not_split))
        verdict.not_split = grounds->not_split;
    return verdict;
}

void verdict_clear(struct job_verdict *verdict)
{
    free(verdict->message);
    *verdict = (struct job_verdict){ 0 };
}

static struct label gap_of(const struct check_input *input, const struct findings *findings)
{
    const struct cluster *cluster = input->cluster;
    AUTO_CLEAR(index_list_clear) struct index_list lost = { 0 };
    bool has_job = false;
    if (cluster->batch_job_ended)
        return text_label("The job has ended");
    for (size_t i = 0; i < cluster->count; i++)
        if (cluster->nodes[i].link.state != NODE_UP)
            index_list_add(&lost, i);
    if (lost.count)
        return text_label("Out of sight: %s", cluster_names(cluster, lost.items, lost.count).text);
    EACH_PLACEMENT (placement, input->placements) {
        if (!placement->is_other && placement->size > (long)placement->rank_count &&
            !placement->job->was_whole)
            return text_label("Only %zu of the %ld ranks of job %.30s are in sight",
                              placement->rank_count, placement->size, placement->job->name);
        has_job = has_job || !placement->is_other;
    }
    if (findings_position(findings, "hidden-ranks") >= 0)
        return text_label("Ranks may be hidden");
    return text_label("%s", has_job                    ? ending_doubt(cluster).text
                            : cluster->ranks_seen >= 0 ? "The ranks have ended"
                                                       : "No ranks were found");
}

static struct label unusual_text(const struct placement *placement, const struct survey *survey)
{
    return text_label("Not typical: %s uses %.0f%% of a CPU now, and %.0f%% since its start.",
                      placement->job->is_tasks ? "the job"
                                               : text_label("rank %u", survey->unusual.number).text,
                      100 * survey->unusual_now, 100 * survey->unusual_ever);
}

struct verdict_grounds verdict_grounds_of(const struct check_input *input,
                                          const struct findings *findings)
{
    struct verdict_grounds grounds = { input->cluster, findings->count ? findings->items[0] : NULL,
                                       input->accounts->whole, .gap = gap_of(input, findings),
                                       .is_of_placement = input->settings->expectation };
    AUTO_FREE loss_set *told = alloc_zeroed(input->accounts->count, sizeof *told);
    EACH_FINDING (finding, findings) {
        const struct job_account *account =
            accounts_find(input->accounts, input->placements, finding->job);
        if (account)
            told[account - input->accounts->jobs] |= finding->cost.losses;
    }
    for (size_t j = 0; j < input->accounts->count; j++) {
        const struct job_account *account = &input->accounts->jobs[j];
        grounds.untold = fmax(grounds.untold, losses_weight(account->losses, ALL_LOSSES & ~told[j] &
                                                                                 ~account->meant));
        if (account->is_still && account->survey.quiet_ms > grounds.still_ms)
            grounds.still_ms = account->survey.quiet_ms;
        if (!grounds.not_split && account->recent.parts[ACCOUNT_RUNNING] > 0)
            grounds.not_split = placement_not_sampled(&input->placements->jobs[j], input->cluster);
        if (!*grounds.unusual.text && account->survey.unusual_now != account->survey.unusual_ever &&
            !grounds.is_of_placement)
            grounds.unusual = unusual_text(&input->placements->jobs[j], &account->survey);
    }
    return grounds;
}

const char *verdict_not_checked(const struct cluster *cluster,
                                const struct check_settings *settings, const struct check *check)
{
    if (check->is_about_time && settings->expectation)
        return "--expect judges only the placement";
    for (size_t i = 0; check->obstacle && check_is_wanted(check, settings) && i < cluster->count;
         i++) {
        const char *reason = node_counts(&cluster->nodes[i])
                                 ? check_obstacle(check, cluster, &cluster->nodes[i])
                                 : NULL;
        if (reason)
            return reason;
    }
    return NULL;
}
