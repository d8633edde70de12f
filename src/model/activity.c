/* What a rank is doing. */
#include "model/activity.h"

#include <string.h>

#include "util/alloc.h"

const char *const rank_state_names[] = { "running", "sleeping", "blocked", "stopped", NULL };

static struct rank_samples *samples_of(const struct rank *rank)
{
    return rank->can_classify_samples ? rank->process->sampled : NULL;
}

/* What a sample's rows say of all processes of a rank. */
struct rank_interval {
    struct sample_counts counts;
    bool did_io; /* known only if it ran none of its own code */
    bool woke;   /* the main thread ran */
};

static void add_interval(const struct rank *rank, const struct rank_interval *rows,
                         int64_t interval_ms, float kept)
{
    struct rank_samples *samples = samples_of(rank);
    struct sample_counts *last = &samples->last;
    *last = rows->counts;
    const float ms = (float)interval_ms, sampled_ms = last->user_ms + last->system_ms;
    const float other_ms = isnan(rank->run) ? 0 : rank->run * ms / 100 - sampled_ms;
    last->other_ms = other_ms > 0 ? other_ms : 0;
    last->ms = ms;
    sample_counts_add(&samples->recent, kept, last);
    samples->asleep_ms = rows->woke ? 0 : samples->asleep_ms + interval_ms;
    samples->quiet_ms += interval_ms;
    if (rows->did_io || last->samples[CODE_OWN] > 0 || 100 * other_ms > MIN_BUSY_PERCENT * ms) {
        struct process_details *details = rank->process->details;
        samples->quiet_ms = 0;
        if (details)
            details->stacks.last_progress = details->stacks.clock;
    }
}

void activity_update(struct node *node, const struct rows *samples)
{
    AUTO_FREE struct rank_interval *by_rank = alloc_zeroed(node->ranks.count, sizeof *by_rank);
    for (size_t i = 0, near = 0; i < samples->count; i++) {
        const int64_t *row = samples->values + i * SAMPLES_COLUMNS;
        struct process *process = process_list_find_near(&node->processes, row[SAMPLES_PID], &near);
        if (!process || process->rank < 0)
            continue;
        struct rank_interval *rows = &by_rank[process->rank];
        sample_counts_add_row(&rows->counts, row);
        rows->did_io = rows->did_io || row[SAMPLES_DID_IO];
        if (node->ranks.items[process->rank].process != process)
            continue;
        rows->woke = row[SAMPLES_WOKE];
        if (!process->sampled)
            process->sampled = alloc_zeroed(1, sizeof *process->sampled);
    }
    const bool has_figures = node->sample.interval_ms && node->link.capabilities >> CAN_SAMPLE & 1;
    const float kept = sample_counts_kept(node->sample.interval_ms);
    for (size_t i = 0; has_figures && i < node->ranks.count; i++)
        if (samples_of(&node->ranks.items[i]))
            add_interval(&node->ranks.items[i], &by_rank[i], node->sample.interval_ms, kept);
    for (struct node_job *own = node->ranks.jobs; own < node->ranks.jobs + node->ranks.job_count;
         own++) {
        own->quiet_ms = INT64_MAX;
        for (size_t i = own->first; own->quiet_ms && i < own->first + own->count; i++)
            if (activity_quiet_ms(&node->ranks.items[i]) < own->quiet_ms)
                own->quiet_ms = activity_quiet_ms(&node->ranks.items[i]);
    }
}

void activity_note_gap(struct node *node, int64_t ms)
{
    if (ms <= stacks_hang_ms() / 6)
        return;
    for (size_t i = 0; i < node->processes.count; i++)
        if (node->processes.items[i]->sampled)
            node->processes.items[i]->sampled->quiet_ms =
                node->processes.items[i]->sampled->asleep_ms = 0;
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
    const float own = share_of(activity_recent(rank), CODE_OWN);
    return isnan(own) ? 0 : 1 - own / 100;
}

int64_t activity_quiet_ms(const struct rank *rank)
{
    return samples_of(rank) ? samples_of(rank)->quiet_ms : 0;
}

/* A sleep that is broken off now and then may be a loop that does get somewhere. */
const struct stack *activity_stuck_at(const struct rank *rank)
{
    if (activity_quiet_ms(rank) < stacks_hang_ms())
        return NULL;
    const struct stack *stack = stacks_only_since_progress(&process_details(rank->process)->stacks);
    return stack && (stack_is_in_mpi(stack) || samples_of(rank)->asleep_ms >= stacks_hang_ms())
               ? stack
               : NULL;
}

static const char *failure_text(const struct node *node)
{
    if (strcmp(node->sample.unsampled, "memory") == 0)
        return "there is too little locked memory; a site can raise kernel.perf_event_mlock_kb or "
               "'ulimit -l'";
    if (strcmp(node->sample.unsampled, "files") == 0)
        return "the probe has too many open files; a site can raise 'ulimit -H -n'";
    if (strcmp(node->sample.unsampled, "denied") != 0)
        return "the kernel has no perf events";
    if (node->machine.system.paranoia > 2)
        return "the kernel refuses it; a site can set kernel.perf_event_paranoid=2";
    return "seccomp or a security module refuses perf_event_open; a site can allow it";
}

const char *activity_not_sampled(const struct cluster *cluster, const struct node *node)
{
    if (!cluster->info->samples)
        return "sampling is off";
    if (!(node->link.capabilities >> CAN_SAMPLE & 1))
        return "it needs the native probe, which a site can install for --probe PATH";
    if (node->sample.unsampled)
        return failure_text(node);
    EACH_RANK (rank, node)
        if (rank->can_classify_samples)
            return NULL;
    return node->ranks.count ? "no rank has loaded an MPI library; one that is linked statically "
                               "cannot be told from the program"
                             : NULL;
}
