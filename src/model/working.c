/* A thread is working if it has lately been active for a good part of what the busiest one of its
 * process was. Only such a thread's waits are a loss; all time on a CPU counts, whoever's it is. */
#include "model/working.h"

#include <math.h>

#include "model/thresholds.h"
#include "protocol/runtimes.h"
#include "util/numbers.h"

enum { MEMORY_MS = 5000, PART_OF_BUSIEST = 4 };

float working_weight(int64_t ms)
{
    return 1 - expf(-(float)ms / MEMORY_MS);
}

static inline void add_waits(struct account *time, const struct thread *thread, float percent,
                             bool counts_children)
{
    if (!thread_has_looks(thread)) {
        time->parts[ACCOUNT_OTHER] += percent;
        return;
    }
    for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++)
        if (thread->looks[kind] && (kind != WAIT_CHILD || counts_children))
            time->parts[account_part_of_wait[kind]] += percent * thread_wait_part(thread, kind);
}

void working_fill_up(struct account *time, const struct thread *thread)
{
    const float missing = 100 - account_total(time);
    add_waits(time, thread, missing > 0 ? missing : 0, true);
}

/* A thread that has handed its work to others, and now sleeps until they are done. */
static bool has_handed_over(const struct thread *thread, bool is_main)
{
    const enum wait_kind kind = thread_main_wait(thread);
    return !thread->woke && (kind == WAIT_PIPE_READ || (is_main && kind == WAIT_LOCK));
}

/* Waits for a fast disk are so short that all looks may miss them. */
static void assume_file_if_unseen(struct thread *thread, const struct process *process)
{
    if (thread->woke && !thread->stopped && !thread_has_looks(thread) &&
        add_known(process->read, process->written) > 0)
        thread->looks[WAIT_FILE] = 1;
}

/* From where on a thread is working. An OpenMP thread with little to do is no helper. */
static float update_activity(struct process *process, float weight, bool has_openmp)
{
    const float brief = process->ended_threads + process->ended_children;
    process->brief += (brief - process->brief) * (process->samples > 2 ? weight : 1);
    float busiest = process->brief < 100 ? process->brief : 100, sum = 0;
    for (struct thread *thread = process->threads;
         thread < process->threads + process->thread_count; thread++) {
        assume_file_if_unseen(thread, process);
        const float active = thread_active(thread);
        if (isnan(active))
            continue;
        thread->active =
            isnan(thread->active) ? active : thread->active + (active - thread->active) * weight;
        busiest = thread->active > busiest ? thread->active : busiest;
        sum += thread->active;
    }
    if (sum < IDLE_BELOW)
        return INFINITY;
    return has_openmp ? fminf(busiest / PART_OF_BUSIEST, IDLE_BELOW) : busiest / PART_OF_BUSIEST;
}

/* A wait for a child is not counted, since the child's own time is. */
void working_add_process(struct working *working, struct process *process, int64_t ms, float weight)
{
    const float ticks_per_percent = (float)ms * TICKS_PER_SECOND / 100000;
    const bool has_openmp = process->program->runtimes >> RUNTIME_OPENMP & 1;
    const float least = update_activity(process, weight, has_openmp);
    const float ran = add_known(process->run, process->ended_children);
    working->time.parts[ACCOUNT_RUNNING] += ran;
    working->time.parts[ACCOUNT_QUEUED] += isnan(process->wait) ? 0 : process->wait;
    working->time.lacks_queued |=
        isnan(process->wait) && process->thread_count && !isnan(process->threads->run);
    working->has_openmp |= has_openmp;
    working->ticks += process->ticks += ran * ticks_per_percent;
    for (struct thread *thread = process->threads;
         thread < process->threads + process->thread_count; thread++) {
        if (isnan(thread->run))
            continue;
        thread->ticks += thread->run * ticks_per_percent;
        working->busiest = thread->run > working->busiest ? thread->run : working->busiest;
        if (less_or_unknown(thread->active, least))
            continue;
        const float blocked = thread_blocked(thread);
        if (blocked >= 100 && has_handed_over(thread, thread == process->threads))
            continue;
        working->threads++;
        add_waits(&working->time, thread, blocked, false);
    }
}
