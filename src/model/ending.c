/* Tells the first rank to die from those that follow it. */
#include "model/ending.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "util/numbers.h"

/* Nodes' clocks differ by a little. A rank that ends long before a failure has just finished. */
enum {
    CLOCK_ERROR_US = 5000,
    OVERTAKEN_US = 50000,
    FINISHED_MS = 2000,
    SIGNAL_STATUS = 128,
    LAST_SIGNAL = 31
};

const char *const end_cause_names[END_CAUSES] = { NULL,        "time-limit",   "cancelled",
                                                  "preempted", "node-failure", "out-of-memory" };

bool signal_is_crash(int signal)
{
    return signal == SIGSEGV || signal == SIGILL || signal == SIGBUS || signal == SIGFPE ||
           signal == SIGABRT || signal == SIGTRAP || signal == SIGSYS || signal == SIGXCPU ||
           signal == SIGXFSZ;
}

bool death_is_failure(const struct death *death)
{
    return death->job && (signal_is_crash(death->signal) || death->signal == SIGKILL ||
                          (death->status > 0 && death->has_mpi));
}

bool death_is_unseen(const struct death *death)
{
    return !death->signal && death->status < 0;
}

struct label signal_name(int signal)
{
    static const char *const names[] = {
        [SIGHUP] = "HUP",   [SIGINT] = "INT",   [SIGQUIT] = "QUIT", [SIGILL] = "ILL",
        [SIGTRAP] = "TRAP", [SIGABRT] = "ABRT", [SIGBUS] = "BUS",   [SIGFPE] = "FPE",
        [SIGKILL] = "KILL", [SIGUSR1] = "USR1", [SIGSEGV] = "SEGV", [SIGUSR2] = "USR2",
        [SIGPIPE] = "PIPE", [SIGALRM] = "ALRM", [SIGTERM] = "TERM", [SIGXCPU] = "XCPU",
        [SIGXFSZ] = "XFSZ", [SIGSYS] = "SYS",
    };
    return signal > 0 && (size_t)signal < COUNT_OF(names) && names[signal]
               ? text_label("SIG%s", names[signal])
               : text_label("signal %d", signal);
}

int command_end_signal(const struct command_end *end)
{
    if (!end->has_status || WIFSIGNALED(end->status))
        return end->has_status ? WTERMSIG(end->status) : 0;
    const int signal = WEXITSTATUS(end->status) - SIGNAL_STATUS;
    return signal > 0 && signal <= LAST_SIGNAL ? signal : 0;
}

/* Hydra's status is the signal's number. srun's may be that of the ranks that it has killed. */
bool command_end_may_be_illegal(const struct command_end *end)
{
    const int signal = command_end_signal(end);
    return signal == SIGILL ||
           (end->has_status && WIFEXITED(end->status) &&
            (WEXITSTATUS(end->status) == SIGILL || signal == SIGTERM || signal == SIGKILL));
}

/* Higher is likelier to be the cause, and not what a launcher does to the rest. */
static int gravity_of(const struct death *death)
{
    if (signal_is_crash(death->signal))
        return 3;
    return death->status > 0 ? 2 : death_is_unseen(death);
}

static bool was_killed(const struct death *death)
{
    return death->signal == SIGTERM || death->signal == SIGKILL;
}

/* Below 0 if the first was earlier, and 0 if that cannot be told. A launcher can be so quick to
 * kill the others that they end before the rank that has failed. */
static int order_of(const struct death *a, const struct death *b, int interval_ms)
{
    if (a->when_us < 0 || b->when_us < 0)
        return 2 * llabs(a->at - b->at) < interval_ms ? 0 : COMPARE(a->at, b->at);
    const int error_us =
        was_killed(a) != was_killed(b) || (a->signal == SIGTERM && b->signal == SIGTERM)
            ? OVERTAKEN_US
        : a->node != b->node || death_is_unseen(a) || death_is_unseen(b) ? CLOCK_ERROR_US
                                                                         : 0;
    return llabs(a->when_us - b->when_us) < error_us ? 0 : COMPARE(a->when_us, b->when_us);
}

static bool replaces(const struct death *fresh, const struct death *first, int interval_ms)
{
    if (!first->job)
        return true;
    if (fresh->job != first->job || fresh->job->is_tasks)
        return !death_is_failure(first) &&
               (!death_is_unseen(fresh) || death_is_unseen(first) ||
                (!first->job->is_tasks && fresh->at > first->at + FINISHED_MS));
    if (death_is_unseen(first) && fresh->rank == first->rank) /* the rank's script had gone on */
        return true;
    const int order = order_of(fresh, first, interval_ms);
    if (death_is_unseen(first) && (signal_is_crash(fresh->signal) ||
                                   (fresh->status > 0 && fresh->at > first->at + FINISHED_MS)))
        return true;
    if (death_is_unseen(fresh) && signal_is_crash(first->signal))
        return false;
    return order ? order < 0 : gravity_of(fresh) > gravity_of(first);
}

static void death_clear(struct death *death)
{
    if (death->job)
        death->job->references--;
    free(death->command);
    free(death->path);
    *death = (struct death){ 0 };
}

/* A script's brief commands fail all the time, and a pipeline's first stage may end by SIGPIPE. */
static bool counts(const struct rank *rank, const struct message_exit *exit)
{
    if (rank->job->is_tasks)
        return (signal_is_crash(exit->signal) || exit->status > 0) && rank->process->has_worked;
    return exit->signal ? exit->signal != SIGPIPE : exit->status != 0;
}

void ending_note_exit(struct ending *ending, const struct session_info *info,
                      const struct node *node, size_t index, const struct message *gone,
                      int64_t now)
{
    const struct rank *rank = node_rank_of(node, gone->pid);
    const struct message_exit *exit = &gone->exit;
    struct death *first = &ending->first;
    if (!rank || rank->process->pid != gone->pid || node->same_as || node->link.leader ||
        !counts(rank, exit) || !process_is_watched(info, node, rank->process))
        return;
    struct death fresh = { rank->job,
                           rank->number,
                           index,
                           exit->signal,
                           exit->status,
                           now > exit->ago_ms ? now - exit->ago_ms : 0,
                           .when_us = exit->when_us,
                           .has_mpi = rank->has_mpi && !rank->job->is_tasks };
    const bool is_of_same_job = first->job == fresh.job,
               is_tie = is_of_same_job && !order_of(&fresh, first, info->interval_ms) &&
                        gravity_of(&fresh) == gravity_of(first);
    if (!replaces(&fresh, first, info->interval_ms)) {
        first->killed_after += is_of_same_job && was_killed(&fresh);
        first->is_tie |= is_tie;
        return;
    }
    const char *path = rank->process->program->described.program;
    fresh.killed_after = is_of_same_job ? first->killed_after + was_killed(first) : 0;
    fresh.command = alloc_string(rank->process->program->command);
    fresh.path = alloc_string(path && *path == '/' ? path : NULL);
    fresh.job->references++;
    death_clear(first);
    *first = fresh;
}

/* A rank may be a script that runs one program after another. */
void ending_note_ranks(struct ending *ending, const struct node *node, size_t index, int64_t now)
{
    struct death *first = &ending->first;
    if (!first->job || first->node != index || !death_is_unseen(first) || first->job->is_tasks ||
        now <= first->at + FINISHED_MS)
        return;
    EACH_RANK (rank, node)
        if (rank->job == first->job && rank->number == first->rank)
            death_clear(first);
}

void ending_read_cause(struct ending *ending, const char *text)
{
    for (enum end_cause cause = END_UNTOLD + 1; cause < END_CAUSES; cause++)
        if (strcmp(text, end_cause_names[cause]) == 0)
            ending->cause = cause;
    if (text_starts(text, INSTRUCTION_CAUSE))
        alloc_replace(&ending->instruction, text + strlen(INSTRUCTION_CAUSE));
}

void ending_clear(struct ending *ending)
{
    death_clear(&ending->first);
    free(ending->instruction);
    *ending = (struct ending){ 0 };
}
