/* How what is watched has ended, in words. */
#include "facts/ending_text.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "model/stacks.h"
#include "util/alloc.h"
#include "util/buffer.h"

/* Where all ranks were told to end, it does not matter which was the quickest. */
const struct death *ending_culprit(const struct cluster *cluster)
{
    const struct death *first = &cluster->ending.first;
    if (!first->job || signal_is_crash(first->signal))
        return first->job ? first : NULL;
    const bool was_told =
        first->signal == SIGTERM || first->signal == SIGINT || first->signal == SIGHUP;
    if (first->is_tie || (cluster->ending.cause && cluster->ending.cause != END_MEMORY) ||
        (was_told &&
         (!cluster->command_end.has_status || WIFSIGNALED(cluster->command_end.status))))
        return NULL;
    const bool was_passed_over =
        first->job->is_tasks && cluster->command_end.is_known &&
        cluster->command_end.ms > first->at + 2 * (int64_t)cluster->interval_ms;
    return death_is_failure(first) || (cluster->command_failed && !was_passed_over) ? first : NULL;
}

int ending_signal(const struct cluster *cluster)
{
    const struct death *first = ending_culprit(cluster);
    return first && (first->signal || first->status > 0)
               ? first->signal
               : command_end_signal(&cluster->command_end);
}

bool ending_is_failure(const struct cluster *cluster)
{
    return cluster->command_failed || cluster->ending.cause ||
           death_is_failure(&cluster->ending.first);
}

/* By then, ranks that need the one that has gone are seen to wait for it. */
struct label ending_doubt(const struct cluster *cluster)
{
    const struct death *first = &cluster->ending.first;
    if (!first->job || !death_is_unseen(first) || cluster->command_end.is_known ||
        cluster->now - first->at > stacks_hang_ms() / 3)
        return text_label("%s", "");
    EACH_NODE (node, cluster)
        EACH_RANK (rank, node)
            if (rank->job == first->job)
                return text_label("Rank %ld has just ended before the others, and how was not seen",
                                  first->rank);
    return text_label("%s", "");
}

struct label ending_failed_step(const struct cluster *cluster)
{
    const struct death *first = &cluster->ending.first;
    if (!first->job || first->status <= 0 || first->signal || ending_is_failure(cluster))
        return text_label("%s", "");
    return text_label("%.30s exited with status %d after %s", first->command, first->status,
                      text_duration((double)first->at / 1000).text);
}

static struct label signal_text(int signal)
{
    return signal_is_crash(signal)
               ? text_label("%s (%s)", signal_name(signal).text, strsignal(signal))
               : signal_name(signal);
}

static void print_death(struct buffer *text, const struct cluster *cluster,
                        const struct death *first)
{
    const char *node = cluster->nodes[first->node].name;
    const struct label after = text_duration((double)first->at / 1000);
    if (first->job->is_tasks)
        buffer_printf(text, "%s on %s", first->command, node);
    else
        buffer_printf(text, "Rank %ld on %s", first->rank, node);
    if (first->signal)
        buffer_printf(text, " %s %s after %s.",
                      signal_is_crash(first->signal) ? "died of" : "was killed by",
                      signal_text(first->signal).text, after.text);
    else if (first->status > 0)
        buffer_printf(text, " was the first to fail, with status %d, after %s.", first->status,
                      after.text);
    else
        buffer_printf(text, " was the first to end, after %s. How was not seen.", after.text);
    if (first->killed_after)
        buffer_printf(text, " Then %s %s killed.",
                      text_count(first->killed_after, "other rank").text,
                      first->killed_after == 1 ? "was" : "were");
}

static void print_command(struct buffer *text, const struct command_end *end, bool knows_rank,
                          bool knows_more)
{
    const int signal = command_end_signal(end);
    const struct label after =
        end->is_known && !knows_rank
            ? text_label(" after %s", text_duration((double)end->ms / 1000).text)
            : text_label("%s", "");
    if (!end->has_status)
        buffer_append(text, " ", "The command failed.");
    else if (WIFSIGNALED(end->status))
        buffer_append(text, " ", "The command %s %s%s.",
                      signal_is_crash(signal) ? "died of" : "was ended by",
                      signal_text(signal).text, after.text);
    else if (signal)
        buffer_append(text, " ", "The command failed%s with status %d, which stands for %s.",
                      after.text, WEXITSTATUS(end->status), signal_text(signal).text);
    else
        buffer_append(text, " ", "The command failed%s with status %d.%s", after.text,
                      WEXITSTATUS(end->status), knows_more ? "" : " Why was not seen.");
}

static void print_cause(struct buffer *text, const struct cluster *cluster)
{
    static const char *const words[END_CAUSES] = { [END_TIME_LIMIT] = "reached its time limit",
                                                   [END_CANCELLED] = "was cancelled",
                                                   [END_PREEMPTED] = "was preempted",
                                                   [END_NODE_FAILURE] = "lost a node",
                                                   [END_MEMORY] = "ran out of memory" };
    const long limit = cluster->ending.cause == END_TIME_LIMIT ? cluster->info->details.limit : 0;
    const long elapsed = limit ? -1 : session_info_elapsed(cluster->info, cluster->now);
    buffer_append(text, " ", "The job %s", words[cluster->ending.cause]);
    if (limit || elapsed > 0)
        buffer_printf(text, " %s %s", limit ? "of" : "after",
                      text_duration((double)(limit ? limit : elapsed)).text);
    buffer_printf(text, ".");
}

char *ending_text(const struct cluster *cluster)
{
    const struct death *first = ending_culprit(cluster);
    const struct death *one = &cluster->ending.first;
    const bool died_together =
        !first && (one->signal || one->status > 0) && one->is_tie && !cluster->ending.cause;
    struct buffer text = { 0 };
    if (first)
        print_death(&text, cluster, first);
    if (died_together && one->signal)
        buffer_printf(&text, "Several ranks were killed at once, by %s.",
                      signal_name(one->signal).text);
    else if (died_together)
        buffer_printf(&text, "Several ranks failed at once, one with status %d.", one->status);
    if (cluster->ending.cause)
        print_cause(&text, cluster);
    else if (cluster->command_failed && !(first && (first->signal || first->status > 0)))
        print_command(&text, &cluster->command_end, first,
                      first || died_together || cluster->ending.instruction);
    if (cluster->ending.instruction)
        buffer_printf(&text, " %s", cluster->ending.instruction);
    return buffer_take(&text);
}

char *ending_advice(const struct cluster *cluster)
{
    const struct death *first = ending_culprit(cluster);
    const int signal = ending_signal(cluster);
    if (signal == SIGILL || cluster->ending.instruction)
        return alloc_string(
            "'ranktop arch PROGRAM' tells on which nodes it runs, and what to build for.");
    if (!first && cluster->ending.cause == END_TIME_LIMIT)
        return alloc_string(
            "If it made progress to the end, ask for more time, or let it write a checkpoint.");
    if (!first && cluster->ending.cause)
        return alloc_string("The scheduler's last lines in the job's output tell more.");
    return alloc_printf(
        "Look in the job's output for the last words of %s.%s",
        !first                 ? "the command"
        : first->job->is_tasks ? first->command
                               : text_label("rank %ld", first->rank).text,
        signal == SIGKILL ? " ranktop saw no kill for memory; the kernel's log would tell." : "");
}
