/* One pass over a job's ranks. */
#include "losses/survey.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "model/activity.h"
#include "model/device_use.h"
#include "model/thresholds.h"

/* Parts of a CPU. */
#define SATURATED 0.8F
#define HARDLY_ANY 0.2F
#define UNUSUAL 0.3F

/* A rank on the node at hand. */
struct member {
    const struct rank *rank;
    uint32_t node;
};

static struct rank_ref ref_of(struct member member)
{
    return (struct rank_ref){ member.node, member.rank->process->pid,
                              (uint32_t)member.rank->number };
}

static inline void note(struct extreme *extreme, struct member member, float value)
{
    if (__builtin_expect(value > extreme->value, false))
        *extreme = (struct extreme){ ref_of(member), value };
}

static inline void note_lifetime(struct survey *survey, struct member member, float now, float ever)
{
    const float change = fabsf(now - ever);
    if (change >= UNUSUAL && change >= UNUSUAL * fmaxf(now, ever) &&
        change > fabsf(survey->unusual_now - survey->unusual_ever)) {
        survey->unusual = ref_of(member);
        survey->unusual_now = now;
        survey->unusual_ever = ever;
    }
}

/* A program may have loaded OpenMP for some module, and still wait for its own locks. */
static void add_lock(struct survey *survey, const struct rank *rank, float in_openmp, float lock)
{
    const struct rank_activity *activity = activity_of(rank);
    const bool is_in_openmp =
        activity->has_openmp && (in_openmp > 0.02F || (activity->busiest >= BUSY_FROM &&
                                                       !process_is_python(rank->process)));
    if (activity->threads > 1 && (is_in_openmp || activity->busiest >= 100 * SATURATED))
        survey->lock_behind_work += lock;
    else if (activity->threads > 1 || (activity->threads > 0 && rank->size != 1))
        survey->lock_in_turns += lock;
}

static void add_named_waits(struct survey *survey, struct member member, float in_openmp,
                            const struct account *waits)
{
    account_add(&survey->time, 1, waits);
    for (enum account_part part = ACCOUNT_FILE; part < ACCOUNT_OTHER; part++)
        note(&survey->most[part], member, waits->parts[part]);
    if (waits->parts[ACCOUNT_LOCK] > 0)
        add_lock(survey, member.rank, in_openmp, waits->parts[ACCOUNT_LOCK]);
}

static void add_state(struct survey *survey, const struct node *node, const struct rank *rank)
{
    const struct rank_activity *activity = activity_of(rank);
    survey->quiet_ms = MIN(activity->quiet_ms, survey->quiet_ms);
    survey->watched_ms = MIN(activity->ms, survey->watched_ms);
    if (rank->stopped)
        survey->stopped_count++;
    if (rank->run < IDLE_BELOW)
        survey->has_sleeper = true;
    if (rank->has_mpi)
        survey->has_mpi = true;
    if (activity->is_in_doubt)
        survey->is_in_doubt = true;
    if (device_use_gpu_load(node, rank) >= BUSY_FROM)
        survey->has_busy_gpu = true;
    job_shares_add(&survey->shares, activity_recent(rank));
}

/* `waits` has the rank's named ones, or is NULL. */
static void add_time(struct survey *survey, struct member member, struct usual_time time,
                     const struct account *waits)
{
    const struct rank *rank = member.rank;
    const struct rank_activity *activity = activity_of(rank);
    const float running = usual_time_running(time);
    const float total = running + time.queued + time.other + (waits ? account_total(waits) : 0);
    const float work = time.running[ACCOUNT_WORK] + time.running[ACCOUNT_RUNNING];
    const float threads = MAX(activity->threads, 1);
    if (total < HARDLY_ANY)
        return;
    survey->count++;
    survey->threads += threads;
    account_add_usual(&survey->time, time);
#pragma GCC unroll 4
    for (enum account_part part = ACCOUNT_MPI; part <= ACCOUNT_RUNNING; part++)
        note(&survey->most[part], member, time.running[part]);
    note(&survey->most[ACCOUNT_QUEUED], member, time.queued);
    note(&survey->most[ACCOUNT_OTHER], member, time.other);
    note(&survey->busiest_rank, member, work);
    if (running > 0 && !(rank->has_mpi && time.running[ACCOUNT_RUNNING] > 0))
        note(&survey->busiest_thread, member, activity->busiest / 100 * work / running);
    if (time.queued > survey->most_queued * threads)
        survey->most_queued = time.queued / threads;
    survey->busy_count += work >= 0.7F * total;
    if (work < HARDLY_ANY && !rank->stopped &&
        time.queued + (waits ? waits->parts[ACCOUNT_FILE] : 0) < HARDLY_ANY) {
        survey->idle_count++;
        note(&survey->idlest, member, total - work);
    }
    if (rank->stopped) {
        survey->stopped += time.other;
        survey->most_stopped = fmaxf(survey->most_stopped, time.other);
    }
    if (waits)
        add_named_waits(survey, member, time.running[ACCOUNT_OPENMP], waits);
}

static void note_lacks(const struct rank_activity *activity, struct account *recent,
                       struct account *last)
{
    recent->lacks_waits |= activity->has_lacked_waits;
    recent->lacks_queued |= activity->has_lacked_queued;
    last->lacks_waits |= activity->lacks_waits;
    last->lacks_queued |= activity->lacks_queued;
}

static struct usual_time with_running_split(struct usual_time time)
{
    struct account account = { 0 };
    account_add_usual(&account, time);
    account_split_running(&account);
    memcpy(time.running, account.parts, sizeof time.running);
    return time;
}

void survey_add_part(struct survey *restrict survey, const struct cluster *cluster,
                     const struct node_part *part, struct account *restrict recent,
                     struct account *restrict last)
{
    const struct node *node = &cluster->nodes[part->node];
    const struct rank *ranks = placement_ranks(cluster, part);
    const float per_ms = node->sample.interval_ms ? 1 / (float)node->sample.interval_ms : 0;
    const bool is_sampled = !activity_not_sampled(cluster, node), are_tasks = ranks->job->is_tasks;
    const struct rank *end = node->ranks.items + node->ranks.count;
    struct member member = { ranks, (uint32_t)part->node };
    *recent = *last = (struct account){ 0 };
    if (ranks == node->ranks.items)
        activity_prefetch_first(node);
    EACH_ITEM (struct rank, rank, ranks, part->placement.count) {
        activity_prefetch(rank, end);
        const struct rank_activity *activity = activity_of(rank);
        const float per_recent_ms = activity->ms > 0 ? 1 / activity->ms : 0;
        struct usual_time time = usual_time_times(activity->recent, per_recent_ms);
        struct account waits;
        if (is_sampled && time.running[ACCOUNT_RUNNING] > 0)
            time = with_running_split(time);
        if (activity->has_named_waits) {
            const struct named_waits *named = &process_details(rank->process)->waits;
            waits = (struct account){ 0 };
            account_add_named(&waits, per_recent_ms, named->recent);
            account_add(recent, 1, &waits);
            account_add_named(last, per_ms, named->last);
        }
        member.rank = rank;
        add_state(survey, node, rank);
        add_time(survey, member, time, activity->has_named_waits ? &waits : NULL);
        account_add_usual(recent, time);
        account_add_usual(last, usual_time_times(activity->last, per_ms));
        if (activity->has_lacked_waits || activity->has_lacked_queued)
            note_lacks(activity, recent, last);
        if (!are_tasks && activity->ms > 0)
            note_lifetime(survey, member, usual_time_running(time), activity->lifetime);
    }
    if (are_tasks) {
        survey->shares.lacks_some = true;
        *recent = time_spent_recent(&node->ranks.script);
        *last = account_times(&node->ranks.script.last, per_ms);
        note_lifetime(survey, member, account_running(recent), node->ranks.script.lifetime);
    }
    if (is_sampled) {
        account_split_running(recent);
        account_split_running(last);
    }
}
