/* device-mismatch: a node has fewer GPUs or fabric cards than most of its make. */
#include "facts/helpers.h"

#include "util/alloc.h"
#include "util/hash.h"
#include <inttypes.h>

/* Nodes of one CPU and platform, by how many devices of one kind they have. */
struct census {
    size_t nodes[MAX_DEVICES + 1];
};

static size_t count_of(const struct node *node, enum device_kind kind)
{
    return kind == DEVICE_GPU ? node->machine.devices.gpu_count
                              : node->machine.devices.count - node->machine.devices.gpu_count;
}

static struct label key_of(const struct node *node, enum device_kind kind)
{
    const char *model = node->machine.topo->cpu->short_model,
               *platform = node->machine.system.platform;
    return text_label(
        "%d %" PRIx64, kind,
        hash_add_text(hash_add_text(0, model ? model : ""), platform ? platform : ""));
}

static struct map take_census(const struct cluster *cluster)
{
    struct map all = { 0 };
    EACH_NODE (node, cluster) {
        for (enum device_kind kind = DEVICE_GPU; node_counts(node) && kind <= DEVICE_NIC; kind++) {
            struct census *census = map_get(&all, key_of(node, kind).text);
            if (!census)
                map_set(&all, key_of(node, kind).text, census = alloc_zeroed(1, sizeof *census));
            census->nodes[count_of(node, kind)]++;
        }
    }
    return all;
}

/* The usual number if the node has fewer, else 0. A site may well have some nodes without any. */
static size_t usual_count_if_short(const struct map *all, const struct node *node,
                                   enum device_kind kind)
{
    const struct census *census = map_get(all, key_of(node, kind).text);
    const size_t own = count_of(node, kind);
    size_t usual = 0;
    for (size_t count = 1; count <= MAX_DEVICES; count++)
        usual = census->nodes[count] >= census->nodes[usual] ? count : usual;
    return usual > own && (own || (usual == 1 && census->nodes[0] == 1 && census->nodes[1] > 1))
               ? usual
               : 0;
}

static void run(const struct check_input *input, struct facts *facts)
{
    struct map all = take_census(input->cluster);
    for (size_t n = 0; n < input->cluster->count; n++) {
        const struct node *node = &input->cluster->nodes[n];
        if (node_counts(node) && (usual_count_if_short(&all, node, DEVICE_GPU) ||
                                  usual_count_if_short(&all, node, DEVICE_NIC)))
            index_list_add(&facts_only(facts)->nodes, n);
    }
    map_clear(&all, free);
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct node *node = &input->cluster->nodes[facts->items[0]->nodes.items[0]];
    const struct label nodes = nodes_text(input, facts->items[0]);
    struct map all = take_census(input->cluster);
    const enum device_kind kind =
        usual_count_if_short(&all, node, DEVICE_GPU) ? DEVICE_GPU : DEVICE_NIC;
    const size_t usual = usual_count_if_short(&all, node, kind);
    map_clear(&all, free);
    return (struct wording){
        .message = alloc_printf(
            "Devices are missing on %s: %s has %s, and identical nodes have %zu.", nodes.text,
            node->name,
            text_count(count_of(node, kind), kind == DEVICE_GPU ? "GPU" : "fabric card").text,
            usual),
        .fix = alloc_printf(
            "Unless that is meant, leave %s out of the next job, and tell the site.", nodes.text),
    };
}

const struct check device_mismatch_check = {
    .id = "device-mismatch",
    .scope = SCOPE_CLUSTER,
    .trigger = ON_HARDWARE,
    .topic = ABOUT_MACHINES,
    .severity = SEVERITY_WARNING,
    .headline = "Devices are missing",

    .run = run,
    .describe = describe,
};
