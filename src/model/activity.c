/* What a rank is doing. */
#include "model/activity.h"

#include <string.h>

const char *const rank_state_names[] = { "running", "sleeping", "blocked", "stopped", NULL };

static struct process_samples *samples_of(const struct rank *rank)
{
    return rank->has_runtime ? rank->process->sampled : NULL;
}

static void add_interval(const struct node *node, const struct rank *rank, bool did_io)
{
    struct process_samples *samples = samples_of(rank);
    struct sample_counts *last = &samples->rank_last;
    const float ms = (float)node->interval_ms, sampled_ms = last->user_ms + last->system_ms;
    const float other_ms = isnan(rank->run) ? 0 : rank->run * ms / 100 - sampled_ms;
    last->other_ms = fmaxf(other_ms, 0);
    last->ms = ms;
    sample_counts_add(&samples->recent, sample_counts_kept(node->interval_ms), last);
    samples->asleep_ms = samples->woke ? 0 : samples->asleep_ms + node->interval_ms;
    samples->quiet_ms += node->interval_ms;
    if (did_io || last->samples[CODE_OWN] > 0 || 100 * other_ms > MIN_BUSY_PERCENT * ms) {
        samples->quiet_ms = 0;
        rank->process->stacks.last_progress = rank->process->stacks.clock;
    }
}

void activity_update(struct node *node)
{
    if (!node->interval_ms || !(node->capabilities >> CAN_SAMPLE & 1))
        return;
    for (size_t i = 0; i < node->rank_count; i++)
        if (samples_of(&node->ranks[i]))
            samples_of(&node->ranks[i])->rank_last = (struct sample_counts){ 0 };
    for (size_t i = 0; i < node->process_count; i++) {
        const struct process *process = node->processes[i];
        struct process_samples *own =
            process->rank >= 0 ? samples_of(&node->ranks[process->rank]) : NULL;
        if (own && process->sampled) {
            sample_counts_add(&own->rank_last, 1, &process->sampled->last);
            own->did_io = own->did_io || process->sampled->did_io;
        }
    }
    for (size_t i = 0; i < node->rank_count; i++)
        if (samples_of(&node->ranks[i]))
            add_interval(node, &node->ranks[i], samples_of(&node->ranks[i])->did_io);
}

enum rank_state activity_state(const struct rank *rank)
{
    if (rank->stopped)
        return RANK_STOPPED;
    if (rank->process->is_blocked)
        return RANK_BLOCKED;
    if (isnan(rank->run))
        return RANK_STATE_UNKNOWN;
    return add_known(rank->run, rank->wait) >= IDLE_BELOW ? RANK_RUNNING : RANK_SLEEPING;
}

bool activity_is_sampled(const struct rank *rank)
{
    return samples_of(rank) != NULL;
}

const struct sample_counts *activity_recent(const struct rank *rank)
{
    static const struct sample_counts none;
    return samples_of(rank) ? &samples_of(rank)->recent : &none;
}

struct shares activity_shares(const struct rank *rank)
{
    return shares_of(activity_recent(rank));
}

float activity_waiting(const struct rank *rank)
{
    const struct shares shares = activity_shares(rank);
    return shares_are_known(&shares) ? 1 - shares.percent[CODE_OWN] / 100 : 0;
}

int64_t activity_quiet_ms(const struct rank *rank)
{
    return samples_of(rank) ? samples_of(rank)->quiet_ms : 0;
}

/* A sleep that is broken off now and then may be a loop that does get somewhere. */
const struct stack *activity_stuck_at(const struct rank *rank)
{
    if (activity_quiet_ms(rank) < STUCK_MS)
        return NULL;
    const struct stack *stack = stacks_only_since_progress(&rank->process->stacks);
    return stack && (stack_is_in_mpi(stack) || samples_of(rank)->asleep_ms >= STUCK_MS) ? stack
                                                                                        : NULL;
}

static const char *failure_text(const struct node *node)
{
    if (strcmp(node->unsampled, "memory") == 0)
        return "there is too little locked memory; a site can raise kernel.perf_event_mlock_kb or "
               "'ulimit -l'";
    if (strcmp(node->unsampled, "files") == 0)
        return "the probe has too many open files; a site can raise 'ulimit -H -n'";
    if (strcmp(node->unsampled, "denied") != 0)
        return "the kernel has no perf events";
    if (node->system.paranoia > 2)
        return "the kernel refuses it; a site can set kernel.perf_event_paranoid=2";
    return "seccomp or a security module refuses perf_event_open; a site can allow it";
}

const char *activity_not_sampled(const struct cluster *cluster, const struct node *node)
{
    if (!cluster->info->samples)
        return "sampling is off";
    if (!(node->capabilities >> CAN_SAMPLE & 1))
        return "it needs the native probe, which a site can install for --probe PATH";
    if (node->unsampled)
        return failure_text(node);
    for (size_t i = 0; i < node->rank_count; i++)
        if (node->ranks[i].has_runtime)
            return NULL;
    return node->rank_count ? "no rank has loaded an MPI library; one that is linked statically "
                              "cannot be told from the program"
                            : NULL;
}
