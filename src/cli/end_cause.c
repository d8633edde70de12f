/* Asks the scheduler why it has ended a job, and the program why it got SIGILL. */
#include "cli/end_cause.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "cli/binary_check.h"
#include "facts/ending_text.h"
#include "registry/job_record.h"
#include "util/alloc.h"

enum {
    ASK_MS = 2000,
    MOST_ASKS = 6,
    PAUSE_US = 500000,
    LIMIT_WITHIN_SECONDS = 2,
    MOST_FEATURES = 4
};

static enum end_cause cause_of(enum ranktop_job_state state)
{
    static const enum end_cause causes[] = { [RANKTOP_JOB_TIME_LIMIT] = END_TIME_LIMIT,
                                             [RANKTOP_JOB_CANCELLED] = END_CANCELLED,
                                             [RANKTOP_JOB_PREEMPTED] = END_PREEMPTED,
                                             [RANKTOP_JOB_NODE_FAILURE] = END_NODE_FAILURE,
                                             [RANKTOP_JOB_OUT_OF_MEMORY] = END_MEMORY };
    return causes[state];
}

/* A job is still ending for as long as `run` is in it. That it ends while its script runs, and for
 * no reason of the scheduler's, means that it was cancelled. */
static enum end_cause ask_scheduler(const struct session *session, bool is_inside)
{
    const struct session_info *info = session->cluster->info;
    const bool is_at_limit =
        info->details.limit &&
        session_info_elapsed(info, session->cluster->now) + LIMIT_WITHIN_SECONDS >=
            info->details.limit;
    struct job_record record;
    for (int asks = 1; job_record_ask(&record, session->source.registry, info->scheduler,
                                      info->batch_job, ASK_MS);
         asks++) {
        if (record.known.state > RANKTOP_JOB_ENDING)
            return cause_of(record.known.state);
        if (record.known.state == RANKTOP_JOB_ENDING && is_inside)
            return is_at_limit ? END_TIME_LIMIT : END_CANCELLED;
        if (record.known.state != RANKTOP_JOB_ENDING || asks == MOST_ASKS)
            break;
        usleep(PAUSE_US);
    }
    return is_inside && is_at_limit ? END_TIME_LIMIT : END_UNTOLD;
}

static void print_gaps(struct buffer *text, const struct cluster *cluster,
                       const struct outcome *outcome, const size_t *only)
{
    const struct binary_judgement *judgement = &outcome->judgement;
    const size_t count = only ? 1 : outcome->nodes.count;
    buffer_printf(text, "the CPU%s of %s lack%s ", count == 1 ? "" : "s",
                  cluster_names(cluster, only ? only : outcome->nodes.items, count).text,
                  count == 1 ? "s" : "");
    for (size_t i = 0; i < judgement->gap_count && i < MOST_FEATURES; i++)
        if (strcmp(judgement->gaps[i].file, judgement->gaps->file) == 0)
            buffer_printf(text, "%s%s", i ? ", " : "", judgement->gaps[i].flag);
    buffer_printf(text, ", which %s uses in %s.", judgement->gaps->file, judgement->gaps->function);
}

/* Returns whether the file is a program. `only` is the node on which it died, or NULL. */
static bool judge_program(struct buffer *text, const struct cluster *cluster, const char *path,
                          const size_t *only)
{
    struct error ignored;
    struct binary *binary = binary_open(path, &ignored);
    if (!binary)
        return false;
    struct verdicts verdicts = verdicts_create(binary, cluster);
    for (size_t i = 0; !text->len && i < verdicts.outcome_count; i++) {
        const struct outcome *outcome = &verdicts.outcomes[i];
        if (outcome->judgement.verdict >= VERDICT_LIKELY_FAILS && outcome->judgement.gap_count &&
            (!only || verdicts.outcome_of[*only] == i))
            print_gaps(text, cluster, outcome, only);
    }
    verdicts_clear(&verdicts);
    binary_destroy(binary);
    return true;
}

/* A program that dies at its start was never seen, but its command line names it. */
static void explain_instruction(struct session *session, char *const *command, bool is_sure)
{
    const struct cluster *cluster = session->cluster;
    const struct death *first = ending_culprit(cluster);
    const size_t *only = first ? &first->node : NULL;
    AUTO_CLEAR(buffer_clear) struct buffer text = { 0 };
    const bool is_judged = first && first->path && judge_program(&text, cluster, first->path, only);
    for (char *const *word = command; !is_judged && !text.len && word && *word; word++)
        if (**word != '-' && (!strchr(*word, '/') || access(*word, X_OK) == 0) &&
            access(text_label("%s/.", *word).text, F_OK) < 0 &&
            !registry_is_helper(session->source.registry, basename(*word)))
            judge_program(&text, cluster, *word, only);
    if (!text.len && !is_sure)
        return;
    AUTO_FREE char *cause =
        alloc_printf(INSTRUCTION_CAUSE "%s%s",
                     !text.len ? ""
                     : is_sure ? "The cause: "
                               : "An illegal instruction is likely: ",
                     text.len ? text.data : "Which instruction it was could not be seen.");
    live_note_cause(session->live, cause);
}

void end_cause_find(struct session *session, char *const *command)
{
    const struct cluster *cluster = session->cluster;
    const int signal = ending_signal(cluster);
    const bool may_be_ended = cluster->batch_job_ended || cluster->command_end.was_told_to_end ||
                              (cluster->command_failed && !signal_is_crash(signal)) ||
                              (!command && cluster_count_state(cluster, NODE_UP) < cluster->count);
    const enum end_cause cause =
        cluster->info->batch_job && may_be_ended ? ask_scheduler(session, command) : END_UNTOLD;
    if (cause)
        live_note_cause(session->live, end_cause_names[cause]);
    const struct death *first = ending_culprit(cluster);
    if (signal == SIGILL || (!cause && !(first && (first->signal || first->status > 0)) &&
                             command_end_may_be_illegal(&cluster->command_end)))
        explain_instruction(session, command, signal == SIGILL);
    live_close_if_failed(session->live);
}
