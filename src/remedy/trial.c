/* Tries a change to a job on paper. */
#include "remedy/trial.h"

#include <stdlib.h>
#include <string.h>

#include "checks/table.h"
#include "model/batch.h"
#include "placement/advice.h"
#include "placement/predicted.h"
#include "util/alloc.h"
#include "util/hash.h"

/* Where it may share the node, a job has what its scheduler says, or else what it uses now. */
static int cores_held(const struct job_on_node *job, hwloc_const_bitmap_t open)
{
    const struct cluster *cluster = job->cluster;
    const struct topo *topo = job->node->machine.topo;
    if (!job_on_node_may_be_shared(job))
        return topo_count_cores(topo, open);
    if (cluster->info->batch_job)
        return batch_cores(cluster->info, (size_t)(job->node - cluster->nodes), topo);
    return job_on_node_count_cores(job);
}

/* Sets `vacant` and `cores`. Returns a hash of what the other jobs want. */
static uint64_t leave_room_for_others(struct trial_node *node, const struct demands *demands)
{
    const struct topo *topo = node->job.node->machine.topo;
    LOCAL_BITMAP(cpus);
    LOCAL_BITMAP(taken);
    uint64_t hash = 0;
    int wanted = 0;
    EACH_ITEM (struct demand, at, demands->items, demands->count) {
        if (at->rank->job == node->job.job || !hwloc_bitmap_intersects(at->cpus, node->open))
            continue;
        hwloc_bitmap_or(cpus, cpus, at->cpus);
        hash = cpus_hash(hash, at->cpus);
        wanted++;
    }
    hwloc_bitmap_and(cpus, cpus, node->open);
    topo_cores_of(topo, cpus, taken);
    node->cores = cores_held(&node->job, node->open);
    node->spare_cores = node->cores - (int)demands->count;
    EACH_ITEM (struct demand, at, demands->items, demands->count)
        node->spare_cores +=
            at->rank->job != node->job.job && !hwloc_bitmap_intersects(at->cpus, node->open);
    if (job_on_node_may_be_shared(&node->job))
        return hash;
    node->cores -= wanted < hwloc_bitmap_weight(taken) ? wanted : hwloc_bitmap_weight(taken);
    for (int core = 0; core < topo->core_count; core++)
        if (!hwloc_bitmap_isset(taken, (unsigned)core) && !topo->is_slow_core[core])
            hwloc_bitmap_or(node->vacant, node->vacant, topo->cores[core]->cpuset);
    hwloc_bitmap_and(node->vacant, node->vacant, node->open);
    return hash;
}

static void clear_node(struct trial_node *node)
{
    hwloc_bitmap_free(node->open);
    hwloc_bitmap_free(node->step);
    hwloc_bitmap_free(node->vacant);
    plan_masks_destroy(node->given);
}

static bool has_advice(const struct job *job)
{
    return job->plugin && job->plugin->launcher->advise;
}

/* Only srun's flags change the cgroup that the ranks start in. */
static void find_open_cpus(struct trial_node *node)
{
    const struct job_on_node *job = &node->job;
    node_placement_open_cpus(job->node, job->placement, node->open);
    for (size_t i = 0; i < job->count; i++) {
        hwloc_const_bitmap_t own = job->ranks[i].process->program->step_cpuset;
        hwloc_bitmap_or(node->step, node->step, own ? own : node->open);
    }
    hwloc_bitmap_and(node->step, node->step, node->open);
    if (!job_is_slurm_step(job->job) && !hwloc_bitmap_iszero(node->step))
        hwloc_bitmap_copy(node->open, node->step);
}

static void count_rivals(struct trial *trial, const struct job_on_node *job,
                         const struct demands *demands, int threads)
{
    const struct placements *placements = trial->input->placements;
    const struct node_placements *on_node = &placements->nodes[job->node - job->cluster->nodes];
    LOCAL_BITMAP(own);
    LOCAL_BITMAP(theirs);
    int watched = 0, other = 0;
    job_on_node_cpus(job, own);
    for (size_t j = 0; j < on_node->count; j++) {
        const struct job_on_node rival = job_on_node_of(job->cluster, job->node, &on_node->jobs[j]);
        if (rival.job == job->job || rival.placement->fills_open_cpus)
            continue;
        job_on_node_cpus(&rival, theirs);
        if (!hwloc_bitmap_intersects(own, theirs))
            continue;
        if (placements_is_other(placements, rival.job)) {
            other++;
            continue;
        }
        const struct placement *placement = placements_find(placements, rival.job);
        watched++;
        trial->rivals_are_apart = trial->rivals_are_apart ||
                                  !(placement->batch_job || placement->is_by_command) ||
                                  strcmp(rival.ranks->process->program->command,
                                         job->ranks->process->program->command) != 0;
        trial->rivals_differ = trial->rivals_differ || rival.job->plugin != job->job->plugin ||
                               threading_of(&rival, demands).threads != threads;
    }
    trial->watched_rivals = watched > trial->watched_rivals ? watched : trial->watched_rivals;
    trial->other_rivals = other > trial->other_rivals ? other : trial->other_rivals;
}

static void add_node(struct trial *trial, const struct node_part *part, struct map *kinds)
{
    const struct cluster *cluster = trial->input->cluster;
    struct trial_node node = {
        job_on_node_of(cluster, &cluster->nodes[part->node], &part->placement), cpus_create(),
        cpus_create(), cpus_create(),
        .given = alloc_zeroed(part->placement.count + 1, sizeof(hwloc_bitmap_t))
    };
    struct demands demands = demands_on(node.job.node);
    const struct threading threading = threading_of(&node.job, &demands);
    trial->threading = threading_merge(trial->threading, threading);
    count_rivals(trial, &node.job, &demands, threading.threads);
    find_open_cpus(&node);
    uint64_t hash = leave_room_for_others(&node, &demands);
    for (size_t i = 0; i < node.job.count; i++) {
        node.given[i] = cpus_create();
        if (!threading_given_cpus(&node.job, &demands, &node.job.ranks[i], node.given[i]) &&
            threading.pinning != PINNING_NONE) {
            if (has_advice(node.job.job))
                trial->launcher_mask_known = false;
            else /* such launchers bind nothing */
                hwloc_bitmap_copy(node.given[i], node.open);
        }
        hash = cpus_hash(hash, node.given[i]);
    }
    demands_clear(&demands);
    hash = cpus_hash(cpus_hash(hash_add(hash, (uint64_t)node.cores), node.open), node.step);
    const struct label key =
        text_label("%p %llx", (const void *)node.job.node->machine.topo, (unsigned long long)hash);
    if (map_get(kinds, key.text)) {
        clear_node(&node);
        return;
    }
    map_set(kinds, key.text, trial);
    *ARRAY_PUSH(trial->nodes, trial->node_count) = node;
}

struct trial trial_create(const struct check_input *input)
{
    const struct placement *placement = input->placement;
    const struct node_part *reference = &placement->parts[placement->reference];
    struct trial trial = { input, .launcher_mask_known = true, .level = LEVEL_NONE };
    struct map kinds = { 0 };
    add_node(&trial, reference, &kinds);
    EACH_PART (part, placement) {
        if (part != reference && input->cluster->nodes[part->node].link.state == NODE_UP)
            add_node(&trial, part, &kinds);
        if (part->placement.count < reference->placement.count &&
            part->node != placement->ranks[placement->rank_count - 1].node)
            trial.is_uneven = true;
    }
    map_clear(&kinds, NULL);
    return trial;
}

void trial_clear(struct trial *trial)
{
    for (size_t i = 0; i < trial->node_count; i++)
        clear_node(&trial->nodes[i]);
    free(trial->nodes);
}

bool trial_is_in_narrow_step(const struct trial *trial)
{
    const struct job_on_node *job = &trial->nodes->job;
    LOCAL_BITMAP(of_job);
    node_placement_open_cpus(job->node, job->placement, of_job);
    return !hwloc_bitmap_isincluded(of_job, trial->nodes->open);
}

bool change_names_cores(const struct change *change)
{
    return change->goal == RANKTOP_KEEP_TO || change->goal == RANKTOP_SHARE;
}

static struct plan plan_of(const struct trial *trial, const struct trial_node *node,
                           const struct change *change)
{
    static const enum policy policies[] = {
        [RANKTOP_SCATTER] = POLICY_SCATTER,    [RANKTOP_BUNCH] = POLICY_BUNCH,
        [RANKTOP_SPREAD] = POLICY_SPREAD,      [RANKTOP_OWN_CORES] = POLICY_BUNCH,
        [RANKTOP_ONE_SOCKET] = POLICY_SCATTER, [RANKTOP_UNBIND] = POLICY_BUNCH,
    };
    const enum policy policy = change_names_cores(change) ? change->order : policies[change->goal];
    const enum level level = change->goal == RANKTOP_ONE_SOCKET ? LEVEL_SOCKET : trial->level;
    return (struct plan){ { policy, level },   (int)node->job.count,
                          change->width,       node->open,
                          .as_launched = true, .ignores_domains = policy == POLICY_BUNCH };
}

/* Each rank's mask and then NULL; or NULL if they do not fit. */
static hwloc_bitmap_t *masks_of(const struct trial *trial, const struct trial_node *node,
                                const struct change *change)
{
    if (change->goal == RANKTOP_UNBIND) {
        hwloc_bitmap_t *masks = alloc_zeroed(node->job.count + 1, sizeof *masks);
        for (size_t i = 0; i < node->job.count; i++)
            masks[i] = alloc_check(hwloc_bitmap_dup(node->step));
        return masks;
    }
    struct plan plan = plan_of(trial, node, change);
    struct error err;
    if ((int64_t)plan.ranks * plan.threads > node->cores ||
        (change_names_cores(change) && !hwloc_bitmap_isincluded(change->on, node->open)))
        return NULL;
    if (change_names_cores(change))
        plan.open = change->on;
    return plan_masks(&plan, node->job.node->machine.topo, &err);
}

static char *advice_on(const struct trial *trial, const struct trial_node *node,
                       const struct change *change, const hwloc_bitmap_t *masks)
{
    const struct placement *placement = trial->input->placement;
    const struct topo *topo = node->job.node->machine.topo;
    struct plan plan = plan_of(trial, node, change);
    plan.ignores_domains = false;
    struct ranktop_placement_request request = advice_request(topo, &plan, change->goal);
    if (!change_names_cores(change))
        request.ranks = (int)trial->nodes->job.count;
    request.spans_nodes = placement->part_count > 1;
    if (placement->size == (long)placement->rank_count) {
        request.job_nodes = (int)placement->part_count;
        request.job_ranks = (int)placement->rank_count;
    }
    AUTO_FREE struct ranktop_process *example = process_facts(trial->threading.example->process);
    request.process = example;
    request.needs_siblings = change->threads > change->width;
    request.prefers_variables = change->is_for_all;
    request.is_uneven = trial->is_uneven;
    request.is_cyclic = placement->is_cyclic;
    request.is_confined = request.is_confined || placement->batch_job;
    if (!change_names_cores(change))
        return advice_flags(placement->job->plugin, &request);
    return advice_flags_for_masks(placement->job->plugin, request, topo, node->open, masks);
}

static bool keeps_policy(const struct trial *trial, const struct job_on_node *job)
{
    const struct node_placement *placed = job->placement;
    if (!trial->policies || job->count < trial->nodes->job.count)
        return true;
    if (trial->level == LEVEL_NONE || placed->policies == 1 << POLICY_UNBOUND ||
        !job->node->machine.topo->levels[trial->level].is_significant)
        return placed->policies & trial->policies;
    return placed->fits[trial->level] & trial->policies;
}

/* Whether a check with REMEDY_OF_PLACEMENT finds a fault of `input->job` on its node. */
static bool is_misplaced(const struct check_input *input)
{
    bool found = false;
    for (const struct check *const *check = checks; !found && *check; check++) {
        AUTO_CLEAR(facts_clear) struct facts facts = { 0 };
        if ((*check)->remedy == REMEDY_OF_PLACEMENT && check_is_of_node(*check))
            (*check)->run(input, &facts);
        for (size_t i = 0; i < facts.count && !found; i++)
            found = (*check)->scope == SCOPE_JOB_ON_NODE ||
                    fact_has_job(facts.items[i], input->job.job);
    }
    return found;
}

static bool is_clean(const struct trial *trial, const struct trial_node *node,
                     const struct change *change, const hwloc_bitmap_t *masks)
{
    struct predicted *predicted =
        predicted_create(&node->job, (struct prediction_input){ masks, change->threads,
                                                                change->pins == PINS_TO_CORES });
    struct check_input input = *trial->input;
    input.cluster = &predicted->cluster;
    input.node = &predicted->node;
    input.on_node = &predicted->on_node;
    input.job = predicted->job;
    const bool policy_stays = change->keeps_flags && !input.settings->expectation &&
                              trial->policies & trial->input->placement->policies;
    const bool clean =
        (policy_stays || keeps_policy(trial, &predicted->job)) && !is_misplaced(&input);
    predicted_destroy(predicted);
    return clean;
}

static void unite(const hwloc_bitmap_t *masks, hwloc_bitmap_t all)
{
    hwloc_bitmap_zero(all);
    for (; *masks; masks++)
        hwloc_bitmap_or(all, all, *masks);
}

/* One command starts all nodes, so they must all need the same advice. */
static bool try_flags(const struct trial *trial, const struct trial_node *node,
                      const struct change *change, char **advice, hwloc_bitmap_t used)
{
    hwloc_bitmap_t *masks = masks_of(trial, node, change);
    AUTO_FREE char *own = masks ? advice_on(trial, node, change, masks) : NULL;
    bool works = own && (!*advice || strcmp(own, *advice) == 0);
    if (works) {
        alloc_replace(advice, own);
        unite(masks, used);
        for (size_t i = 0; change->goal == RANKTOP_SHARE && masks[i]; i++)
            hwloc_bitmap_copy(masks[i], used);
        works = change->is_for_all
                    ? node->spare_cores >= 0 && hwloc_bitmap_isequal(node->step, node->open)
                    : is_clean(trial, node, change, masks);
    }
    plan_masks_destroy(masks);
    return works;
}

bool trial_run(const struct trial *trial, const struct change *change, char **advice,
               hwloc_bitmap_t used)
{
    LOCAL_BITMAP(elsewhere);
    *advice = NULL;
    for (size_t i = 0; i < trial->node_count; i++) {
        const struct trial_node *node = &trial->nodes[i];
        if (change->keeps_flags ? !is_clean(trial, node, change, node->given)
                                : !try_flags(trial, node, change, advice, i ? elsewhere : used)) {
            alloc_replace(advice, NULL);
            return false;
        }
    }
    return true;
}
