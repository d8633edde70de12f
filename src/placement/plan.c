/* Where a policy would put ranks on a machine. */
#include "placement/plan.h"

#include <stdlib.h>

#include "util/alloc.h"

/* A domain, cut into slots of one rank's cores. */
struct planned_domain {
    int *cores;
    size_t core_count;
    int *slots; /* indexes into `cores`, in the order that they are given out */
    int slot_count, taken;
};

struct slot_order {
    int start;
    int place[LEVEL_COUNT + 1]; /* a core's socket's turn, its NUMA node's within that... its own */
};

enum level plan_level(const struct plan *plan, const struct topo *topo)
{
    if (plan->ignores_domains)
        return LEVEL_NONE;
    enum level level = plan->goal.level == LEVEL_NONE ? 0 : plan->goal.level;
    while (plan->goal.level == LEVEL_NONE && level < LEVEL_COUNT &&
           !topo->levels[level].is_significant)
        level++;
    return level;
}

static int farthest_first(const void *left, const void *right)
{
    const struct slot_order *a = left, *b = right;
    for (int level = LEVEL_COUNT; level >= 0; level--)
        if (a->place[level] != b->place[level])
            return a->place[level] - b->place[level];
    return 0;
}

/* Scatter also keeps ranks off each other's caches within a domain. */
static void order_slots(struct planned_domain *domain, const struct topo *topo,
                        const struct plan *plan)
{
    domain->slot_count = (int)domain->core_count / plan->threads;
    domain->slots = alloc_zeroed((size_t)domain->slot_count, sizeof *domain->slots);
    AUTO_FREE struct slot_order *order = alloc_zeroed((size_t)domain->slot_count, sizeof *order);
    for (int s = 1; s < domain->slot_count; s++) {
        const int start = order[s].start = s * plan->threads;
        const int core = domain->cores[start], before = domain->cores[start - plan->threads];
        int level = 0;
        for (; level < LEVEL_COUNT &&
               topo->levels[level].of_core[core] == topo->levels[level].of_core[before];
             level++)
            order[s].place[level] = order[s - 1].place[level];
        order[s].place[level] = order[s - 1].place[level] + 1;
    }
    if (plan->goal.policy == POLICY_SCATTER && !plan->as_launched)
        qsort(order, (size_t)domain->slot_count, sizeof *order, farthest_first);
    for (int s = 0; s < domain->slot_count; s++)
        domain->slots[s] = order[s].start;
}

/* The domain for the next rank, or -1. A domain may be passed over only once it is full. */
static int next_domain(const struct plan *plan, const struct planned_domain *domains, int count,
                       int rank, int last)
{
    if (plan->goal.policy == POLICY_SPREAD) {
        int quota = plan->ranks / count;
        if (last < plan->ranks % count)
            quota++;
        const int next = last >= 0 && domains[last].taken < quota ? last : last + 1;
        return domains[next].taken < domains[next].slot_count ? next : -1;
    }
    const int first = plan->goal.policy == POLICY_SCATTER || !rank ? last + 1 : last;
    for (int step = 0; step < count; step++) {
        const int next = (first + step) % count;
        if (domains[next].taken < domains[next].slot_count)
            return next;
        if (domains[next].core_count % (size_t)plan->threads ||
            (plan->as_launched && plan->goal.policy == POLICY_SCATTER))
            break;
    }
    return -1;
}

static int place_ranks(const struct plan *plan, const struct topo *topo,
                       struct planned_domain *domains, int count, hwloc_bitmap_t *masks)
{
    for (int rank = 0, last = -1; rank < plan->ranks; rank++) {
        last = next_domain(plan, domains, count, rank, last);
        if (last < 0)
            return -1;
        struct planned_domain *domain = &domains[last];
        const int *cores = domain->cores + domain->slots[domain->taken++];
        for (int i = 0; i < plan->threads; i++)
            hwloc_bitmap_or(masks[rank], masks[rank], topo->cores[cores[i]]->cpuset);
        hwloc_bitmap_and(masks[rank], masks[rank], plan->open);
    }
    return 0;
}

/* The domains that have any of the cores, but at least one. */
static struct planned_domain *list_domains(const struct topo *topo, enum level level,
                                           hwloc_const_bitmap_t cores, int *count)
{
    const int all = level == LEVEL_NONE ? 1 : topo->levels[level].count;
    struct planned_domain *domains = alloc_zeroed((size_t)all, sizeof *domains);
    EACH_BIT (core, cores) {
        const int domain = level == LEVEL_NONE ? 0 : topo->levels[level].of_core[core];
        if (domain >= 0)
            *ARRAY_PUSH(domains[domain].cores, domains[domain].core_count) = core;
    }
    int kept = 0;
    for (int i = 0; i < all; i++)
        if (domains[i].core_count)
            domains[kept++] = domains[i];
    *count = kept ? kept : 1;
    return domains;
}

static int fill_masks(const struct plan *plan, const struct topo *topo, hwloc_bitmap_t *masks,
                      struct error *err)
{
    const enum level level = plan_level(plan, topo);
    LOCAL_BITMAP(open_cores);
    topo_cores_of(topo, plan->open, open_cores);
    const int open_count = hwloc_bitmap_weight(open_cores);
    if ((int64_t)plan->ranks * plan->threads > open_count)
        return error_set(
            err, "%s of %s do not fit on %s%s", text_count((size_t)plan->ranks, "rank").text,
            text_count((size_t)plan->threads, "thread").text,
            text_count((size_t)open_count, "core").text,
            open_count < topo->core_count ? ", which is all that the job has there" : "");
    if (level != LEVEL_NONE && !topo->levels[level].is_significant)
        return error_set(err, "the machine has no %ss to place ranks by", level_names[level].noun);
    int count;
    AUTO_FREE struct planned_domain *domains = list_domains(topo, level, open_cores, &count);
    for (int i = 0; i < count; i++)
        order_slots(&domains[i], topo, plan);
    const int result = place_ranks(plan, topo, domains, count, masks);
    if (result < 0)
        error_set(err,
                  "%s would have to split a rank or leave cores out: the first %s has %s; "
                  "try other numbers of ranks or threads",
                  policy_names[plan->goal.policy],
                  level == LEVEL_NONE ? "node" : level_names[level].noun,
                  text_count(domains[0].core_count, "core").text);
    for (int i = 0; i < count; i++) {
        free(domains[i].cores);
        free(domains[i].slots);
    }
    return result;
}

hwloc_bitmap_t *plan_masks(const struct plan *plan, const struct topo *topo, struct error *err)
{
    hwloc_bitmap_t *masks = alloc_zeroed((size_t)plan->ranks + 1, sizeof *masks);
    for (int rank = 0; rank < plan->ranks; rank++)
        masks[rank] = cpus_create();
    if (fill_masks(plan, topo, masks, err) == 0)
        return masks;
    plan_masks_destroy(masks);
    return NULL;
}

void plan_masks_destroy(hwloc_bitmap_t *masks)
{
    for (size_t i = 0; masks && masks[i]; i++)
        hwloc_bitmap_free(masks[i]);
    free(masks);
}
