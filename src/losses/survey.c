/* One pass over a job's ranks. */
#include "losses/survey.h"

#include <math.h>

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
static void add_lock(struct survey *survey, const struct rank *rank, const struct account *time)
{
    const struct rank_activity *activity = activity_of(rank);
    const bool is_in_openmp =
        activity->has_openmp &&
        (time->parts[ACCOUNT_OPENMP] > 0.02F ||
         (activity->busiest >= BUSY_FROM && !process_is_python(rank->process)));
    if (activity->threads > 1 && (is_in_openmp || activity->busiest >= 100 * SATURATED))
        survey->lock_behind_work += time->parts[ACCOUNT_LOCK];
    else if (activity->threads > 1 || (activity->threads > 0 && rank->size != 1))
        survey->lock_in_turns += time->parts[ACCOUNT_LOCK];
}

static void add_rank(struct survey *survey, const struct node *node, struct member member,
                     const struct account *time)
{
    const struct rank *rank = member.rank;
    const struct rank_activity *activity = activity_of(rank);
    const float total = account_total(time), running = account_running(time);
    const float work = time->parts[ACCOUNT_WORK] + time->parts[ACCOUNT_RUNNING];
    const float threads = activity->threads > 1 ? activity->threads : 1;
    survey->quiet_ms =
        activity->quiet_ms < survey->quiet_ms ? activity->quiet_ms : survey->quiet_ms;
    survey->watched_ms =
        activity->time.ms < survey->watched_ms ? activity->time.ms : survey->watched_ms;
    survey->stopped_count += rank->stopped;
    survey->has_sleeper |= rank->run < IDLE_BELOW;
    survey->has_mpi |= rank->has_mpi;
    survey->is_in_doubt |= activity->is_in_doubt;
    survey->has_busy_gpu |= device_use_gpu_load(node, rank) >= BUSY_FROM;
    job_shares_add(&survey->shares, activity_recent(rank));
    if (total < HARDLY_ANY)
        return;
    survey->count++;
    survey->threads += threads;
    account_add(&survey->time, 1, time);
#pragma GCC unroll 16
    for (enum account_part part = ACCOUNT_MPI; part <= ACCOUNT_OTHER; part++)
        note(&survey->most[part], member, time->parts[part]);
    note(&survey->busiest_rank, member, work);
    if (running > 0 && !(rank->has_mpi && time->parts[ACCOUNT_RUNNING] > 0))
        note(&survey->busiest_thread, member, activity->busiest / 100 * work / running);
    if (time->parts[ACCOUNT_QUEUED] > survey->most_queued * threads)
        survey->most_queued = time->parts[ACCOUNT_QUEUED] / threads;
    survey->busy_count += work >= 0.7F * total;
    if (work < HARDLY_ANY && !rank->stopped &&
        account_sum(time, ACCOUNT_QUEUED, ACCOUNT_FILE) < HARDLY_ANY) {
        survey->idle_count++;
        note(&survey->idlest, member, total - work);
    }
    if (rank->stopped) {
        survey->stopped += time->parts[ACCOUNT_OTHER];
        survey->most_stopped = fmaxf(survey->most_stopped, time->parts[ACCOUNT_OTHER]);
    }
    if (time->parts[ACCOUNT_LOCK] > 0)
        add_lock(survey, rank, time);
}

void survey_add_part(struct survey *survey, const struct cluster *cluster,
                     const struct node_part *part, struct account *recent, struct account *last)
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
        const struct time_spent *spent = &activity_of(rank)->time;
        struct account time = time_spent_recent(spent);
        if (is_sampled && time.parts[ACCOUNT_RUNNING] > 0)
            account_split_running(&time);
        member.rank = rank;
        add_rank(survey, node, member, &time);
        account_add(recent, 1, &time);
        account_add(last, per_ms, &spent->last);
        if (!are_tasks && spent->ms > 0)
            note_lifetime(survey, member, account_running(&time), spent->lifetime);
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
