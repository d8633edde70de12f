/* A node's list of faults, and what their checks share. */
#include "findings/fault.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/numbers.h"

const char *const fault_ids[FAULT_KINDS] = { "shared-cpu",   "shared-core",      "spans-domains",
                                             "slow-cores",   "threads-confined", "foreign-load",
                                             "remote-memory" };

void faults_add(struct faults *faults, enum fault_kind kind, const struct job *job,
                hwloc_const_bitmap_t pus, char *message, char *fix)
{
    struct fault *fault = ARRAY_PUSH(faults->items, faults->count);
    fault->kind = kind;
    fault->job = job;
    fault->pus = alloc_check(hwloc_bitmap_dup(pus));
    fault->message = message;
    fault->fix = fix;
}

void faults_clear(struct faults *faults)
{
    for (size_t i = 0; i < faults->count; i++) {
        hwloc_bitmap_free(faults->items[i].pus);
        free(faults->items[i].message);
        free(faults->items[i].fix);
    }
    free(faults->items);
    *faults = (struct faults){ 0 };
}

struct label fault_rank_text(const struct rank *ranks, hwloc_const_bitmap_t which)
{
    const int count = hwloc_bitmap_weight(which);
    if (count == 2)
        return text_label("ranks %ld and %ld", ranks[hwloc_bitmap_first(which)].number,
                          ranks[hwloc_bitmap_last(which)].number);
    struct number_list list = { 0 };
    EACH_BIT (i, which)
        number_list_add(&list, ranks[i].number);
    return text_label("rank%s %s", count == 1 ? "" : "s", number_list_finish(&list, 40).text);
}

bool fault_may_be_shared(const struct site *site)
{
    const struct rank *rank = site->ranks;
    const char *batch = ranks_batch_job(site->cluster->rules.registry, NULL, rank->process);
    if (!batch && !site->cluster->info->scheduler)
        return false;
    if (!rank->cpuset)
        return true;
    const char *cgroup = rank->process->cgroup;
    const bool is_jobs_own = strstr(cgroup, "/step_") || (batch && strstr(cgroup, batch));
    return hwloc_bitmap_isincluded(site->node->topo->pus, rank->cpuset) && !is_jobs_own;
}

void fault_free_cores(const struct site *site, hwloc_bitmap_t cores)
{
    const struct node *node = site->node;
    hwloc_bitmap_t cpus = cpus_create(), taken = cpus_create();
    if (!fault_may_be_shared(site))
        node_placement_open_cpus(node, site->placement, cpus);
    topo_cores_of(node->topo, cpus, cores);
    hwloc_bitmap_zero(cpus);
    for (size_t i = 0; i < node->rank_count; i++)
        if (!node->ranks[i].stopped)
            hwloc_bitmap_or(cpus, cpus, node->ranks[i].cpus);
    topo_cores_of(node->topo, cpus, taken);
    hwloc_bitmap_andnot(cores, cores, taken);
    hwloc_bitmap_free(cpus);
    hwloc_bitmap_free(taken);
}
