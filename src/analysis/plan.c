/* Where a policy would put ranks on a machine. */
#include "analysis/plan.h"

#include <stdlib.h>

#include "util/alloc.h"

/* A domain, cut into seats of one rank's cores. */
struct bench {
    int *cores;
    size_t core_count;
    int *seats; /* indexes into `cores`, in the order that they are given out */
    int seat_count, taken;
};

struct seat_order {
    int start;
    int place[LEVEL_COUNT + 1]; /* its socket's turn, its NUMA node's within that... its own */
};

enum level plan_level(const struct plan *plan, const struct topo *topo)
{
    enum level level = plan->goal.level == LEVEL_NONE ? 0 : plan->goal.level;
    while (plan->goal.level == LEVEL_NONE && level < LEVEL_COUNT && !topo->levels[level].judges)
        level++;
    return level;
}

static int farthest_first(const void *left, const void *right)
{
    const struct seat_order *a = left, *b = right;
    for (int level = LEVEL_COUNT; level >= 0; level--)
        if (a->place[level] != b->place[level])
            return a->place[level] - b->place[level];
    return 0;
}

/* Scatter also keeps ranks off each other's caches within a domain. */
static void order_seats(struct bench *bench, const struct topo *topo, const struct plan *plan)
{
    bench->seat_count = (int)bench->core_count / plan->threads;
    bench->seats = alloc_zeroed((size_t)bench->seat_count, sizeof *bench->seats);
    struct seat_order *order = alloc_zeroed((size_t)bench->seat_count, sizeof *order);
    for (int s = 1; s < bench->seat_count; s++) {
        const int start = order[s].start = s * plan->threads;
        const int core = bench->cores[start], before = bench->cores[start - plan->threads];
        int level = 0;
        for (; level < LEVEL_COUNT &&
               topo->levels[level].of_core[core] == topo->levels[level].of_core[before];
             level++)
            order[s].place[level] = order[s - 1].place[level];
        order[s].place[level] = order[s - 1].place[level] + 1;
    }
    if (plan->goal.policy == POLICY_SCATTER)
        qsort(order, (size_t)bench->seat_count, sizeof *order, farthest_first);
    for (int s = 0; s < bench->seat_count; s++)
        bench->seats[s] = order[s].start;
    free(order);
}

/* The domain for the next rank, or -1. A domain may be passed over only once it is full. */
static int next_bench(const struct plan *plan, const struct bench *benches, int count, int rank,
                      int last)
{
    if (plan->goal.policy == POLICY_SPREAD) {
        const int share = plan->ranks / count + (last >= 0 && last < plan->ranks % count);
        const int next = last >= 0 && benches[last].taken < share ? last : last + 1;
        return benches[next].taken < benches[next].seat_count ? next : -1;
    }
    for (int step = 0; step < count; step++) {
        const int next = (last + step + (plan->goal.policy == POLICY_SCATTER || !rank)) % count;
        if (benches[next].taken < benches[next].seat_count)
            return next;
        if (benches[next].core_count % (size_t)plan->threads)
            break;
    }
    return -1;
}

static void add_rank(struct node *node, int rank, const int *cores, int threads)
{
    hwloc_bitmap_t cpus = cpus_create();
    for (int i = 0; i < threads; i++)
        hwloc_bitmap_or(cpus, cpus, node->topo->cores[cores[i]]->cpuset);
    char *mask = cpus_text(cpus);
    const struct label pid = text_label("%d", rank + 1);
    const char *thread[] = { pid.text, PLAN_PROGRAM, mask };
    struct message message = {
        .type = MESSAGE_PROCESS,
        .pid = rank + 1,
        .process = { .name = PLAN_PROGRAM, .program = "", .cgroup = "" },
        .threads = { thread, COUNT_OF(thread) },
    };
    struct error err;
    node_apply_process(node, &message, &err);
    message.type = MESSAGE_THREADS;
    node_apply_process(node, &message, &err);
    free(mask);
    hwloc_bitmap_free(cpus);
}

static int seat_ranks(const struct plan *plan, struct node *node, struct bench *benches, int count)
{
    for (int rank = 0, last = -1; rank < plan->ranks; rank++) {
        last = next_bench(plan, benches, count, rank, last);
        if (last < 0)
            return -1;
        struct bench *bench = &benches[last];
        add_rank(node, rank, bench->cores + bench->seats[bench->taken++], plan->threads);
    }
    return 0;
}

int plan_apply(const struct plan *plan, const struct topo *topo, struct cluster *cluster,
               struct error *err)
{
    const enum level level = plan_level(plan, topo);
    if ((int64_t)plan->ranks * plan->threads > topo->core_count)
        return error_set(err, "%s of %s do not fit on %s",
                         text_count((size_t)plan->ranks, "rank").text,
                         text_count((size_t)plan->threads, "thread").text,
                         text_count((size_t)topo->core_count, "core").text);
    if (level != LEVEL_NONE && !topo->levels[level].judges)
        return error_set(err, "the machine has no %ss to place ranks by", level_titles[level]);
    const int count = level == LEVEL_NONE ? 1 : topo->levels[level].count;
    struct bench *benches = alloc_zeroed((size_t)count, sizeof *benches);
    for (int core = 0; core < topo->core_count; core++) {
        const int domain = level == LEVEL_NONE ? 0 : topo->levels[level].of_core[core];
        if (domain >= 0)
            *ARRAY_PUSH(benches[domain].cores, benches[domain].core_count) = core;
    }
    for (int i = 0; i < count; i++)
        order_seats(&benches[i], topo, plan);
    struct node *node = cluster->nodes;
    node_set_topo(node, topo);
    node->state = NODE_UP;
    alloc_replace(&node->identity, ".");
    const int result = seat_ranks(plan, node, benches, count);
    if (result < 0)
        error_set(err,
                  "%s would have to split a rank or leave cores out: the first %s has %s; "
                  "try other numbers of ranks or threads",
                  policy_names[plan->goal.policy],
                  level == LEVEL_NONE ? "node" : level_titles[level],
                  text_count(benches[0].core_count, "core").text);
    ranks_update(node, &cluster->rules, &cluster->jobs);
    for (int i = 0; i < count; i++) {
        free(benches[i].cores);
        free(benches[i].seats);
    }
    free(benches);
    return result;
}
