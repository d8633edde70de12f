/* A node in a checkpoint. */
#include "checkpoint/node_archive.h"

#include <stdlib.h>

#include "checkpoint/fields.h"
#include "checkpoint/rank_archive.h"

static void topo_archive(struct archive *archive, const struct cluster *cluster, struct node *node)
{
    const char *fingerprint = NULL;
    for (size_t i = 0; i < cluster->topo_count; i++)
        if (cluster->topos[i].topo == node->machine.topo)
            fingerprint = cluster->topos[i].fingerprint;
    fingerprint = archive_borrowed_text(archive, fingerprint);
    node->machine.topo = fingerprint ? cluster_topo(cluster, fingerprint) : NULL;
    if (archive->is_loading)
        sample_sum_cores(&node->sample, node->machine.topo);
    archive_require(archive, node->machine.topo || (!fingerprint && !node_has_data(node)));
}

/* What the rest of ranktop takes for granted, and no range of a field can say. */
static bool is_sound(const struct node *node)
{
    const struct devices *devices = &node->machine.devices;
    const struct node_sample *sample = &node->sample;
    bool holds = devices->gpu_count <= devices->count;
    for (size_t i = 0; i < devices->count; i++)
        holds = holds && (devices->items[i].kind == DEVICE_GPU) == (i < devices->gpu_count);
    for (size_t i = 0; i < sample->limits.count; i++)
        holds = holds && !(sample->limits.items[i].used > sample->limits.items[i].bytes);
    for (size_t i = 0; i < sample->oom.count; i++)
        holds = holds && sample->oom.items[i].job;
    if (node->machine.identity)
        return holds && node->link.probe && node->machine.fingerprint;
    return holds && !node_has_data(node) && !node->machine.lacks_topo && !node->link.is_sampling;
}

void node_archive(struct archive *archive, struct cluster *cluster, struct node *node)
{
    archive->jobs = &cluster->jobs;
    node_fields_archive(archive, node);
    archive_require(archive, is_sound(node));
    topo_archive(archive, cluster, node);
    ranks_archive(archive, cluster, node);
    archive_end_line(archive);
    if (archive->has_failed)
        node_clear(node);
    if (archive->is_loading)
        cluster->version++;
}

void node_copy(struct cluster *cluster, struct node *node, struct node *original)
{
    struct archive archive = { 0 };
    char *transport = alloc_string(node->link.transport);
    node_archive(&archive, cluster, original);
    archive.is_loading = true;
    archive.rest = archive.line.data;
    node_clear(node);
    node_archive(&archive, cluster, node);
    buffer_clear(&archive.line);
    free(node->link.transport);
    node->link.transport = transport;
}
