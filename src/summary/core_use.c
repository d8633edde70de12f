/* How many cores a run had, and would need. */
#include "summary/core_use.h"

#include "model/batch.h"
#include "placement/job_on_node.h"
#include "util/alloc.h"
#include "util/numbers.h"

enum { STEADY_FROM_PERCENT = 70 }; /* a thread that is less busy waits for something */

/* What the members have of a node in an interval. */
struct demand_now {
    const struct rank *rank; /* any of them; NULL if there is none */
    double used;             /* cores' worth of time, by ranks */
    double threads; /* how many ran at all: one that works in bursts needs its core meanwhile */
    int ranks;      /* of launches */
    bool has_idle;  /* a process that is above no work */
    bool waits;     /* some of the work is held up by other work, by I/O or by a timer */
};

static bool is_above_work(const struct members *members, const struct process *process)
{
    for (size_t i = 0; i < members->count; i++)
        if (members->items[i]->has_worked && members->items[i] != process &&
            process_is_below(members->items[i], process))
            return true;
    return false;
}

/* An idle process may be a stage of a pipeline, unless it only waits for its children. */
static void add_process(struct demand_now *now, const struct members *members,
                        const struct process *process)
{
    const double brief = (process->ended_threads + process->ended_children) / 100;
    now->threads += brief >= MIN_BUSY_PERCENT / 100.0 ? ceil(brief) : 0;
    now->waits = now->waits || brief >= MIN_BUSY_PERCENT / 100.0;
    if (!process->has_worked && (process->program->is_shell ||
                                 batch_is_launcher(members->cluster->rules.registry, process)))
        return;
    bool is_steady = false;
    for (size_t t = 0; t < process->thread_count; t++) {
        const float busy = add_known(process->threads[t].run, process->threads[t].wait);
        now->threads += at_most_or_unknown(IDLE_BELOW, busy);
        now->waits = now->waits || (busy >= IDLE_BELOW && busy < STEADY_FROM_PERCENT);
        is_steady = is_steady || at_most_or_unknown(STEADY_FROM_PERCENT, busy);
    }
    now->waits = now->waits || (!is_steady && process->run > 0);
    if (!is_steady && !now->waits && !now->has_idle)
        now->has_idle = !is_above_work(members, process);
}

/* A launch's flags ask for the cores that its ranks are bound to, and srun refuses if they lack. */
static void add_rank(struct demand_now *now, const struct topo *topo, const struct rank *rank,
                     hwloc_bitmap_t bound, hwloc_bitmap_t asked)
{
    hwloc_const_bitmap_t open = rank_cpuset(rank) ? rank_cpuset(rank) : topo->pus;
    now->rank = rank;
    now->used += isnan(rank->run) ? 0 : rank->run / 100;
    now->ranks += !rank->job->is_tasks;
    if (!hwloc_bitmap_isequal(rank->cpus, topo->pus))
        hwloc_bitmap_or(bound, bound, rank->cpus);
    if (job_is_slurm_step(rank->job) ||
        (!rank->job->is_tasks && !hwloc_bitmap_isincluded(open, rank->cpus)))
        hwloc_bitmap_or(asked, asked, rank->cpus);
}

/* The job's cpuset; else what the scheduler counts; else the whole node. */
static int cores_allocated(const struct members *members, const struct demand_now *now,
                           hwloc_const_bitmap_t bound)
{
    const struct cluster *cluster = members->cluster;
    const struct topo *topo = members->node->machine.topo;
    hwloc_const_bitmap_t cpuset = now->rank ? confining_cpuset(topo, now->rank) : NULL;
    if (cpuset)
        return topo_count_cores(topo, cpuset);
    if (!cluster->info->scheduler)
        return topo->core_count;
    const double slots = batch_cores(cluster->info, (size_t)(members->node - cluster->nodes), topo);
    return (int)fmin(fmax(slots, fmax(topo_count_cores(topo, bound), round(now->used / topo->smt))),
                     topo->core_count);
}

static bool spans_domains(const struct topo *topo, hwloc_const_bitmap_t cpus)
{
    static const enum level levels[] = { LEVEL_SOCKET, LEVEL_NUMA };
    for (size_t i = 0; !hwloc_bitmap_iszero(cpus) && i < COUNT_OF(levels); i++)
        if (topo->levels[levels[i]].count > 1 && topo_domain_of(topo, levels[i], cpus) < 0)
            return true;
    return false;
}

double core_use_add(struct core_use *use, const struct members *members)
{
    const struct cluster *cluster = members->cluster;
    const struct topo *topo = members->node->machine.topo;
    if (!use->nodes)
        use->nodes = alloc_zeroed(cluster->count, sizeof *use->nodes);
    struct node_cores *own = &use->nodes[members->node - cluster->nodes];
    struct demand_now now = { 0 };
    LOCAL_BITMAP(bound);
    LOCAL_BITMAP(asked);
    for (size_t i = 0; i < members->count; i++) {
        const struct rank *rank = members_rank_of(members, members->items[i]);
        add_process(&now, members, members->items[i]);
        if (rank && rank->process == members->items[i])
            add_rank(&now, topo, rank, bound, asked);
    }
    if (now.rank || !own->allocated)
        own->allocated = cores_allocated(members, &now, bound);
    const double wanted =
        fmax(fmax(now.threads, now.ranks), fmax(topo_count_cores(topo, asked), members->count > 0));
    own->wanted = (int)fmin(fmax(own->wanted, wanted), own->allocated);
    own->smt = topo->smt;
    use->measured += members->count > 0;
    use->waiting += members->count && (now.waits || !now.threads);
    use->with_idle += now.has_idle;
    use->is_spread = use->is_spread || spans_domains(topo, asked);
    return fmin(now.used, own->allocated);
}

void core_use_clear(struct core_use *use)
{
    free(use->nodes);
}
