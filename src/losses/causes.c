/* Charges each part of a job's lost time to one cause. */
#include "losses/causes.h"

#include <float.h>
#include <math.h>

#include "model/activity.h"

#define SATURATED 0.8F /* of a CPU */
/* Ranks that are queued for so much of the time spin away their turns, for ranks that have none. */
#define CROWDED 0.3F
enum { MIN_PIPE_PERCENT = 5, HALF_FILLED_PERCENT = 55, STILL_PER_HANG = 4 };
enum { CLEAR_IMBALANCE = 20 }; /* twice what noise can make of none */

/* Waits for other ranks or threads, in percent, as far as nothing explains them yet. */
enum pool { POOL_MPI, POOL_THREADS, POOL_LOCK, POOL_PIPE, POOLS };

static float take(float *from, float most)
{
    const float taken = most > *from ? *from : most > 0 ? most : 0;
    *from -= taken;
    return taken;
}

/* While one rank is held up, all others may wait for it. `cpus` is that rank's time, of which only
 * `own` has left cores idle. */
static float with_followers(float own, float cpus, float *pools)
{
    const float most = cpus < 1 ? 100 * cpus : 100;
    float loss = own;
    for (enum pool pool = 0; pool < POOLS && loss < most; pool++)
        loss += take(&pools[pool], most - loss);
    return loss;
}

/* Of two ranks, the idle one is a manager only if it is the first and does next to nothing. */
static bool has_manager(const struct survey *survey, const struct cluster *cluster,
                        const struct placement *placement)
{
    if (survey->idle_count != 1 || survey->busy_count + 1 != survey->count)
        return false;
    return survey->busy_count > 1 ||
           (survey->busy_count && !placement->job->is_tasks &&
            survey->idlest.rank.number == cluster->rules.base && survey->idlest.value >= 0.98F);
}

/* Takes the manager's waits out of `parts`. `kept` is how much of the threads' blocked time left
 * cores idle. */
static float take_manager(float *parts, const struct job_account *account,
                          const struct cluster *cluster, float kept)
{
    const struct account own =
        activity_account(placement_rank(cluster, account->survey.idlest.rank));
    float loss = 0;
    for (enum account_part part = ACCOUNT_MPI; part <= ACCOUNT_OTHER; part++)
        if (part != ACCOUNT_RUNNING)
            loss += take(&parts[part], own.parts[part] / account_total(&account->recent) *
                                           (part > ACCOUNT_RUNNING ? kept : 1));
    return loss;
}

/* How much more the busiest rank works than the mean, less the noise where that could make it up.
 */
static float imbalance_of(const struct job_account *account)
{
    const struct job_shares *shares = &account->survey.shares;
    if (shares->lacks_some || shares->rank_count < 2)
        return 0;
    const double highest = job_shares_imbalance(shares) >= CLEAR_IMBALANCE
                               ? shares->highest
                               : job_shares_least_highest(shares);
    return (float)((highest * (double)shares->rank_count - shares->own_load) /
                   account_total(&account->recent));
}

/* Cores come with memory, and a rank that has room may want the caches or the bandwidth. */
static bool leaves_cores_on_purpose(const struct job_account *account,
                                    const struct cluster *cluster,
                                    const struct placement *placement)
{
    const struct node_part *part = &placement->parts[placement->reference];
    const struct node *node = &cluster->nodes[part->node];
    if (!cluster->info->batch_job && !placement->batch_job)
        return true;
    if (account->survey.has_mpi && placement->rank_count > 1 &&
        (account->losses[LOSS_UNUSED] <= HALF_FILLED_PERCENT ||
         placement->policies & (1 << POLICY_SCATTER | 1 << POLICY_SPREAD)))
        return true;
    double memory = 0;
    EACH_PROCESS (process, node)
        if (process->rank >= 0 && process->rss > 0 &&
            node->ranks.items[process->rank].job == placement->job)
            memory += (double)process->rss;
    const double held =
        (account_total(&account->recent) - account->empty_nodes) / (double)placement->part_count;
    return node->sample.memory > 0 &&
           2 * memory / (double)node->sample.memory >= held / node->machine.topo->core_count;
}

static float part_of(float some, float all)
{
    return all > 0 ? fminf(some / all, 1) : 0;
}

/* `parts` are in percent. Sets `pools` to what is left of the waits for others. */
static void charge_roots(struct job_account *account, const float *parts, float *pools)
{
    const struct survey *survey = &account->survey;
    const float *time = survey->time.parts;
    /* How much of the roots' blocked time has left cores idle. Their followers do not count. */
    const float kept = part_of(account_sum(&account->recent, ACCOUNT_FILE, ACCOUNT_OTHER),
                               fmaxf(account_sum(&survey->time, ACCOUNT_FILE, ACCOUNT_OTHER) -
                                         time[ACCOUNT_PIPE] - survey->lock_in_turns,
                                     FLT_MIN));
    float *losses = account->losses;
    const float network =
        survey->has_mpi ? parts[ACCOUNT_NETWORK] : 0; /* MPI may sleep in poll() */
    const float stopped = parts[ACCOUNT_OTHER] * part_of(survey->stopped, time[ACCOUNT_OTHER]);
    const float behind =
        parts[ACCOUNT_LOCK] * part_of(survey->lock_behind_work, time[ACCOUNT_LOCK]);
    pools[POOL_MPI] = parts[ACCOUNT_MPI] + network;
    pools[POOL_THREADS] = parts[ACCOUNT_OPENMP] + behind;
    pools[POOL_LOCK] =
        survey->count > 1 || survey->threads > 1
            ? parts[ACCOUNT_LOCK] * part_of(survey->lock_in_turns, time[ACCOUNT_LOCK])
            : 0;
    pools[POOL_PIPE] = parts[ACCOUNT_PIPE];
    const float blocked = parts[ACCOUNT_NETWORK] - network + parts[ACCOUNT_LOCK] - behind -
                          pools[POOL_LOCK] + parts[ACCOUNT_SLEEP] + parts[ACCOUNT_OTHER] - stopped;
    float most_blocked = survey->most[ACCOUNT_SLEEP].value + survey->most[ACCOUNT_OTHER].value -
                         survey->most_stopped;
    if (behind + pools[POOL_LOCK] <= 0)
        most_blocked += survey->most[ACCOUNT_LOCK].value;
    if (losses[LOSS_MANAGER] > 0)
        most_blocked = 0;
    /* While one thread of a rank is in MPI, the others wait for it. */
    if (survey->count)
        pools[POOL_MPI] += take(&pools[POOL_THREADS],
                                pools[POOL_MPI] * (survey->threads / (float)survey->count - 1));
    losses[LOSS_STOPPED] = with_followers(stopped, survey->most_stopped, pools);
    losses[LOSS_QUEUED] = with_followers(parts[ACCOUNT_QUEUED],
                                         parts[ACCOUNT_QUEUED] <= 0       ? 0
                                         : survey->most_queued >= CROWDED ? 1
                                                                          : survey->most_queued,
                                         pools);
    losses[LOSS_FILES] =
        with_followers(parts[ACCOUNT_FILE], kept * survey->most[ACCOUNT_FILE].value, pools);
    /* Without samples, the others are taken to wait for a rank that files hold up for long. */
    if (survey->has_mpi && kept * survey->most[ACCOUNT_FILE].value * 100 >= GRAVE_LOSS)
        losses[LOSS_FILES] += fminf(
            parts[ACCOUNT_RUNNING],
            fmaxf(100 * fminf(kept * survey->most[ACCOUNT_FILE].value, 1) - losses[LOSS_FILES], 0));
    losses[LOSS_GPU] = with_followers(parts[ACCOUNT_GPU], survey->most[ACCOUNT_GPU].value, pools);
    losses[LOSS_BLOCKED] = with_followers(fmaxf(blocked, 0), kept * most_blocked, pools);
}

void causes_find(struct job_account *account, const struct cluster *cluster,
                 const struct placement *placement)
{
    struct survey *survey = &account->survey;
    const float total = account_total(&account->recent),
                blocked = account_sum(&survey->time, ACCOUNT_FILE, ACCOUNT_OTHER);
    const float kept = part_of(account_sum(&account->recent, ACCOUNT_FILE, ACCOUNT_OTHER), blocked);
    float parts[ACCOUNT_PARTS], pools[POOLS], *losses = account->losses;
    for (enum account_part part = 0; part < ACCOUNT_PARTS; part++)
        parts[part] = 100 * account->recent.parts[part] / total;
    EACH_PART (part, placement) {
        if (cluster->nodes[part->node].link.state != NODE_UP) {
            survey->shares.lacks_some = true;
            survey->quiet_ms = 0;
        }
    }
    if (has_manager(survey, cluster, placement))
        losses[LOSS_MANAGER] = take_manager(parts, account, cluster, kept);
    const struct extreme *most = survey->most;
    const bool has_stage =
        (parts[ACCOUNT_PIPE] >= MIN_PIPE_PERCENT ||
         (placement->job->is_tasks && 100 * most[ACCOUNT_PIPE].value >= GRAVE_LOSS)) &&
        survey->busiest_thread.value >= SATURATED;
    /* The other stages work in bursts, in which they queue and take turns. That slows nothing. */
    if (has_stage && (placement->job->is_tasks || placement->rank_count == 1))
        losses[LOSS_PIPELINE] = take(&parts[ACCOUNT_QUEUED], INFINITY) +
                                take(&parts[ACCOUNT_LOCK], INFINITY) +
                                take(&parts[ACCOUNT_PIPE], INFINITY);
    if (has_stage && placement->job->is_tasks &&
        most[ACCOUNT_OPENMP].rank.number == most[ACCOUNT_PIPE].rank.number)
        losses[LOSS_PIPELINE] +=
            take(&parts[ACCOUNT_OPENMP], INFINITY) + take(&parts[ACCOUNT_NETWORK], INFINITY);
    charge_roots(account, parts, pools);
    losses[LOSS_EMPTY_NODES] = take(&parts[ACCOUNT_UNUSED], 100 * account->empty_nodes / total);

    const float pipe = take(&pools[POOL_PIPE], INFINITY);
    losses[has_stage ? LOSS_PIPELINE : LOSS_BLOCKED] +=
        with_followers(pipe, pipe > 0 ? kept * survey->most[ACCOUNT_PIPE].value : 0, pools);
    if (has_stage)
        losses[LOSS_PIPELINE] += take(&parts[ACCOUNT_UNUSED], INFINITY);
    losses[LOSS_THREADS] = pools[POOL_THREADS];
    losses[LOSS_LOCK] = pools[POOL_LOCK];
    /* The kernel's work for a rank's I/O makes that rank the busiest. */
    const struct extreme *writer = &survey->most[ACCOUNT_FILE];
    const bool is_of_io =
        writer->value >= CROWDED && writer->rank.number == survey->busiest_rank.rank.number;
    losses[is_of_io ? LOSS_FILES : LOSS_IMBALANCE] +=
        take(&pools[POOL_MPI], imbalance_of(account) - losses[LOSS_MANAGER]);
    losses[LOSS_MPI] = pools[POOL_MPI];
    losses[LOSS_UNUSED] = parts[ACCOUNT_UNUSED];

    account->meant = survey->has_busy_gpu ? ALL_LOSSES : 1 << LOSS_GPU | 1 << LOSS_MANAGER;
    if (losses[LOSS_UNUSED] >= NOTED_LOSS && leaves_cores_on_purpose(account, cluster, placement))
        account->meant |= 1 << LOSS_UNUSED;
    if (survey->stopped_count == placement->rank_count) /* suspended, which is no hang */
        survey->quiet_ms = 0;
    account->is_still =
        survey->quiet_ms && (survey->quiet_ms >= stacks_hang_ms() / STILL_PER_HANG ||
                             2 * (float)survey->quiet_ms >= survey->watched_ms);
    if (account->is_still) /* then all that runs, spins */
        losses[LOSS_MPI] += fminf(parts[ACCOUNT_RUNNING], 100 - losses_sum(losses, ALL_LOSSES));
}
