/* Turns the time of threads into that of cores. What runs fills cores first. The cores that are
 * left go to what the working threads wait for, and the rest is unused. */
#include "losses/accounts.h"

#include <math.h>
#include <stdlib.h>

#include "losses/causes.h"
#include "losses/survey.h"
#include "model/activity.h"
#include "model/batch.h"
#include "model/hidden.h"
#include "model/thresholds.h"
#include "placement/job_on_node.h"

enum { MOST_JOBS_WITH_NOTES = 1000 };
enum span { RECENT, LAST, SPANS };

/* One job's time on the node at hand. */
struct claim {
    struct job_account *account; /* NULL once it has its cores */
    const struct node_placement *placement;
    hwloc_const_bitmap_t cpuset; /* or NULL */
    struct account time[SPANS];
};

struct job_account *accounts_find(const struct accounts *accounts,
                                  const struct placements *placements, const struct job *job)
{
    const struct placement *placement = job ? placements_find(placements, job) : NULL;
    return placement ? &accounts->jobs[placement - placements->jobs] : NULL;
}

static void scale(struct account *time, enum account_part first, enum account_part last,
                  float factor)
{
    for (enum account_part part = first; part <= last; part++)
        time->parts[part] *= factor;
}

/* Two threads on one core fill only that, and a blocked thread leaves only the cores of its mask
 * idle. The masks of OpenMP threads that were never busy are not among those. */
static void fit_into_masks(struct account *time, const struct node_placement *placement,
                           const struct node *node)
{
    const struct topo *topo = node->machine.topo;
    const float running = account_running(time),
                blocked = account_sum(time, ACCOUNT_FILE, ACCOUNT_OTHER),
                cores = (float)placement->cores;
    if (running > cores)
        scale(time, ACCOUNT_WORK, ACCOUNT_RUNNING, fmaxf(cores / running, 1 / (float)topo->smt));
    if (blocked > 0 && running + blocked > cores &&
        !activity_of(node_placement_ranks(node, placement))->has_openmp)
        scale(time, ACCOUNT_FILE, ACCOUNT_OTHER, fmaxf(cores - running, 0) / blocked);
}

/* The command of `run` may have company in its batch job, so cores that others use are not its
 * loss. */
static float idle_cores(const struct node *node, hwloc_const_bitmap_t cpuset)
{
    LOCAL_BITMAP(cores);
    float idle = 0;
    topo_cores_of(node->machine.topo, cpuset ? cpuset : node->machine.topo->pus, cores);
    EACH_BIT (core, cores)
        idle += isnan(node_core_busy(node, core)) ? 1 : 1 - node_core_busy(node, core) / 100;
    return idle;
}

/* Among the claims with the first one's cpuset. Where nothing says which cores are theirs, none is
 * unused. */
static void give_cores(const struct cluster *cluster, const struct node *node, struct claim *claims,
                       size_t count, enum span span)
{
    const struct topo *topo = node->machine.topo;
    hwloc_const_bitmap_t cpuset = claims->cpuset;
    const int held = cpuset ? topo_count_cores(topo, cpuset)
                     : cluster->info->batch_job
                         ? batch_fewest_cores(cluster->info, (size_t)(node - cluster->nodes), topo)
                         : 0;
    float running = 0, waiting = 0;
    for (struct claim *claim = claims; claim < claims + count; claim++) {
        if (!claim->account || claim->cpuset != cpuset)
            continue;
        fit_into_masks(&claim->time[span], claim->placement, node);
        running += account_running(&claim->time[span]);
        waiting += account_sum(&claim->time[span], ACCOUNT_QUEUED, ACCOUNT_OTHER);
    }
    const float idle = fmaxf((float)(held ? held : topo->core_count) - running, 0);
    for (struct claim *claim = claims; waiting > idle && claim < claims + count; claim++)
        if (claim->account && claim->cpuset == cpuset)
            scale(&claim->time[span], ACCOUNT_QUEUED, ACCOUNT_OTHER, idle / waiting);
    const float spare =
        held && cluster->info->command.node ? fminf(idle, idle_cores(node, cpuset)) : idle;
    if (held && running + waiting > 0)
        claims->time[span].parts[ACCOUNT_UNUSED] = fmaxf(spare - waiting, 0);
}

static void add_script(struct claim *first, const struct node *node)
{
    const struct account recent = time_spent_recent(&node->ranks.script);
    if (node->ranks.are_tasks || !node->sample.interval_ms)
        return;
    const enum account_part part =
        first->time[RECENT].parts[ACCOUNT_RUNNING] > 0 ? ACCOUNT_RUNNING : ACCOUNT_WORK;
    first->time[RECENT].parts[part] += recent.parts[ACCOUNT_WORK];
    first->time[LAST].parts[part] +=
        node->ranks.script.last.parts[ACCOUNT_WORK] / (float)node->sample.interval_ms;
}

/* Returns whether a watched job has ranks there. */
static bool add_node(struct accounts *accounts, const struct cluster *cluster,
                     const struct placements *placements, size_t index)
{
    const struct node *node = &cluster->nodes[index];
    const struct node_placements *on_node = &placements->nodes[index];
    AUTO_FREE struct claim *claims = alloc_resize(NULL, on_node->count, sizeof *claims);
    size_t count = 0;
    EACH_ITEM (struct node_placement, placement, on_node->jobs, on_node->count) {
        if (placements_is_other(placements, placement->job))
            continue;
        struct claim *claim = &claims[count++];
        claim->account = accounts_find(accounts, placements, placement->job);
        claim->placement = placement;
        claim->cpuset = confining_cpuset(node->machine.topo, node_placement_ranks(node, placement));
        survey_add_part(&claim->account->survey, cluster, &(struct node_part){ index, *placement },
                        &claim->time[RECENT], &claim->time[LAST]);
    }
    if (count)
        add_script(claims, node);
    for (size_t first = 0; first < count; first++) {
        if (!claims[first].account)
            continue;
        give_cores(cluster, node, &claims[first], count - first, RECENT);
        give_cores(cluster, node, &claims[first], count - first, LAST);
        for (struct claim *claim = &claims[first]; claim < claims + count; claim++) {
            if (!claim->account || claim->cpuset != claims[first].cpuset)
                continue;
            account_add(&claim->account->recent, 1, &claim->time[RECENT]);
            account_add(&claim->account->last, 1, &claim->time[LAST]);
            claim->account = NULL;
        }
    }
    return count;
}

/* The cores that the batch job holds on a node where none of its work is seen or suspected. */
static float empty_cores(const struct cluster *cluster, size_t index)
{
    const struct node *node = &cluster->nodes[index];
    if (!cluster->info->batch_job || !node_has_figures(node) ||
        hidden_is_own(hidden_on(cluster, node).cause))
        return 0;
    const float held = (float)batch_fewest_cores(cluster->info, index, node->machine.topo);
    return cluster->info->command.node ? fminf(held, idle_cores(node, NULL)) : held;
}

struct accounts accounts_renew(struct accounts old, const struct cluster *cluster,
                               const struct placements *placements)
{
    struct accounts accounts = { alloc_resize(old.jobs, placements->job_count,
                                              sizeof *accounts.jobs),
                                 .count = placements->job_count };
    float empty = 0;
    size_t noted = 0;
    for (size_t j = 0; j < accounts.count; j++)
        accounts.jobs[j] =
            (struct job_account){ .survey = { .quiet_ms = INT64_MAX, .watched_ms = INFINITY } };
    for (size_t i = 0; i < cluster->count; i++)
        if (cluster->nodes[i].link.state == NODE_UP && !cluster->nodes[i].same_as &&
            !add_node(&accounts, cluster, placements, i))
            empty += empty_cores(cluster, i);
    for (size_t j = 0; j < accounts.count; j++) {
        struct job_account *account = &accounts.jobs[j];
        if (account_total(&account->recent) > 0) {
            account->recent.parts[ACCOUNT_UNUSED] += account->empty_nodes = empty;
            account->last.parts[ACCOUNT_UNUSED] += empty;
            empty = 0;
            causes_find(account, cluster, &placements->jobs[j]);
            const float loss = losses_weight(account->losses, ALL_LOSSES);
            account->gets_no_note =
                loss >= NOTED_LOSS && loss < GRAVE_LOSS && ++noted > MOST_JOBS_WITH_NOTES;
        } else {
            account->survey.quiet_ms = 0;
        }
        account_add(&accounts.whole, 1, &account->recent);
    }
    return accounts;
}

void accounts_clear(struct accounts *accounts)
{
    free(accounts->jobs);
    *accounts = (struct accounts){ 0 };
}
