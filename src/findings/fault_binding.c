/* The faults that masks alone show. */
#include <stdlib.h>

#include "findings/fault.h"
#include "placement/advice.h"
#include "placement/oversubscription.h"
#include "util/alloc.h"

struct check {
    struct faults *faults;
    const struct cluster *cluster;
    const struct node *node;
    const struct node_placement *patterns;
};

static struct site site_of(const struct check *check, int rank)
{
    const struct node_placement *placement = check->patterns;
    while (placement->first + placement->count <= (size_t)rank)
        placement++;
    return (struct site){ check->cluster, check->node, placement,
                          check->node->ranks + placement->first };
}

static struct label free_text(hwloc_const_bitmap_t cores)
{
    const int count = hwloc_bitmap_weight(cores);
    return count == 0   ? text_label("%s", "")
           : count == 1 ? text_label(" while core %d is free", hwloc_bitmap_first(cores))
                        : text_label(" while %d cores are free", count);
}

static char *own_cores_fix(const struct site *site, const char *what, int threads)
{
    const struct ranktop_placement_request request = advice_request(
        site->node->topo, RANKTOP_OWN_CORES, LEVEL_NONE, site->placement->count, threads);
    return advice_sentence(site->placement->job, &request, what);
}

/* Keep a job to some cores. */
static char *keep_to_fix(const struct site *site, hwloc_const_bitmap_t cores, const char *what)
{
    const struct topo *topo = site->node->topo;
    struct ranktop_placement_request request =
        advice_request(topo, RANKTOP_KEEP_TO, LEVEL_NONE, site->placement->count, 1);
    hwloc_bitmap_t pus = cpus_create();
    EACH_BIT (core, cores)
        hwloc_bitmap_set(pus, (unsigned)hwloc_bitmap_first(topo->cores[core]->cpuset));
    char *pu_list = cpus_text(pus), *core_list = cpus_text(cores);
    char *goal = alloc_printf("%s, on P#%s", what, cpus_label(pus, 40).text);
    request.cpus = pu_list;
    request.cores = core_list;
    char *fix = advice_sentence(site->placement->job, &request, goal);
    free(goal);
    free(pu_list);
    free(core_list);
    hwloc_bitmap_free(pus);
    return fix;
}

/* Two jobs are in each other's way: `noun` is what they share. */
static void add_collision(const struct check *check, enum fault_kind kind,
                          const struct oversubscription *all, hwloc_const_bitmap_t pus,
                          const char *noun)
{
    const struct site one = site_of(check, hwloc_bitmap_first(all->tasks));
    const struct site other = site_of(check, hwloc_bitmap_last(all->tasks));
    hwloc_bitmap_t cores = cpus_create();
    fault_free_cores(&other, cores);
    char *message =
        alloc_printf("jobs %s and %s have %d ranks on %s (P#%s)%s.", one.placement->job->id,
                     other.placement->job->id, hwloc_bitmap_weight(all->tasks),
                     text_count((size_t)hwloc_bitmap_weight(all->places), noun).text,
                     cpus_label(pus, 30).text, free_text(cores).text);
    char *what =
        alloc_printf("Give the jobs disjoint CPU sets, with job %s", other.placement->job->id);
    faults_add(check->faults, kind, one.placement->job, pus, message,
               (size_t)hwloc_bitmap_weight(cores) >= other.placement->count
                   ? keep_to_fix(&other, cores, what)
                   : alloc_string("Give the jobs disjoint CPU sets, or run one after the other."));
    check->faults->items[check->faults->count - 1].rival = other.placement->job;
    free(what);
    hwloc_bitmap_free(cores);
}

static void add_crowd(const struct check *check, enum fault_kind kind,
                      const struct oversubscription *first, const struct oversubscription *all,
                      hwloc_const_bitmap_t pus)
{
    const bool on_cores = kind == FAULT_SHARED_CORE;
    const struct site site = site_of(check, hwloc_bitmap_first(all->tasks));
    if (site.placement != site_of(check, hwloc_bitmap_last(all->tasks)).placement) {
        add_collision(check, kind, all, pus, on_cores ? "core" : "PU");
        return;
    }
    hwloc_bitmap_t cores = cpus_create();
    fault_free_cores(&site, cores);
    const int tasks = hwloc_bitmap_weight(all->tasks), places = hwloc_bitmap_weight(all->places);
    const struct label who = fault_rank_text(check->node->ranks, first->tasks);
    const struct label where = cpus_label(first->places, 30);
    struct label more = { "" };
    if (tasks > hwloc_bitmap_weight(first->tasks))
        more =
            text_label(" In all, %d ranks have %d %s.", tasks, places, on_cores ? "cores" : "PUs");
    char *message = on_cores ? alloc_printf("%s are on the hardware threads of core %s%s.%s",
                                            who.text, where.text, free_text(cores).text, more.text)
                             : alloc_printf("%s share P#%s%s.%s", who.text, where.text,
                                            free_text(cores).text, more.text);
    char *fix = on_cores || hwloc_bitmap_weight(cores) >= tasks - places
                    ? own_cores_fix(&site, "Give each rank a core of its own", 1)
                    : alloc_printf("Start %s fewer on the node, or give the job more CPUs.",
                                   text_count((size_t)(tasks - places), "rank").text);
    faults_add(check->faults, kind, site.placement->job, pus, message, fix);
    hwloc_bitmap_free(cores);
}

static void check_shared_cores(const struct check *check, const hwloc_const_bitmap_t *masks)
{
    const struct node *node = check->node;
    hwloc_bitmap_t *cores = alloc_zeroed(node->rank_count, sizeof *cores);
    for (size_t i = 0; i < node->rank_count; i++)
        topo_cores_of(node->topo, masks[i], cores[i] = cpus_create());
    struct oversubscription first, all;
    if (oversubscription_find((const hwloc_const_bitmap_t *)cores, node->rank_count, &first,
                              &all)) {
        const struct site site = site_of(check, hwloc_bitmap_last(all.tasks));
        hwloc_bitmap_t set = cpus_create();
        fault_free_cores(&site, set);
        if (!hwloc_bitmap_iszero(set)) {
            hwloc_bitmap_zero(set);
            EACH_BIT (task, all.tasks)
                hwloc_bitmap_or(set, set, masks[task]);
            add_crowd(check, FAULT_SHARED_CORE, &first, &all, set);
        }
        hwloc_bitmap_free(set);
        oversubscription_clear(&first);
        oversubscription_clear(&all);
    }
    for (size_t i = 0; i < node->rank_count; i++)
        hwloc_bitmap_free(cores[i]);
    free(cores);
}

static void check_sharing(const struct check *check)
{
    const struct node *node = check->node;
    hwloc_const_bitmap_t *masks = alloc_zeroed(node->rank_count, sizeof *masks);
    hwloc_bitmap_t none = cpus_create();
    for (size_t i = 0; i < node->rank_count; i++)
        masks[i] = node->ranks[i].stopped ? none : node->ranks[i].cpus;
    struct oversubscription first, all;
    if (oversubscription_find(masks, node->rank_count, &first, &all)) {
        add_crowd(check, FAULT_SHARED_CPU, &first, &all, all.places);
        oversubscription_clear(&first);
        oversubscription_clear(&all);
    } else if (node->topo->smt > 1) {
        check_shared_cores(check, masks);
    }
    hwloc_bitmap_free(none);
    free(masks);
}

static int descending(const void *a, const void *b)
{
    return *(const int *)b - *(const int *)a;
}

/* Pack the ranks into the sockets, widest first. */
static bool fit_in_sockets(const struct site *site, hwloc_const_bitmap_t open, int *widest)
{
    const struct topo *topo = site->node->topo;
    const struct domains *sockets = &topo->levels[LEVEL_SOCKET];
    const size_t count = site->placement->count;
    int *room = alloc_zeroed((size_t)sockets->count, sizeof *room);
    int *widths = alloc_zeroed(count, sizeof *widths);
    hwloc_bitmap_t cores = cpus_create();
    topo_cores_of(topo, open, cores);
    EACH_BIT (core, cores)
        if (sockets->of_core[core] >= 0)
            room[sockets->of_core[core]]++;
    for (size_t i = 0; i < count; i++) {
        topo_cores_of(topo, site->ranks[i].cpus, cores);
        widths[i] = hwloc_bitmap_weight(cores);
    }
    qsort(widths, count, sizeof *widths, descending);
    *widest = widths[0];
    int socket = 0;
    for (size_t i = 0; i < count && socket < sockets->count; i++) {
        for (socket = 0; socket < sockets->count && room[socket] < widths[i];)
            socket++;
        if (socket < sockets->count)
            room[socket] -= widths[i];
    }
    hwloc_bitmap_free(cores);
    free(widths);
    free(room);
    return socket < sockets->count;
}

static void check_spans(struct faults *faults, const struct site *site)
{
    const struct topo *topo = site->node->topo;
    if (topo->levels[LEVEL_SOCKET].count < 2)
        return;
    hwloc_bitmap_t open = cpus_create(), spanning = cpus_create();
    node_placement_open_cpus(site->node, site->placement, open);
    for (size_t i = 0; i < site->placement->count; i++) {
        const struct rank *rank = &site->ranks[i];
        if (!rank->stopped && hwloc_bitmap_weight(rank->cpus) > 1 &&
            topo_domain_of(topo, LEVEL_SOCKET, rank->cpus) < 0 &&
            !hwloc_bitmap_isincluded(open, rank->cpus))
            hwloc_bitmap_set(spanning, (unsigned)i);
    }
    if (!hwloc_bitmap_iszero(spanning) && fault_may_be_shared(site)) {
        hwloc_bitmap_zero(open);
        for (size_t i = 0; i < site->placement->count; i++)
            hwloc_bitmap_or(open, open, site->ranks[i].cpus);
    }
    int widest;
    if (!hwloc_bitmap_iszero(spanning) && fit_in_sockets(site, open, &widest)) {
        const struct rank *rank = &site->ranks[hwloc_bitmap_first(spanning)];
        const struct ranktop_placement_request request =
            advice_request(topo, RANKTOP_ONE_SOCKET, LEVEL_NONE, site->placement->count, widest);
        faults_add(faults, FAULT_SPANS_DOMAINS, rank->job, rank->cpus,
                   alloc_printf("%s straddle%s sockets (rank %ld has P#%s), though all ranks would "
                                "fit without.",
                                fault_rank_text(site->ranks, spanning).text,
                                hwloc_bitmap_weight(spanning) == 1 ? "s" : "", rank->number,
                                cpus_label(rank->cpus, 30).text),
                   advice_sentence(rank->job, &request, "Keep each rank within one socket"));
    }
    hwloc_bitmap_free(open);
    hwloc_bitmap_free(spanning);
}

static void check_slow_cores(struct faults *faults, const struct site *site)
{
    const struct topo *topo = site->node->topo;
    hwloc_bitmap_t fast = cpus_create(), fast_cores = cpus_create();
    hwloc_bitmap_t slow_ranks = cpus_create(), slow_pus = cpus_create();
    for (int core = 0; core < topo->core_count; core++) {
        if (!topo->core_kind[core]) {
            hwloc_bitmap_set(fast_cores, (unsigned)core);
            hwloc_bitmap_or(fast, fast, topo->cores[core]->cpuset);
        }
    }
    size_t fast_ranks = 0;
    for (size_t i = 0; i < site->placement->count; i++) {
        const struct rank *rank = &site->ranks[i];
        if (rank->stopped || hwloc_bitmap_iszero(rank->cpus))
            continue;
        fast_ranks += hwloc_bitmap_isincluded(rank->cpus, fast) != 0;
        if (!hwloc_bitmap_intersects(rank->cpus, fast)) {
            hwloc_bitmap_set(slow_ranks, (unsigned)i);
            hwloc_bitmap_or(slow_pus, slow_pus, rank->cpus);
        }
    }
    if (fast_ranks && !hwloc_bitmap_iszero(slow_ranks))
        faults_add(
            faults, FAULT_SLOW_CORES, site->placement->job, slow_pus,
            alloc_printf("%s %s on efficiency cores (P#%s), and will hold up the %zu on "
                         "performance cores.",
                         fault_rank_text(site->ranks, slow_ranks).text,
                         hwloc_bitmap_weight(slow_ranks) == 1 ? "is" : "are",
                         cpus_label(slow_pus, 30).text, fast_ranks),
            keep_to_fix(
                site, fast_cores,
                text_label("Run at most %d ranks per node", hwloc_bitmap_weight(fast_cores)).text));
    hwloc_bitmap_free(fast);
    hwloc_bitmap_free(fast_cores);
    hwloc_bitmap_free(slow_ranks);
    hwloc_bitmap_free(slow_pus);
}

void faults_of_binding(struct faults *faults, const struct cluster *cluster,
                       const struct node *node, const struct node_placement *patterns, size_t count)
{
    const struct check check = { faults, cluster, node, patterns };
    check_sharing(&check);
    for (size_t i = 0; i < count; i++) {
        const struct site site = site_of(&check, (int)patterns[i].first);
        check_spans(faults, &site);
        check_slow_cores(faults, &site);
    }
}
