/* What a rank is doing. */
#include "model/activity.h"

#include <string.h>

#include "model/device_use.h"
#include "model/progress.h"
#include "model/working.h"
#include "util/alloc.h"

const char *const rank_state_names[] = { "running", "sleeping", "blocked", "stopped", NULL };

/* What a sample says of all processes of a rank. */
struct rank_interval {
    struct rank_signs signs;
    struct working working;
    int processes;
    bool has_row, row_woke; /* of `samples`, for the process that stands for the rank */
};

/* Either row may be NULL. */
static void read_signs(struct rank_interval *own, bool stands_for_rank, const int64_t *samples,
                       const int64_t *stack_sign)
{
    if (samples) {
        sample_counts_add_row(&own->signs.counts, samples);
        own->signs.did_io |= samples[SAMPLES_DID_IO] > 0;
    }
    if (!stands_for_rank)
        return;
    own->has_row = samples;
    own->row_woke = samples && samples[SAMPLES_WOKE];
    own->signs.stack =
        stack_sign && stack_sign[1] < STACK_MOVES ? (enum stack_sign)stack_sign[1] : STACK_MOVES;
}

/* Returns what the job's processes did that work for no rank. */
static struct rank_interval read_processes(struct node *node, const struct message_sample *sample,
                                           struct rank_interval *by_rank)
{
    struct row_cursor samples = rows_cursor(sample->samples, SAMPLES_COLUMNS),
                      stack_signs = rows_cursor(sample->stack_signs, 2);
    const int64_t ms = node->sample.interval_ms;
    const float weight = working_weight(ms);
    struct rank_interval rest = { 0 };
    for (size_t i = 0; i < node->processes.count; i++) {
        struct process *process = node->processes.items[i];
        if (process->rank < 0 && !process->is_of_job)
            continue;
        struct rank_interval *own = process->rank < 0 ? &rest : &by_rank[process->rank];
        working_add_process(&own->working, process, ms, weight);
        own->processes++;
        own->signs.has_new_work |= process->samples <= 1 || process->ended_children > 0;
        if (process->rank >= 0)
            read_signs(own, node->ranks.items[process->rank].process == process,
                       rows_next_of(&samples, process->pid),
                       rows_next_of(&stack_signs, process->pid));
    }
    EACH_PROCESS (process, node) {
        struct rank_signs *signs = process->rank < 0 ? &rest.signs : &by_rank[process->rank].signs;
        if (signs->counts.samples[CODE_OWN] <= signs->counts.in_system[CODE_OWN] &&
            (process->rank >= 0 || process->is_of_job) && !signs->is_awake)
            signs->is_awake = progress_is_awake(process, signs->did_io);
    }
    return rest;
}

static void add_samples(const struct rank *rank, struct rank_interval *own, float ms, float kept)
{
    struct rank_activity *activity = &rank->process->activity;
    struct sample_counts *last = &own->signs.counts;
    const float other_ms = rank->run * ms / 100 - last->user_ms - last->system_ms;
    last->other_ms = other_ms > 0 ? other_ms : 0;
    last->ms = ms;
    if (!activity_is_sampled(rank))
        return;
    sample_counts_add(&activity->counts, kept, last);
    const float own_percent = share_of(&activity->counts, CODE_OWN);
    activity->waiting = own_percent < 100 ? 1 - own_percent / 100 : 0;
}

/* An interval's few samples are rough, but right on average. */
static struct usual_time split_running(const struct rank *rank, const struct rank_interval *own)
{
    const struct rank_activity *activity = activity_of(rank);
    const float *time = own->working.time.parts, running = time[ACCOUNT_RUNNING];
    const struct sample_counts *counts =
        shares_have_any(&own->signs.counts) ? &own->signs.counts : &activity->counts;
    struct usual_time split = { .queued = time[ACCOUNT_QUEUED], .other = time[ACCOUNT_OTHER] };
    if (activity_is_sampled(rank) && shares_have_any(counts)) {
        split.running[ACCOUNT_WORK] = running * share_roughly(counts, CODE_OWN);
        split.running[ACCOUNT_MPI] = running * share_roughly(counts, CODE_MPI);
        split.running[ACCOUNT_OPENMP] = running * share_roughly(counts, CODE_OPENMP);
    } else if (activity->may_spin) {
        split.running[ACCOUNT_RUNNING] = running;
    } else {
        split.running[ACCOUNT_WORK] = running;
    }
    return split;
}

/* A runtime waits for its GPU in whatever way it likes. */
static void wait_for_gpu(struct account *time)
{
    for (enum account_part part = ACCOUNT_NETWORK; part <= ACCOUNT_OTHER; part++) {
        const float waited = time->parts[part];
        time->parts[part] = 0;
        time->parts[ACCOUNT_GPU] += waited;
    }
}

static void add_script_time(struct time_spent *restrict time, const struct node *node,
                            const struct account *restrict percents, float kept)
{
    const float ms = (float)node->sample.interval_ms;
    for (enum account_part part = 0; part < ACCOUNT_PARTS; part++) {
        time->last.parts[part] = percents->parts[part] * (ms / 100);
        time->recent.parts[part] = time->recent.parts[part] * kept + time->last.parts[part];
    }
    time->recent.lacks_waits |= time->last.lacks_waits = !node_can(node, CAN_READ_WAITS);
    time->recent.lacks_queued |= time->last.lacks_queued = percents->lacks_queued;
    time->ms = time->ms * kept + ms;
}

static void add_named_waits(struct process *process, const struct account *percents, float ms,
                            float kept)
{
    struct named_waits *waits = &process_own_details(process)->waits;
    process->activity.has_named_waits = true;
    for (int i = 0; i < NAMED_WAITS; i++) {
        waits->last[i] = percents->parts[ACCOUNT_FILE + i] * (ms / 100);
        waits->recent[i] = waits->recent[i] * kept + waits->last[i];
    }
}

static void add_rank_time(struct rank_activity *activity, struct usual_time percents, float ms,
                          float kept)
{
    const struct usual_time last = activity->last = usual_time_times(percents, ms / 100);
    struct usual_time *recent = &activity->recent;
#pragma GCC unroll 4
    for (int part = 0; part < RUNNING_PARTS; part++)
        recent->running[part] = recent->running[part] * kept + last.running[part];
    recent->queued = recent->queued * kept + last.queued;
    recent->other = recent->other * kept + last.other;
    activity->ms = activity->ms * kept + ms;
}

/* The start of a program says little of the rest. */
static float lifetime_of(const struct node *node, float ticks, int64_t start)
{
    enum { MIN_AGE = 10 * TICKS_PER_SECOND };
    const int64_t age = node->sample.uptime - start;
    return age >= MIN_AGE ? ticks / (float)age : NAN;
}

static void note_lacks(struct rank_activity *activity, bool lacks_waits, bool lacks_queued)
{
    activity->lacks_waits = lacks_waits;
    activity->lacks_queued = lacks_queued;
    activity->has_lacked_waits |= lacks_waits;
    activity->has_lacked_queued |= lacks_queued;
}

static void update_account(const struct node *node, const struct rank *rank,
                           struct rank_interval *own, float kept)
{
    struct process *process = rank->process;
    struct account *time = &own->working.time;
    const float ms = (float)node->sample.interval_ms;
    const bool is_measured = !isnan(process->threads->run);
    if (is_measured && !rank->job->is_tasks)
        working_fill_up(time, process->threads);
    if (device_use_gpu_load(node, rank) >= BUSY_FROM)
        wait_for_gpu(time);
    const struct usual_time split = split_running(rank, own);
    if (rank->job->is_tasks)
        memcpy(time->parts, split.running, sizeof split.running);
    if (!is_measured)
        return;
    add_rank_time(&process->activity, split, ms, kept);
    if (process->activity.has_named_waits || account_sum(time, ACCOUNT_FILE, ACCOUNT_SLEEP) > 0)
        add_named_waits(process, time, ms, kept);
    note_lacks(&process->activity, !node_can(node, CAN_READ_WAITS), time->lacks_queued);
}

static void update_rank(const struct node *node, const struct rank *rank, struct rank_interval *own,
                        float kept)
{
    const struct working *working = &own->working;
    struct rank_activity *activity = &rank->process->activity;
    const bool may_spin = (rank->size != 1 && (rank->has_mpi || !rank->can_classify_samples)) ||
                          (working->has_openmp && working->threads > 1);
    activity->threads = working->threads;
    activity->busiest += (working->busiest - activity->busiest) * (activity->ms > 0 ? 0.5F : 1);
    activity->lifetime = lifetime_of(node, working->ticks, rank->process->start);
    activity->is_sampled |= own->has_row;
    activity->may_spin = may_spin;
    activity->has_openmp = working->has_openmp;
    activity->has_children = own->processes > 1;
    if (!node_can(node, CAN_READ_WAITS))
        own->signs.is_awake = !own->has_row || own->row_woke || own->signs.did_io;
    add_samples(rank, own, (float)node->sample.interval_ms, kept);
    progress_update(node, rank, &own->signs);
    update_account(node, rank, own, kept);
}

/* Tasks come and go, so their time is added up for the node. Beside a launch, only what runs
 * counts. */
static void update_script(struct node *node, const struct rank_interval *by_rank,
                          const struct rank_interval *rest, float kept)
{
    struct account time = { .parts[ACCOUNT_WORK] = rest->working.time.parts[ACCOUNT_RUNNING] };
    const struct rank *waiter = NULL;
    float ticks = 0;
    int64_t start = INT64_MAX;
    if (node->ranks.script_has_tasks != node->ranks.are_tasks)
        node->ranks.script = (struct time_spent){ 0 };
    node->ranks.script_has_tasks = node->ranks.are_tasks;
    EACH_RANK (rank, node) {
        if (!rank->job->is_tasks || !rank->process->thread_count)
            continue;
        const struct working *working = &by_rank[rank - node->ranks.items].working;
        account_add(&time, 1, &working->time);
        ticks += working->ticks;
        start = rank->process->start < start ? rank->process->start : start;
        if (!isnan(rank->process->threads->run) &&
            (!waiter || thread_main_wait(waiter->process->threads) == WAIT_CHILD))
            waiter = rank;
    }
    if (waiter)
        working_fill_up(&time, waiter->process->threads);
    if (waiter && device_use_gpu_load(node, waiter) >= BUSY_FROM)
        wait_for_gpu(&time);
    node->ranks.script.lifetime = waiter ? lifetime_of(node, ticks, start) : NAN;
    add_script_time(&node->ranks.script, node, &time, kept);
}

static void note_quiet_jobs(struct node *node)
{
    for (struct node_job *own = node->ranks.jobs; own < node->ranks.jobs + node->ranks.job_count;
         own++) {
        own->quiet_ms = INT64_MAX;
        for (size_t i = own->first; own->quiet_ms && i < own->first + own->count; i++)
            if (activity_of(&node->ranks.items[i])->quiet_ms < own->quiet_ms)
                own->quiet_ms = activity_of(&node->ranks.items[i])->quiet_ms;
    }
}

void activity_update(const struct cluster *cluster, struct node *node,
                     const struct message_sample *sample)
{
    const enum watch_length length = cluster->watch_length;
    if (node->sample.interval_ms) {
        AUTO_FREE struct rank_interval *by_rank = alloc_zeroed(node->ranks.count, sizeof *by_rank);
        const float kept = length == WATCH_LONG    ? sample_counts_kept(node->sample.interval_ms)
                           : length == WATCH_BRIEF ? 1.0F
                                                   : 0;
        const struct rank_interval rest = read_processes(node, sample, by_rank);
        const bool script_moves = rest.signs.is_awake || rest.signs.has_new_work ||
                                  rest.working.time.parts[ACCOUNT_RUNNING] >= IDLE_BELOW;
        EACH_RANK (rank, node) {
            struct rank_interval *own = &by_rank[rank - node->ranks.items];
            own->signs.has_new_work |= rank->job->is_tasks && script_moves;
            if (rank->process->thread_count)
                update_rank(node, rank, own, kept);
            if (cluster->sums_up && activity_is_sampled(rank))
                process_own_details(rank->process)->last_counts = own->signs.counts;
        }
        update_script(node, by_rank, &rest, kept);
    }
    note_quiet_jobs(node);
}

void activity_note_gap(struct node *node, int64_t ms)
{
    if (ms <= stacks_hang_ms() / 6)
        return;
    for (size_t i = 0; i < node->processes.count; i++)
        node->processes.items[i]->activity.quiet_ms = 0;
}

struct time_spent activity_time(const struct rank *rank)
{
    const struct rank_activity *activity = activity_of(rank);
    const struct named_waits *waits = &process_details(rank->process)->waits;
    struct time_spent time = {
        { .lacks_waits = activity->lacks_waits, .lacks_queued = activity->lacks_queued },
        { .lacks_waits = activity->has_lacked_waits, .lacks_queued = activity->has_lacked_queued },
        activity->ms,
        activity->lifetime
    };
    account_add_usual(&time.last, activity->last);
    account_add_usual(&time.recent, activity->recent);
    account_add_named(&time.last, 1, waits->last);
    account_add_named(&time.recent, 1, waits->recent);
    return time;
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

struct shares activity_shares(const struct rank *rank)
{
    return shares_of(activity_recent(rank));
}

/* An idle task adds nothing to its job's account, but has one of its own. */
static struct account filled_up(const struct rank *rank, struct account cpus)
{
    struct account percents = account_times(&cpus, 100);
    if (activity_of(rank)->ms > 0 && rank->process->thread_count)
        working_fill_up(&percents, rank->process->threads);
    return percents;
}

struct account activity_account(const struct rank *rank)
{
    const struct time_spent time = activity_time(rank);
    struct account account = filled_up(rank, time_spent_recent(&time));
    if (activity_is_sampled(rank))
        account_split_running(&account);
    return account;
}

struct account activity_last_account(const struct node *node, const struct rank *rank,
                                     bool is_smooth)
{
    const struct shares shares = activity_shares(rank);
    const struct time_spent time = activity_time(rank);
    struct account cpus = { 0 };
    if (node->sample.interval_ms)
        account_add(&cpus, 1 / (float)node->sample.interval_ms, &time.last);
    const float running = account_running(&cpus);
    for (enum account_part part = ACCOUNT_WORK;
         is_smooth && shares_are_known(&shares) && part <= ACCOUNT_RUNNING; part++)
        cpus.parts[part] = part == ACCOUNT_RUNNING ? 0 : running * shares.percent[part] / 100;
    return filled_up(rank, cpus);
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
    if (!node_can(node, CAN_SAMPLE))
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
