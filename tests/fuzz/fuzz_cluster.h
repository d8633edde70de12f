/* A model of two nodes, with its analysis. Trees are synthetic, since hwloc reads a node's files in
 * a process of its own. */
#ifndef RANKTOP_TESTS_FUZZ_CLUSTER_H
#define RANKTOP_TESTS_FUZZ_CLUSTER_H

#include "findings/analysis_archive.h"
#include "fuzz.h"
#include "model/archive/cluster_archive.h"
#include "report/document.h"
#include "ui/keys.h"
#include "ui/ui.h"

enum { INTERVAL_MS = 1000, TOPOLOGIES = 4 };

struct model {
    struct session_info info;
    struct registry *registry;
    struct cluster *cluster;
    struct analysis *analysis;
};

static inline const struct topo *topology(size_t number)
{
    static struct topo *built[TOPOLOGIES];
    struct error err;
    setenv("HWLOC_PLUGINS_PATH", "/nonexistent", 0); /* as ranktop does */
    if (!built[number])
        built[number] = alloc_check(topo_from_description(
            number % 2 ? "pack:1 core:3 pu:1" : "pack:2 numa:1 l2:2 core:1 pu:2", &err));
    return built[number];
}

static inline void model_start(struct model *model)
{
    struct error err;
    *model = (struct model){ { .interval_ms = INTERVAL_MS, .samples = true },
                             .registry = registry_create() };
    hostlist_add(&model->info.hosts, "n1", NULL, 4, &err);
    hostlist_add(&model->info.hosts, "n2", NULL, 4, &err);
    model->cluster =
        cluster_create(&model->info, (struct rank_rules){ model->registry, .process = "named" });
    model->analysis = analysis_create(model->cluster, (struct analysis_settings){ .hold = 1 });
}

static inline void model_end(struct model *model)
{
    analysis_destroy(model->analysis);
    cluster_destroy(model->cluster);
    registry_destroy(model->registry);
    session_info_clear(&model->info);
}

static inline void model_archive(struct archive *archive, struct model *model)
{
    cluster_archive_start(archive, model->cluster);
    for (size_t i = 0; i < model->cluster->count && !archive->has_failed; i++)
        node_archive(archive, model->cluster, &model->cluster->nodes[i]);
    if (archive->has_failed)
        return;
    cluster_archive_end(archive, model->cluster);
    analysis_archive(archive, model->analysis);
}

static inline void send_event(struct cluster *cluster, enum event_kind kind, size_t node,
                              const char *text)
{
    struct event event = { kind,         node,
                           cluster->now, alloc_string(text),
                           strlen(text), kind == EVENT_DOWN ? CAUSE_UNUSABLE : CAUSE_NONE };
    cluster_apply_event(cluster, &event);
    free(event.text);
}

static inline void end_interval(struct model *model)
{
    model->cluster->now += INTERVAL_MS;
    send_event(model->cluster, EVENT_INTERVAL, 0, "");
    analysis_update(model->analysis);
}

static inline void show(struct analysis *analysis)
{
    json_t *document = document_create(analysis, false);
    assert(json_array_size(json_object_get(document, "nodes")) == analysis->cluster->count);
    json_decref(document);
    for (size_t i = 0; i < analysis->cluster->count; i++) {
        const float busy = analysis->cluster->nodes[i].busy;
        assert(!(busy < 0) && !(busy > 100.1F));
    }
    struct ui *ui = ui_create(analysis);
    struct canvas canvas = canvas_create((struct size){ 24, 80 }, false);
    for (int view = 0; view < VIEW_COUNT; view++) {
        ui_key(ui, '1' + view);
        ui_layout(ui, (struct size){ canvas.rows, canvas.cols });
        ui_draw(ui, &canvas);
    }
    canvas_destroy(&canvas);
    ui_destroy(ui);
}

#endif
