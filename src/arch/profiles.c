/* Describes the model's nodes for the comparison. */
#include "arch/profiles.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

static struct profile_cache first_cache(const struct topo *topo, enum level level)
{
    const struct domains *caches = &topo->levels[level];
    struct profile_cache cache = { 0 };
    for (int core = 0; core < topo->core_count; core++)
        cache.cores += caches->of_core[core] == 0;
    cache.bytes = caches->count ? caches->objects[0]->attr->cache.size : 0;
    return cache;
}

static struct profile profile_of(const struct cluster *cluster, const struct node *node)
{
    const struct topo *topo = node->topo;
    const char *mpi = NULL;
    for (size_t i = 0; !mpi && i < node->rank_count; i++)
        mpi = ranks_mpi_library(cluster->rules.registry, node->ranks[i].process);
    return (struct profile){
        .node = (size_t)(node - cluster->nodes),
        .name = node->name,
        .cpu = topo->cpu,
        .packages = (unsigned)topo->levels[LEVEL_SOCKET].count,
        .numa = (unsigned)topo->numa_count,
        .cores = (unsigned)topo->core_count,
        .pus = (unsigned)topo->pu_count,
        .smt = (unsigned)topo->smt,
        .l2 = first_cache(topo, LEVEL_L2),
        .l3 = first_cache(topo, LEVEL_L3),
        .memory = node->system.memory,
        .vendor = node->system.vendor,
        .platform = node->system.platform,
        .kernel = node->system.kernel,
        .os = node->system.os,
        .glibc = node->system.glibc,
        .rdma = node->system.rdma,
        .mpi = mpi ? basename(mpi) : NULL,
    };
}

struct comparison *profiles_compare(const struct cluster *cluster, const struct node *front_end,
                                    const struct comparison_options *options, size_t **nodes,
                                    size_t *count)
{
    struct profile *profiles = alloc_zeroed(cluster->count + 1, sizeof *profiles);
    bool *compatible = alloc_zeroed(cluster->count, sizeof *compatible);
    *nodes = alloc_zeroed(cluster->count, sizeof **nodes);
    *count = 0;
    for (size_t i = 0; i < cluster->count; i++) {
        if (!node_has_data(&cluster->nodes[i]))
            continue;
        (*nodes)[*count] = i;
        compatible[*count] = options->compatible && options->compatible[i];
        profiles[(*count)++] = profile_of(cluster, &cluster->nodes[i]);
    }
    const bool has_front = front_end && front_end->topo;
    if (has_front)
        profiles[*count] = profile_of(cluster, front_end);
    struct comparison_options by_profile = *options;
    by_profile.compatible = options->compatible ? compatible : NULL;
    struct comparison *comparison =
        comparison_create(profiles, *count, has_front ? &profiles[*count] : NULL, &by_profile);
    free(compatible);
    free(profiles);
    return comparison;
}
