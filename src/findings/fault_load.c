/* The faults that take a measurement. */
#include <stdlib.h>

#include "findings/fault.h"
#include "model/other_load.h"
#include "placement/advice.h"
#include "placement/oversubscription.h"
#include "util/alloc.h"

/* Percent of a PU. Less memory than this is not worth a warning, wherever it is. */
enum { MIN_FOREIGN = 20, MIN_MEMORY = 8 << 20 };

static struct label also_text(size_t more)
{
    return more ? text_label(" So it is for %s more.", text_count(more, "rank").text)
                : text_label("%s", "");
}

static bool find_confined(const struct site *site, const struct rank *rank,
                          struct oversubscription *crowd)
{
    const struct node *node = site->node;
    hwloc_const_bitmap_t *masks = NULL;
    size_t count = 0;
    for (size_t p = 0; p < node->process_count; p++) {
        const struct process *process = node->processes[p];
        for (size_t t = 0; process->rank == rank - node->ranks && t < process->thread_count; t++)
            if (thread_is_busy(&process->threads[t]))
                *ARRAY_PUSH(masks, count) = process->threads[t].mask;
    }
    struct oversubscription first;
    const bool found = oversubscription_find(masks, count, &first, crowd);
    if (found) {
        oversubscription_clear(&first);
        hwloc_bitmap_and(crowd->places, crowd->places, site->node->topo->pus);
    }
    free(masks);
    return found;
}

static char *confined_fix(const struct site *site, const struct rank *rank)
{
    const int pus = hwloc_bitmap_weight(rank->cpus);
    if (pus >= rank->busy_threads)
        return alloc_string("The mask is wide enough, but threads are pinned onto each other: set "
                            "OMP_PLACES=cores and OMP_PROC_BIND=close.");
    hwloc_bitmap_t cores = cpus_create();
    fault_free_cores(site, cores);
    const size_t spare = (size_t)hwloc_bitmap_weight(cores), ranks = site->placement->count;
    topo_cores_of(site->node->topo, rank->cpus, cores);
    const int each = hwloc_bitmap_weight(cores) + (int)(spare / ranks);
    hwloc_bitmap_free(cores);
    if (spare < ranks)
        return alloc_printf("Run at most %s per rank (OMP_NUM_THREADS=%d), or ask for more CPUs.",
                            text_count((size_t)pus, "thread").text, pus);
    const int threads = each < rank->busy_threads ? each : rank->busy_threads;
    const struct ranktop_placement_request request =
        advice_request(site->node->topo, ranks == 1 ? RANKTOP_UNBIND : RANKTOP_OWN_CORES,
                       LEVEL_NONE, ranks, threads);
    char *what = alloc_printf(
        "The job has more CPUs than the mask. %s%s",
        threads < rank->busy_threads ? text_label("Set OMP_NUM_THREADS=%d. ", threads).text : "",
        ranks == 1 ? "Turn the binding to cores off"
                   : text_label("Give each rank %d cores", threads).text);
    char *fix = advice_sentence(rank->job, &request, what);
    free(what);
    return fix;
}

static void check_threads(struct faults *faults, const struct site *site)
{
    const struct rank *first = NULL;
    struct oversubscription shown, crowd;
    size_t more = 0;
    for (const struct rank *rank = site->ranks; rank < site->ranks + site->placement->count;
         rank++) {
        if (rank->busy_threads < 2 || !find_confined(site, rank, first ? &crowd : &shown))
            continue;
        if (first) {
            more++;
            oversubscription_clear(&crowd);
        } else {
            first = rank;
        }
    }
    if (!first)
        return;
    faults_add(faults, FAULT_THREADS_CONFINED, first->job, shown.places,
               alloc_printf("rank %ld has %d busy threads on %s (P#%s).%s", first->number,
                            hwloc_bitmap_weight(shown.tasks),
                            text_count((size_t)hwloc_bitmap_weight(shown.places), "PU").text,
                            cpus_label(shown.places, 30).text, also_text(more).text),
               confined_fix(site, first));
    oversubscription_clear(&shown);
}

/* Threads move within an interval, so over a wide mask only the mean can be trusted, unless a
 * process that is no rank was seen on the rank's own PU. */
static float foreign_share(const struct other_load_map *others, const struct rank *rank, int *pu)
{
    float sum = 0, most = 0;
    *pu = rank->process->last_cpu;
    EACH_BIT (cpu, rank->cpus)
        sum += others->pus[cpu].unexplained;
    const float mean = fminf(sum, others->unexplained) / (float)hwloc_bitmap_weight(rank->cpus);
    for (size_t t = 0; t < rank->process->thread_count; t++) {
        const struct thread *thread = &rank->process->threads[t];
        if (thread->wait >= MIN_WAIT && thread->cpu >= 0 && thread->cpu < others->count &&
            others->pus[thread->cpu].named > most) {
            most = others->pus[thread->cpu].named;
            *pu = thread->cpu;
        }
    }
    return fminf(100, fmaxf(mean, most));
}

static void add_foreign(struct faults *faults, const struct site *site, const struct rank *rank,
                        const struct other_load_map *others, hwloc_const_bitmap_t pus, size_t more)
{
    int pu;
    const float share = foreign_share(others, rank, &pu);
    const struct process *culprit = pu >= 0 && pu < others->count ? others->pus[pu].process : NULL;
    char *who = culprit ? other_work_describe(site->cluster, culprit) : alloc_string("other work");
    faults_add(
        faults, FAULT_FOREIGN_LOAD, rank->job, pus,
        alloc_printf("%s takes %.0f%% of P#%d, where rank %ld waits %.0f%% of the time.%s", who,
                     share, pu, rank->number, fminf(rank->wait, 100), also_text(more).text),
        culprit
            ? alloc_printf("Have pid %d stopped or moved, or ask for whole nodes.", culprit->pid)
            : alloc_string("It is interrupts, or processes that are hidden or short-lived: "
                           "ask for whole nodes, or tell your site."));
    free(who);
}

static void check_foreign(struct faults *faults, const struct site *site)
{
    struct other_load_map others = { 0 };
    const struct rank *first = NULL;
    hwloc_bitmap_t pus = NULL;
    size_t more = 0;
    for (const struct rank *rank = site->ranks; rank < site->ranks + site->placement->count;
         rank++) {
        if (!(rank->wait >= MIN_WAIT) || rank->stopped || hwloc_bitmap_iszero(rank->cpus))
            continue;
        if (!pus) {
            others = other_load_on(site->node);
            pus = cpus_create();
        }
        int pu;
        if (!(foreign_share(&others, rank, &pu) >= MIN_FOREIGN) || pu < 0)
            continue;
        hwloc_bitmap_set(pus, (unsigned)pu);
        more += first != NULL;
        first = first ? first : rank;
    }
    if (first)
        add_foreign(faults, site, first, &others, pus, more);
    hwloc_bitmap_free(pus);
    other_load_clear(&others);
}

/* NUMA nodes within a socket are near each other. */
static bool is_far(const struct topo *topo, int socket, unsigned numa)
{
    hwloc_obj_t node = hwloc_get_numanode_obj_by_os_index(topo->tree, numa);
    return node && !hwloc_bitmap_iszero(node->cpuset) &&
           !hwloc_bitmap_intersects(node->cpuset,
                                    topo->levels[LEVEL_SOCKET].objects[socket]->cpuset);
}

static void check_memory(struct faults *faults, const struct site *site)
{
    const struct topo *topo = site->node->topo;
    const struct rank *first = NULL;
    struct label evidence;
    size_t more = 0;
    for (const struct rank *rank = site->ranks; rank < site->ranks + site->placement->count;
         rank++) {
        const struct process *process = rank->process;
        const int socket =
            process->memory_count ? topo_domain_of(topo, LEVEL_SOCKET, rank->cpus) : -1;
        uint64_t total = 0, far = 0;
        for (size_t i = 0; socket >= 0 && i < process->memory_count; i++) {
            total += process->memory[i].bytes;
            far += is_far(topo, socket, process->memory[i].node) ? process->memory[i].bytes : 0;
        }
        if (far < MIN_MEMORY || far * 2 <= total || rank->stopped)
            continue;
        if (!first)
            evidence = text_label("runs on socket %d, but %s of its %s are on other sockets",
                                  socket, text_bytes(far).text, text_bytes(total).text);
        more += first != NULL;
        first = first ? first : rank;
    }
    if (!first)
        return;
    const struct ranktop_placement_request request = advice_request(
        topo, RANKTOP_OWN_CORES, LEVEL_NONE, site->placement->count, first->busy_threads);
    faults_add(faults, FAULT_REMOTE_MEMORY, first->job, first->cpus,
               alloc_printf("rank %ld %s.%s", first->number, evidence.text, also_text(more).text),
               advice_sentence(first->job, &request,
                               "Drop any numactl --membind, see that the socket's memory is not "
                               "full, and bind ranks before they first touch theirs"));
}

void faults_of_load(struct faults *faults, const struct site *site)
{
    check_threads(faults, site);
    check_foreign(faults, site);
    check_memory(faults, site);
}
