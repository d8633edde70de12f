/* Sections: each node's tree, and the other work on the nodes. */

#include "checks/table.h"
#include "model/activity.h"
#include "model/other_load.h"
#include "sections/section.h"
#include "sections/sentences.h"
#include "util/alloc.h"

static json_t *pus_of(const struct node *node)
{
    json_t *pus = json_array();
    EACH_BIT (os, node->machine.topo->pus) {
        const int core = topo_core_of(node->machine.topo, os);
        json_t *pu = json_pack("{si si so}", "os", os, "core", core, "package",
                               data_count(node->machine.topo->levels[LEVEL_SOCKET].of_core[core]));
        json_array_append_new(
            pus, data_add_figures(pu, OF_PU, (struct figure_target){ node, .pu = os }, false));
    }
    return pus;
}

static json_t *others_of(const struct cluster *cluster, const struct node *node)
{
    json_t *others = json_array();
    EACH_PROCESS (process, node)
        if (process_is_other_work(process) && process->thread_count)
            json_array_append_new(
                others, json_pack("{si sb so so so so so}", "pid", process->pid, "probably_of_job",
                                  other_work_may_be_of_job(cluster, node, process), "command",
                                  data_text(process->program->command), "uid",
                                  data_count(process->program->uid), "user",
                                  data_text(cluster_user(cluster, process->program->uid)), "cpus",
                                  data_cpus(process->threads[0].mask), "cpu",
                                  data_figure(UNIT_PERCENT, process->run)));
    return others;
}

static json_t *count_if(bool is_known, int count)
{
    return is_known ? json_integer(count) : json_null();
}

/* A machine may have no L3 cache. A kernel that shows no L2 either tells nothing about caches. */
static json_t *counts_of(const struct topo *topo)
{
    const int sockets = topo->levels[LEVEL_SOCKET].count;
    const int l3 = topo->levels[LEVEL_L3].count, l2 = topo->levels[LEVEL_L2].count;
    return json_pack("{so si so so si si}", "packages", count_if(sockets, sockets), "numa",
                     topo->numa_count, "l3", count_if(l3 || l2, l3), "l2", count_if(l2, l2),
                     "cores", topo->core_count, "pus", topo->pu_count);
}

static json_t *load_average_of(const struct node *node)
{
    if (isnan(node->sample.load_average[0]))
        return json_null();
    json_t *load = json_array();
    for (size_t i = 0; i < COUNT_OF(node->sample.load_average); i++)
        json_array_append_new(load, data_real(node->sample.load_average[i]));
    return load;
}

static json_t *devices_of(const struct node *node)
{
    json_t *list = json_array();
    EACH_ITEM (struct device, device, node->machine.devices.items, node->machine.devices.count) {
        const bool has_place = !hwloc_bitmap_iszero(device->cpus) &&
                               !(node->machine.topo->levels[LEVEL_SOCKET].count > 1 &&
                                 hwloc_bitmap_isincluded(node->machine.topo->pus, device->cpus));
        json_array_append_new(
            list,
            json_pack("{ss so so so so so so so so}", "kind",
                      device->kind == DEVICE_GPU ? "gpu" : "nic", "address",
                      data_text(device->address), "name", data_text(device->name), "model",
                      data_text(device->model), "cpus", data_cpus(has_place ? device->cpus : NULL),
                      "busy", data_figure(UNIT_PERCENT, device->busy), "memory",
                      data_figure(UNIT_BYTES, device->used), "memory_total",
                      data_figure(UNIT_BYTES, device->memory), "link",
                      data_real(device_link_now(device) > 0 ? device_link_now(device) : NAN)));
    }
    return list;
}

static void add_not_checked(json_t *object, const struct cluster *cluster, const struct node *node)
{
    json_t *ids = node->link.probe ? json_array() : json_null(),
           *reasons = node->link.probe ? json_object() : json_null();
    for (const struct check *const *check = checks; node->link.probe && *check; check++) {
        const char *reason = check_obstacle(*check, cluster, node);
        if (!reason)
            continue;
        json_array_append_new(ids, json_string((*check)->id));
        json_object_set_new(reasons, (*check)->id, json_string(reason));
    }
    json_object_set_new(object, "not_checked", ids);
    json_object_set_new(object, "not_checked_reasons", reasons);
}

static json_t *node_of(const struct cluster *cluster, const struct node *node)
{
    const struct topo *topo = node_has_data(node) ? node->machine.topo : NULL;
    json_t *object = json_object();
    json_object_set_new(object, "name", data_text(node->name));
    json_object_set_new(object, "state", data_text(node_state_names[node->link.state]));
    json_object_set_new(object, "error", data_text(node->link.error));
    json_object_set_new(object, "cause",
                        data_text(node->link.error ? cause_names[node->link.cause] : NULL));
    json_object_set_new(object, "slots", json_integer(node->slots));
    json_object_set_new(object, "transport", data_text(node->link.transport));
    json_object_set_new(object, "probe", data_text(node->link.probe));
    add_not_checked(object, cluster, node);
    json_object_set_new(object, "not_sampled",
                        data_text(node->link.probe ? activity_not_sampled(cluster, node) : NULL));
    json_object_set_new(object, "same_as", data_text(node->same_as ? node->same_as->name : NULL));
    json_object_set_new(object, "arch", data_arch(node));
    json_object_set_new(object, "counts", topo ? counts_of(topo) : json_null());
    json_object_set_new(object, "pus", topo ? pus_of(node) : json_null());
    json_object_set_new(object, "devices", topo ? devices_of(node) : json_null());
    json_object_set_new(object, "offline", data_cpus(topo ? topo->offline : NULL));
    json_object_set_new(object, "load_average", load_average_of(node));
    json_object_set_new(object, "others", topo ? others_of(cluster, node) : json_null());
    return data_add_figures(object, OF_NODE, (struct figure_target){ .node = node }, false);
}

static json_t *data(const struct subject *subject)
{
    const struct cluster *cluster = subject->analysis->cluster;
    json_t *nodes = json_array();
    EACH_NODE (node, cluster)
        json_array_append_new(nodes, node_of(cluster, node));
    return json_pack("{so}", "nodes", nodes);
}

static void show(struct page *page, const struct subject *subject)
{
    trees_show(page, subject->analysis, subject->plan, !subject->all_rows);
}

static void show_others(struct page *page, const struct subject *subject)
{
    const struct cluster *cluster = subject->analysis->cluster;
    EACH_NODE (node, cluster) {
        for (size_t i = 0;
             node->link.state == NODE_UP && !node->same_as && i < node->processes.count; i++) {
            AUTO_FREE char *words =
                process_is_other_work(node->processes.items[i])
                    ? other_work_describe_fully(cluster, node, node->processes.items[i])
                    : NULL;
            if (words)
                page_line(page, 0, "other work on %s: %s", node->name, words);
        }
    }
}

const struct section nodes_section = { data, show };
const struct section others_section = { .show = show_others };
