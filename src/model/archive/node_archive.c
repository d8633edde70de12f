/* A node in a checkpoint. */
#include "model/archive/node_archive.h"

#include <limits.h>
#include <stdlib.h>

#include "model/archive/process_archive.h"
#include "model/archive/rank_archive.h"
#include "util/alloc.h"
#include "util/json_load.h"

static void topo_archive(struct archive *archive, const struct cluster *cluster, struct node *node)
{
    const char *fingerprint = NULL;
    for (size_t i = 0; i < cluster->topo_count; i++)
        if (cluster->topos[i].topo == node->topo)
            fingerprint = cluster->topos[i].fingerprint;
    fingerprint = archive_borrowed_text(archive, fingerprint);
    node->topo = fingerprint ? cluster_topo(cluster, fingerprint) : NULL;
    archive_require(archive, node->topo || (!fingerprint && !node_has_data(node)));
}

static void state_archive(struct archive *archive, struct node *node)
{
    char **const texts[] = { &node->error,     &node->transport, &node->probe,
                             &node->unsampled, &node->identity,  &node->fingerprint };
    ARCHIVE_NUMBER(archive, node->state, 0, NODE_DOWN);
    ARCHIVE_NUMBER(archive, node->cause, 0, CAUSE_COUNT - 1);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        archive_text(archive, texts[i]);
    ARCHIVE_NUMBER(archive, node->capabilities, 0, UINT_MAX);
    ARCHIVE_NUMBER(archive, node->uid, 0, UINT32_MAX);
    ARCHIVE_NUMBER(archive, node->gid, -1, ARCHIVE_MOST);
    ARCHIVE_FLAG(archive, node->lacks_topo);
    ARCHIVE_FLAG(archive, node->is_sampling);
    archive_require(archive, (node->probe && node->identity && node->fingerprint) ||
                                 (!node->identity && !node_has_data(node) && !node->lacks_topo &&
                                  !node->is_sampling));
    ARCHIVE_EACH (archive, i, node->located, node->located_count, MAX_JSON_VALUES) {
        archive_known_text(archive, &node->located[i].name);
        archive_known_text(archive, &node->located[i].file);
        ARCHIVE_NUMBER(archive, node->located[i].size, 0, ARCHIVE_MOST);
    }
}

static void system_archive(struct archive *archive, struct system_info *system)
{
    char **const texts[] = { &system->vendor, &system->platform, &system->kernel,
                             &system->os,     &system->glibc,    &system->rdma };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        archive_text(archive, texts[i]);
    ARCHIVE_NUMBER(archive, system->memory, INT64_MIN, INT64_MAX);
    ARCHIVE_EACH (archive, i, system->numa, system->numa_count, MAX_JSON_VALUES)
        numa_share_archive(archive, &system->numa[i]);
    ARCHIVE_NUMBER(archive, system->paranoia, LONG_MIN, LONG_MAX);
    ARCHIVE_FLAG(archive, system->hides_processes);
}

static void figures_archive(struct archive *archive, struct node *node)
{
    const double most_share = 100.01; /* for rounding */
    ARCHIVE_NUMBER(archive, node->load_count, 0, MAX_PUS);
    if (archive->is_loading)
        node->loads = alloc_zeroed((size_t)node->load_count, sizeof *node->loads);
    for (int pu = 0; pu < node->load_count; pu++)
        for (int column = 0; column < PU_COLUMNS; column++)
            ARCHIVE_NUMBER(archive, node->loads[pu].ticks[column], 0, UINT16_MAX);
    ARCHIVE_REAL(archive, node->busy, 0, most_share);
    ARCHIVE_NUMBER(archive, node->uptime, -1, MOST_TIME);
    ARCHIVE_NUMBER(archive, node->memory, -1, ARCHIVE_MOST);
    ARCHIVE_NUMBER(archive, node->available, -1, ARCHIVE_MOST);
    for (size_t i = 0; i < COUNT_OF(node->load_average); i++)
        ARCHIVE_REAL(archive, node->load_average[i], 0, MOST_REAL);
    for (enum traffic kind = 0; kind < TRAFFIC_KINDS; kind++)
        ARCHIVE_REAL(archive, node->traffic[kind], 0, MOST_REAL);
    ARCHIVE_REAL(archive, node->probe_cost, 0, MOST_REAL);
    ARCHIVE_NUMBER(archive, node->sampled, 0, MOST_TIME);
    ARCHIVE_NUMBER(archive, node->interval_ms, 0, MOST_TIME);
    ARCHIVE_NUMBER(archive, node->samples, 0, UINT_MAX);
    ARCHIVE_REAL(archive, node->clock.sum, 0, MOST_REAL);
    ARCHIVE_REAL(archive, node->clock.count, 0, MOST_REAL);
    ARCHIVE_EACH (archive, i, node->readings.items, node->readings.count, MAX_READINGS) {
        archive_known_text(archive, &node->readings.items[i].name);
        archive_known_text(archive, &node->readings.items[i].instance);
        ARCHIVE_REAL(archive, node->readings.items[i].value, 0, MOST_REAL);
    }
}

static void device_archive(struct archive *archive, struct device *device)
{
    ARCHIVE_NUMBER(archive, device->kind, DEVICE_GPU, DEVICE_NIC);
    archive_chars(archive, device->address, sizeof device->address);
    archive_chars(archive, device->name, sizeof device->name);
    archive_chars(archive, device->model, sizeof device->model);
    archive_chars(archive, device->file, sizeof device->file);
    ARCHIVE_NUMBER(archive, device->class, 0, UINT_MAX);
    ARCHIVE_NUMBER(archive, device->vendor, 0, UINT_MAX);
    ARCHIVE_NUMBER(archive, device->product, 0, UINT_MAX);
    ARCHIVE_NUMBER(archive, device->kfd_id, 0, LONG_MAX);
    ARCHIVE_NUMBER(archive, device->kfd_index, 0, INT_MAX);
    if (archive->is_loading)
        device->cpus = cpus_create();
    cpus_archive(archive, device->cpus);
    ARCHIVE_FLAG(archive, device->is_active);
    ARCHIVE_FLAG(archive, device->is_divided);
    ARCHIVE_REAL(archive, device->lane_speed, 0, MOST_REAL);
    ARCHIVE_REAL(archive, device->lanes, 0, MOST_REAL);
    ARCHIVE_REAL(archive, device->port_rate, 0, MOST_REAL);
    ARCHIVE_REAL(archive, device->pcie_rate, 0, MOST_REAL);
    ARCHIVE_REAL(archive, device->busy, 0, 100);
    ARCHIVE_REAL(archive, device->used, 0, MOST_REAL);
    ARCHIVE_REAL(archive, device->memory, 0, MOST_REAL);
    ARCHIVE_NUMBER(archive, device->measured_ms, 0, MOST_TIME);
    ARCHIVE_NUMBER(archive, device->idle_ms, 0, MOST_TIME);
}

static void claims_archive(struct archive *archive, struct gpu_claims *claims)
{
    ARCHIVE_EACH (archive, i, claims->items, claims->count, MAX_CLAIMS) {
        ARCHIVE_NUMBER(archive, claims->items[i].pid, INT_MIN, INT_MAX);
        ARCHIVE_NUMBER(archive, claims->items[i].device, 0, MAX_DEVICES - 1);
        ARCHIVE_REAL(archive, claims->items[i].weight, -1, MOST_REAL);
        ARCHIVE_REAL(archive, claims->items[i].work, 0, MOST_REAL);
    }
}

static void devices_archive(struct archive *archive, struct node *node)
{
    struct devices *devices = &node->devices;
    ARCHIVE_NUMBER(archive, devices->gpu_count, 0, MAX_DEVICES);
    ARCHIVE_EACH (archive, i, devices->items, devices->count, MAX_DEVICES) {
        device_archive(archive, &devices->items[i]);
        archive_require(archive,
                        (devices->items[i].kind == DEVICE_GPU) == (i < devices->gpu_count));
    }
    archive_require(archive, devices->gpu_count <= devices->count);
    claims_archive(archive, &node->device_use.nvidia);
    claims_archive(archive, &node->device_use.others);
    ARCHIVE_FLAG(archive, node->device_use.knows_nvidia);
}

static void points_archive(struct archive *archive, struct trend_points *points)
{
    ARCHIVE_NUMBER(archive, points->count, 0, TREND_POINTS);
    for (int i = 0; i < points->count; i++) {
        ARCHIVE_NUMBER(archive, points->items[i].ms, 0, MOST_TIME);
        ARCHIVE_REAL(archive, points->items[i].value, 0, MOST_REAL);
    }
}

static void limit_archive(struct archive *archive, struct memory_limit *limit)
{
    archive_text(archive, &limit->cgroup);
    ARCHIVE_REAL(archive, limit->bytes, 1, MOST_REAL);
    ARCHIVE_REAL(archive, limit->used, 0, limit->bytes);
    ARCHIVE_REAL(archive, limit->peak, 0, MOST_REAL);
    ARCHIVE_FLAG(archive, limit->is_soft);
    ARCHIVE_FLAG(archive, limit->throttles);
    points_archive(archive, &limit->trend.recent);
    points_archive(archive, &limit->trend.all);
    ARCHIVE_NUMBER(archive, limit->trend.spacing_ms, -MOST_TIME, MOST_TIME);
}

static void kill_archive(struct archive *archive, struct cluster *cluster, struct oom_kill *kill)
{
    job_reference_archive(archive, &cluster->jobs, &kill->job);
    ARCHIVE_NUMBER(archive, kill->rank, -1, UINT32_MAX);
    ARCHIVE_NUMBER(archive, kill->pid, 0, INT_MAX);
    archive_chars(archive, kill->command.text, sizeof kill->command.text);
    ARCHIVE_REAL(archive, kill->peak, -1, MOST_REAL);
    ARCHIVE_REAL(archive, kill->limit, 0, MOST_REAL);
    ARCHIVE_FLAG(archive, kill->is_of_node);
    ARCHIVE_NUMBER(archive, kill->time, -MOST_TIME, MOST_TIME);
}

static void memory_archive(struct archive *archive, struct cluster *cluster, struct node *node)
{
    struct oom_kills *kills = &node->oom;
    ARCHIVE_EACH (archive, i, node->limits.items, node->limits.count, MAX_LIMITS)
        limit_archive(archive, &node->limits.items[i]);
    ARCHIVE_EACH (archive, i, kills->items, kills->count, MAX_KILLS) {
        kill_archive(archive, cluster, &kills->items[i]);
        archive_require(archive, kills->items[i].job != NULL);
    }
    kill_archive(archive, cluster, &kills->ended);
    ARCHIVE_FLAG(archive, kills->was_short);
    archive_text(archive, &kills->ended_cgroup);
    ARCHIVE_NUMBER(archive, kills->unclaimed_until, 0, MOST_TIME);
    archive_text(archive, &kills->counting_cgroup);
}

void node_archive(struct archive *archive, struct cluster *cluster, struct node *node)
{
    state_archive(archive, node);
    topo_archive(archive, cluster, node);
    system_archive(archive, &node->system);
    figures_archive(archive, node);
    devices_archive(archive, node);
    memory_archive(archive, cluster, node);
    ranks_archive(archive, cluster, node);
    archive_end_line(archive);
    if (archive->has_failed)
        node_clear(node);
    if (archive->is_loading)
        cluster->generation++;
}

void node_copy(struct cluster *cluster, struct node *node, struct node *original)
{
    struct archive archive = { 0 };
    char *transport = alloc_string(node->transport);
    node_archive(&archive, cluster, original);
    archive.is_loading = true;
    archive.rest = archive.line.data;
    node_clear(node);
    node_archive(&archive, cluster, node);
    buffer_clear(&archive.line);
    free(node->transport);
    node->transport = transport;
}
