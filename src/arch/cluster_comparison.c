/* The comparison of the model's nodes. */
#include "arch/cluster_comparison.h"

#include <stdlib.h>
#include <string.h>

#include "arch/compare.h"
#include "util/alloc.h"

static struct profile_cache first_cache(const struct topo *topo, enum level level)
{
    const struct domains *caches = &topo->levels[level];
    struct profile_cache cache = { 0 };
    for (int core = 0; core < topo->core_count; core++)
        if (caches->of_core[core] == 0)
            cache.cores++;
    cache.bytes = caches->count ? caches->objects[0]->attr->cache.size : 0;
    return cache;
}

static struct profile profile_of(const struct cluster *cluster, const struct node *node,
                                 const char *mpi)
{
    const struct topo *topo = node->machine.topo;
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
        .memory = node->machine.system.memory,
        .vendor = node->machine.system.vendor,
        .platform = node->machine.system.platform,
        .gpus = devices_text(&node->machine.devices, DEVICE_GPU),
        .nics = devices_text(&node->machine.devices, DEVICE_NIC),
        .gpu_count = node->machine.devices.gpu_count,
        .nic_count = node->machine.devices.count - node->machine.devices.gpu_count,
        .kernel = node->machine.system.kernel,
        .os = node->machine.system.os,
        .glibc = node->machine.system.glibc,
        .rdma = node->machine.system.rdma,
        .mpi = mpi,
    };
}

/* Returns whether it has changed. */
static bool update_library(struct node_library *known, const struct cluster *cluster,
                           const struct node *node)
{
    if (!version_is_new(&known->ranks_version, node->ranks.version))
        return false;
    const char *path = NULL;
    for (size_t i = 0; !path && i < node->ranks.count; i++)
        path = ranks_mpi_library(cluster->rules.registry, node->ranks.items[i].process);
    const char *name = path ? basename(path) : NULL;
    if (name && known->mpi ? strcmp(name, known->mpi) == 0 : name == known->mpi)
        return false;
    alloc_replace(&known->mpi, name);
    return true;
}

static struct comparison *compare(const struct cluster_comparison *state,
                                  const struct cluster *cluster, const struct node *front_end,
                                  const struct comparison_options *options)
{
    AUTO_FREE struct profile *profiles = alloc_zeroed(cluster->count + 1, sizeof *profiles);
    AUTO_FREE bool *compatible = alloc_zeroed(cluster->count, sizeof *compatible);
    size_t count = 0;
    for (size_t i = 0; i < cluster->count; i++) {
        if (!node_has_data(&cluster->nodes[i]))
            continue;
        compatible[count] = options->compatible && options->compatible[i];
        profiles[count++] = profile_of(cluster, &cluster->nodes[i], state->nodes[i].mpi);
    }
    const bool has_front = front_end && front_end->machine.topo;
    if (has_front)
        profiles[count] = profile_of(cluster, front_end, NULL);
    struct comparison_options by_profile = *options;
    by_profile.compatible = options->compatible ? compatible : NULL;
    return comparison_create(profiles, count, has_front ? &profiles[count] : NULL, &by_profile);
}

void cluster_comparison_update(struct cluster_comparison *state, const struct cluster *cluster,
                               bool with_front_end, const struct comparison_options *options)
{
    bool changed = version_is_new(&state->cluster_version, cluster->version) || !state->comparison;
    if (!state->nodes)
        state->nodes = alloc_zeroed(cluster->count, sizeof *state->nodes);
    state->node_count = cluster->count;
    for (size_t i = 0; i < cluster->count; i++)
        if (update_library(&state->nodes[i], cluster, &cluster->nodes[i]))
            changed = true;
    if (!changed)
        return;
    state->comparison =
        compare(state, cluster, with_front_end ? cluster->front_end : NULL, options);
    state->version++;
}

void cluster_comparison_clear(struct cluster_comparison *state)
{
    comparison_destroy(state->comparison);
    for (size_t i = 0; i < state->node_count; i++)
        free(state->nodes[i].mpi);
    free(state->nodes);
}
