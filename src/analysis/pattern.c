/* How one job's ranks lie on one node. */
#include "analysis/pattern.h"

#include <stdlib.h>

#include "util/alloc.h"

const char *const policy_names[POLICY_COUNT] = { "scatter", "bunch", "spread", "unbound",
                                                 "irregular" };
const char *const binding_names[BINDING_COUNT] = { "socket", "numa",  "l3",   "l2",   "hwthread",
                                                   "core",   "cores", "none", "mixed" };

struct domain {
    int open, taken; /* cores */
    size_t ranks;
    size_t last; /* 1 + the position of its latest rank */
};

struct scene {
    const struct topo *topo;
    const struct rank *ranks;
    size_t count;
    hwloc_bitmap_t open;
    hwloc_bitmap_t shared; /* PUs in more than one mask */
    hwloc_bitmap_t scratch;
};

static bool is_full(const struct domain *domain)
{
    return domain->taken >= domain->open;
}

/* Going round means never passing over a domain that has waited longer, unless it is full. */
static bool is_next_in_turn(const struct domain *domains, int count, const struct domain *chosen)
{
    for (const struct domain *other = domains; other < domains + count; other++)
        if (other->open && other->last < chosen->last && (!is_full(other) || is_full(chosen)))
            return false;
    return true;
}

static int cores_taken(const struct scene *scene, const struct rank *rank, hwloc_bitmap_t used)
{
    if (hwloc_bitmap_intersects(rank->cpus, scene->shared))
        return rank->busy_threads > 1 ? rank->busy_threads : 1;
    topo_cores_of(scene->topo, rank->cpus, scene->scratch);
    hwloc_bitmap_andnot(scene->scratch, scene->scratch, used);
    hwloc_bitmap_or(used, used, scene->scratch);
    return hwloc_bitmap_weight(scene->scratch);
}

static policy_set judge_shares(const struct domain *domains, int count, size_t ranks)
{
    size_t least = ranks, most = 0;
    for (const struct domain *domain = domains; domain < domains + count; domain++) {
        if (domain->open || domain->ranks) {
            least = domain->ranks < least ? domain->ranks : least;
            most = domain->ranks > most ? domain->ranks : most;
        }
    }
    if (most == ranks && ranks > 1)
        return 1 << POLICY_BUNCH;
    return most > least + 1 ? BOUND_POLICIES & ~(1 << POLICY_SPREAD) : BOUND_POLICIES;
}

static policy_set judge_level(const struct scene *scene, enum level level, bool *one_domain)
{
    const struct domains *map = &scene->topo->levels[level];
    struct domain *domains = alloc_zeroed((size_t)map->count, sizeof *domains);
    hwloc_bitmap_t used = cpus_create();
    int open_domains = 0;
    topo_cores_of(scene->topo, scene->open, scene->scratch);
    EACH_BIT (core, scene->scratch)
        if (map->of_core[core] >= 0)
            open_domains += !domains[map->of_core[core]].open++;
    *one_domain = open_domains == 1;

    policy_set fits = BOUND_POLICIES;
    int before = -1;
    for (size_t i = 0; fits && i < scene->count; i++) {
        const int index = topo_domain_of(scene->topo, level, scene->ranks[i].cpus);
        if (index < 0) {
            fits = 0;
            break;
        }
        struct domain *domain = &domains[index];
        if (!is_next_in_turn(domains, map->count, domain))
            fits &= ~(1U << POLICY_SCATTER);
        if (before >= 0 && index != before && !is_full(&domains[before]))
            fits &= ~(1U << POLICY_BUNCH);
        if (index != before && domain->ranks)
            fits &= ~(1U << POLICY_SPREAD);
        domain->taken += cores_taken(scene, &scene->ranks[i], used);
        domain->ranks++;
        domain->last = i + 1;
        before = index;
    }
    fits &= judge_shares(domains, map->count, scene->count);
    hwloc_bitmap_free(used);
    free(domains);
    return fits;
}

static enum binding binding_of(const struct scene *scene, const struct rank *rank, int cores)
{
    const struct topo *topo = scene->topo;
    if (hwloc_bitmap_isincluded(scene->count > 1 ? scene->open : topo->pus, rank->cpus))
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
        hwloc_bitmap_and(scene->scratch, topo->levels[level].objects[domain]->cpuset,
                         scene->count > 1 ? scene->open : topo->pus);
        if (hwloc_bitmap_isequal(scene->scratch, rank->cpus))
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
    merged.binding = plain && merged.single_pu   ? BINDING_HWTHREAD
                     : plain && merged.cores > 1 ? BINDING_CORES
                                                 : BINDING_MIXED;
    return merged;
}

void pattern_open_cpus(const struct node *node, const struct pattern *pattern, hwloc_bitmap_t open)
{
    hwloc_bitmap_zero(open);
    for (size_t i = pattern->first; i < pattern->first + pattern->count; i++)
        hwloc_bitmap_or(open, open,
                        node->ranks[i].cpuset ? node->ranks[i].cpuset : node->topo->pus);
    hwloc_bitmap_and(open, open, node->topo->pus);
}

static void judge_policies(const struct scene *scene, struct pattern *pattern)
{
    bool judged = false;
    for (enum level level = LEVEL_COUNT; level-- > 0;) {
        bool one_domain;
        if (!scene->topo->levels[level].judges)
            continue;
        judged = true;
        pattern->fits[level] = judge_level(scene, level, &one_domain);
        if (pattern->fits[level]) {
            pattern->level = level;
            pattern->policies = pattern->fits[level];
            pattern->one_domain = one_domain;
        }
    }
    if (!pattern->policies)
        pattern->policies = judged ? 1 << POLICY_IRREGULAR : BOUND_POLICIES;
}

struct pattern pattern_of(const struct node *node, size_t first)
{
    struct pattern pattern = { node->ranks[first].job, first, .level = LEVEL_NONE, .roams = true };
    while (first + pattern.count < node->rank_count &&
           node->ranks[first + pattern.count].job == pattern.job)
        pattern.count++;
    const struct scene scene = { node->topo,    &node->ranks[first], pattern.count,
                                 cpus_create(), cpus_create(),       cpus_create() };
    hwloc_bitmap_t used = cpus_create();
    pattern_open_cpus(node, &pattern, scene.open);
    for (const struct rank *rank = scene.ranks; rank < scene.ranks + scene.count; rank++) {
        hwloc_bitmap_and(scene.scratch, used, rank->cpus);
        hwloc_bitmap_or(scene.shared, scene.shared, scene.scratch);
        hwloc_bitmap_or(used, used, rank->cpus);
        topo_cores_of(scene.topo, rank->cpus, scene.scratch);
        const int cores = hwloc_bitmap_weight(scene.scratch);
        const struct width width = { binding_of(&scene, rank, cores), cores,
                                     hwloc_bitmap_weight(rank->cpus) == 1 };
        pattern.width = width_merge(pattern.width, width);
        pattern.roams &= hwloc_bitmap_isincluded(scene.open, rank->cpus);
    }
    if (pattern.width.binding == BINDING_NONE)
        pattern.policies = 1 << POLICY_UNBOUND;
    else
        judge_policies(&scene, &pattern);
    hwloc_bitmap_free(used);
    hwloc_bitmap_free(scene.open);
    hwloc_bitmap_free(scene.shared);
    hwloc_bitmap_free(scene.scratch);
    return pattern;
}

bool pattern_starts(const struct node *node, const struct pattern *pattern,
                    const struct node *model_node, const struct pattern *model, enum level level)
{
    bool same = pattern->count <= model->count;
    for (size_t i = 0; same && i < pattern->count; i++) {
        const int domain = topo_domain_of(node->topo, level, node->ranks[pattern->first + i].cpus);
        same = domain >= 0 && domain == topo_domain_of(model_node->topo, level,
                                                       model_node->ranks[model->first + i].cpus);
    }
    return same;
}
