/* A rank gets nowhere while it only spins in MPI or OpenMP, or while it sleeps until something else
 * wakes it. Where there is no evidence of either, it is taken to move. */
#include "model/progress.h"

#include <math.h>
#include <sys/param.h>

#include "model/device_use.h"
#include "model/thresholds.h"

enum { PART_OF_BUSIEST = 10, MIN_TICKS = 2, SPINS_PER_HANG = 3 };

/* A runtime's own threads wake whatever the program does. */
static bool is_helper(const struct thread *thread)
{
    static const char *const names[] = {
        "C[12] Compiler*",  "VM *",           "G1 *",  "GC *",      "Service Thread",
        "Monitor Deflati*", "Sweeper thread", "cuda*", "jemalloc*", NULL
    };
    return text_matches(thread->name, names);
}

/* A further thread may wake only to try a lock again, as Java's do. */
bool progress_is_awake(const struct process *process, bool did_io)
{
    float busiest = 0;
    EACH_ITEM (struct thread, thread, process->threads, process->thread_count)
        busiest = fmaxf(busiest, thread->ticks);
    EACH_ITEM (struct thread, thread, process->threads, process->thread_count) {
        const bool is_main = thread == process->threads;
        if (thread->stopped ||
            (!is_main && thread->ticks < fmaxf(busiest / PART_OF_BUSIEST, MIN_TICKS)))
            continue;
        const enum wait_kind kind = thread_main_wait(thread);
        if ((thread->is_timed || kind == WAIT_TIMER ||
             (thread->woke && (is_main || did_io || kind != WAIT_LOCK))) &&
            (is_main || !is_helper(thread)))
            return true;
    }
    return false;
}

/* Who called system code is a guess, so a rare sample of that kind proves nothing. */
static bool ran_own_code(const struct sample_counts *counts)
{
    const float own = counts->samples[CODE_OWN];
    return own > counts->in_system[CODE_OWN] ||
           4 * own > counts->samples[CODE_MPI] + counts->samples[CODE_OPENMP];
}

static bool moves(const struct node *node, const struct rank *rank, const struct rank_signs *signs)
{
    const struct sample_counts *counts = &signs->counts;
    if (ran_own_code(counts) || signs->has_new_work || isnan(rank->run) ||
        device_use_gpu_load(node, rank) >= MIN_BUSY_PERCENT)
        return true;
    if (rank->stopped && rank->run < IDLE_BELOW)
        return false;
    if (!rank->process->activity.spin_ms)
        return add_known(rank->run, rank->wait) >= IDLE_BELOW || signs->is_awake;
    const bool stack_stands = signs->stack != STACK_MOVES && signs->stack != STACK_UNREAD;
    const float unseen =
        100 * counts->other_ms / counts->ms - (stack_stands ? rank->process->threads->run : 0);
    return signs->did_io || unseen > MIN_BUSY_PERCENT ||
           stacks_show_progress(&process_details(rank->process)->stacks);
}

/* A rank that polls in the kernel gives few samples, so one sign of spinning lasts a while. */
void progress_update(const struct node *node, const struct rank *rank,
                     const struct rank_signs *signs)
{
    struct rank_activity *activity = &rank->process->activity;
    const int64_t ms = node->sample.interval_ms;
    if (signs->stack == STACK_SPINS || signs->stack == STACK_IN_DOUBT ||
        signs->counts.samples[CODE_MPI] + signs->counts.samples[CODE_OPENMP] > 0)
        activity->spin_ms = (uint16_t)(stacks_hang_ms() / SPINS_PER_HANG);
    else
        activity->spin_ms = activity->spin_ms > ms ? (uint16_t)(activity->spin_ms - ms) : 0;
    activity->is_stack_unread = signs->stack == STACK_UNREAD;
    if (signs->stack != STACK_SILENT)
        activity->is_in_doubt = signs->stack == STACK_IN_DOUBT;
    activity->quiet_ms =
        moves(node, rank, signs) ? 0 : (uint32_t)MIN(activity->quiet_ms + ms, UINT32_MAX);
    if (!activity->quiet_ms && rank->process->details)
        rank->process->details->stacks.last_progress = rank->process->details->stacks.clock;
}
