/* How one job's ranks lie on one node.
 *
 * Each level of the tree is judged alone. judge_level() starts with all three bound policies, walks
 * the ranks in order while it fills their domains, and strikes a policy out at the first rank that
 * it would have put elsewhere. The verdict is what is left at the highest level where
 * anything is. */
#include "placement/node_placement.h"

#include <assert.h>
#include <stdlib.h>

#include "model/activity.h"
#include "util/alloc.h"

const char *const policy_names[POLICY_COUNT] = { "scatter", "bunch", "spread", "unbound",
                                                 "irregular" };

const char *binding_name(enum binding binding)
{
    static const char *const names[BINDING_COUNT] = { [BINDING_HWTHREAD] = "hwthread",
                                                      [BINDING_CORE] = "core",
                                                      [BINDING_CORES] = "cores",
                                                      [BINDING_NONE] = "none",
                                                      [BINDING_MIXED] = "mixed" };
    return binding < BINDING_HWTHREAD ? level_names[binding].id : names[binding];
}

const struct rank *node_placement_ranks(const struct node *node,
                                        const struct node_placement *placement)
{
    assert(node->ranks.version == placement->ranks_version);
    return &node->ranks.items[placement->first];
}

struct domain_use {
    int open, taken; /* cores */
    size_t ranks;
    size_t last; /* 1 + the position of its latest rank */
};

struct placement_input {
    const struct topo *topo;
    const struct rank *ranks;
    size_t count;
    hwloc_bitmap_t open;
    bool *is_open_core;    /* by core */
    hwloc_bitmap_t shared; /* PUs in more than one mask */
    hwloc_bitmap_t scratch;
};

static bool is_full(const struct domain_use *domain)
{
    return domain->taken >= domain->open;
}

/* Going round means never passing over a domain that has waited longer, unless it is full. */
static bool is_next_in_turn(const struct domain_use *domains, int count,
                            const struct domain_use *chosen)
{
    EACH_ITEM (struct domain_use, other, domains, count)
        if (other->open && other->last < chosen->last && (!is_full(other) || is_full(chosen)))
            return false;
    return true;
}

static int cores_taken(const struct placement_input *input, const struct rank *rank,
                       hwloc_bitmap_t used)
{
    if (hwloc_bitmap_intersects(rank->cpus, input->shared))
        return rank->busy_threads > 1 ? rank->busy_threads : 1;
    topo_cores_of(input->topo, rank->cpus, input->scratch);
    hwloc_bitmap_andnot(input->scratch, input->scratch, used);
    hwloc_bitmap_or(used, used, input->scratch);
    return hwloc_bitmap_weight(input->scratch);
}

/* The policies that fit the numbers of ranks in the domains, whatever their order. */
static policy_set judge_counts(const struct domain_use *domains, int count, size_t ranks)
{
    size_t least = ranks, most = 0;
    EACH_ITEM (struct domain_use, domain, domains, count) {
        if (domain->open || domain->ranks) {
            least = domain->ranks < least ? domain->ranks : least;
            most = domain->ranks > most ? domain->ranks : most;
        }
    }
    if (most == ranks && ranks > 1)
        return 1 << POLICY_BUNCH;
    return most > least + 1 ? BOUND_POLICIES & ~(1 << POLICY_SPREAD) : BOUND_POLICIES;
}

static policy_set judge_level(const struct placement_input *input, enum level level,
                              bool *one_domain)
{
    const struct domains *map = &input->topo->levels[level];
    AUTO_FREE struct domain_use *domains = alloc_zeroed((size_t)map->count, sizeof *domains);
    LOCAL_BITMAP(used);
    int open_domains = 0;
    for (int core = 0; core < input->topo->core_count; core++)
        if (input->is_open_core[core] && map->of_core[core] >= 0 &&
            domains[map->of_core[core]].open++ == 0)
            open_domains++;
    *one_domain = open_domains == 1;

    policy_set fits = BOUND_POLICIES;
    int before = -1;
    for (size_t i = 0; fits && i < input->count; i++) {
        const int index = topo_domain_of(input->topo, level, input->ranks[i].cpus);
        if (index < 0) {
            fits = 0;
            break;
        }
        struct domain_use *domain = &domains[index];
        if (!is_next_in_turn(domains, map->count, domain))
            fits &= ~(1U << POLICY_SCATTER);
        if (before >= 0 && index != before && !is_full(&domains[before]))
            fits &= ~(1U << POLICY_BUNCH);
        if (index != before && domain->ranks)
            fits &= ~(1U << POLICY_SPREAD);
        domain->taken += cores_taken(input, &input->ranks[i], used);
        domain->ranks++;
        domain->last = i + 1;
        before = index;
    }
    fits &= judge_counts(domains, map->count, input->count);
    return fits;
}

static enum binding binding_of(const struct placement_input *input, const struct rank *rank,
                               int cores)
{
    const struct topo *topo = input->topo;
    if (hwloc_bitmap_isincluded(input->count > 1 ? input->open : topo->pus, rank->cpus))
        return BINDING_NONE;
    if (cores == 1) {
        const int core = topo_core_of(topo, hwloc_bitmap_first(rank->cpus));
        return hwloc_bitmap_isequal(topo->cores[core]->cpuset, rank->cpus) ? BINDING_CORE
                                                                           : BINDING_HWTHREAD;
    }
    for (enum level level = 0; level < LEVEL_COUNT; level++) {
        const int domain = topo_domain_of(topo, level, rank->cpus);
        if (domain < 0)
            continue;
        hwloc_bitmap_and(input->scratch, topo->levels[level].objects[domain]->cpuset,
                         input->count > 1 ? input->open : topo->pus);
        if (hwloc_bitmap_isequal(input->scratch, rank->cpus))
            return (enum binding)level;
    }
    return BINDING_CORES;
}

struct width width_merge(struct width a, struct width b)
{
    if (!a.cores || !b.cores)
        return a.cores ? a : b;
    struct width merged = { a.binding, a.cores == b.cores ? a.cores : -1,
                            a.single_pu && b.single_pu };
    if (a.binding == b.binding)
        return merged;
    const bool plain = a.binding < BINDING_NONE && b.binding < BINDING_NONE;
    /* Where only some cores have two threads, one PU is the whole of the others. */
    if (plain && merged.single_pu)
        merged.binding = BINDING_HWTHREAD;
    else
        merged.binding = plain && merged.cores > 1 ? BINDING_CORES : BINDING_MIXED;
    return merged;
}

void node_placement_open_cpus(const struct node *node, const struct node_placement *placement,
                              hwloc_bitmap_t open)
{
    hwloc_bitmap_zero(open);
    for (size_t i = placement->first; i < placement->first + placement->count; i++)
        hwloc_bitmap_or(open, open,
                        rank_cpuset(&node->ranks.items[i]) ? rank_cpuset(&node->ranks.items[i])
                                                           : node->machine.topo->pus);
    hwloc_bitmap_and(open, open, node->machine.topo->pus);
}

static void judge_policies(const struct placement_input *input, struct node_placement *placement)
{
    bool judged = false;
    for (enum level level = LEVEL_COUNT; level-- > 0;) {
        bool one_domain;
        if (!input->topo->levels[level].is_significant)
            continue;
        judged = true;
        placement->fits[level] = judge_level(input, level, &one_domain);
        if (placement->fits[level]) {
            placement->level = level;
            placement->policies = placement->fits[level];
            placement->one_domain = one_domain;
        }
    }
    if (!placement->policies)
        placement->policies = judged ? 1 << POLICY_IRREGULAR : BOUND_POLICIES;
}

/* A rank's own CPUs lack those of its children. */
static int count_cores(const struct node *node, const struct node_job *own)
{
    LOCAL_BITMAP(cpus);
    bool has_children = false;
    EACH_ITEM (struct rank, rank, &node->ranks.items[own->first], own->count) {
        hwloc_bitmap_or(cpus, cpus, rank->cpus);
        has_children |= activity_of(rank)->has_children;
    }
    for (size_t i = 0; has_children && i < node->processes.count; i++) {
        const struct process *process = node->processes.items[i];
        for (size_t t = 0; process->rank >= 0 && node->ranks.items[process->rank].job == own->job &&
                           t < process->thread_count;
             t++)
            if (process->threads[t].was_busy)
                hwloc_bitmap_or(cpus, cpus, process->threads[t].mask);
    }
    return topo_count_cores(node->machine.topo, cpus);
}

struct node_placement node_placement_of(const struct node *node, const struct node_job *own)
{
    const size_t first = own->first;
    struct node_placement placement = { own->job,
                                        own->job->index,
                                        first,
                                        own->count,
                                        node->ranks.version,
                                        own->size,
                                        node->ranks.items[first].process->program->libraries_hash,
                                        .cores = count_cores(node, own),
                                        .level = LEVEL_NONE,
                                        .fills_open_cpus = true };
    LOCAL_BITMAP(open);
    LOCAL_BITMAP(shared);
    LOCAL_BITMAP(scratch);
    const struct placement_input input = { node->machine.topo,
                                           &node->ranks.items[first],
                                           placement.count,
                                           open,
                                           alloc_zeroed((size_t)node->machine.topo->core_count,
                                                        sizeof(bool)),
                                           shared,
                                           scratch };
    ranks_shared_pus(input.ranks, input.count, shared);
    node_placement_open_cpus(node, &placement, input.open);
    const bool is_all_open = hwloc_bitmap_isequal(open, node->machine.topo->pus);
    for (int core = 0; core < node->machine.topo->core_count; core++)
        input.is_open_core[core] =
            is_all_open || hwloc_bitmap_intersects(open, node->machine.topo->cores[core]->cpuset);
    EACH_ITEM (struct rank, rank, input.ranks, input.count) {
        topo_cores_of(input.topo, rank->cpus, input.scratch);
        const int cores = hwloc_bitmap_weight(input.scratch);
        const struct width width = { binding_of(&input, rank, cores), cores,
                                     hwloc_bitmap_weight(rank->cpus) == 1 };
        placement.width = width_merge(placement.width, width);
        if (!hwloc_bitmap_isincluded(input.open, rank->cpus))
            placement.fills_open_cpus = false;
        if (rank->process->program->libraries_hash != placement.libraries_hash)
            placement.libraries_differ = true;
    }
    if (placement.width.binding == BINDING_NONE)
        placement.policies = 1 << POLICY_UNBOUND;
    else
        judge_policies(&input, &placement);
    free(input.is_open_core);
    return placement;
}

bool node_placement_starts(const struct node *node, const struct node_placement *placement,
                           const struct node *reference_node,
                           const struct node_placement *reference, enum level level)
{
    bool same = placement->count <= reference->count;
    for (size_t i = 0; same && i < placement->count; i++) {
        const int domain =
            topo_domain_of(node->machine.topo, level, node->ranks.items[placement->first + i].cpus);
        same = domain >= 0 &&
               domain == topo_domain_of(reference_node->machine.topo, level,
                                        reference_node->ranks.items[reference->first + i].cpus);
    }
    return same;
}
