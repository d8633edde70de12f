/* slow-link: a device's link runs much slower than that of the same device on other nodes. Being
 * below its own maximum is no fault: many healthy ones are. */
#include "findings/helpers.h"
#include "util/alloc.h"

enum { SLOW_PERCENT = 60 };

/* How many nodes have the fastest link that is seen, and how many any. */
struct peers {
    float fastest;
    size_t at_fastest, count;
};

static struct label key_of(const struct node *node, const struct device *device)
{
    const char *model = node->topo->cpu->short_model;
    return text_label("%s %x %x %s", device->address, device->vendor, device->product,
                      model ? model : "");
}

static struct map find_peers(const struct cluster *cluster)
{
    struct map all = { 0 };
    for (const struct node *node = cluster->nodes; node < cluster->nodes + cluster->count; node++) {
        for (size_t i = 0; node_has_data(node) && !node->same_as && i < node->devices.count; i++) {
            const struct device *device = &node->devices.items[i];
            struct peers *peers = map_get(&all, key_of(node, device).text);
            if (!peers)
                map_set(&all, key_of(node, device).text, peers = alloc_zeroed(1, sizeof *peers));
            if (device->link > peers->fastest)
                *peers = (struct peers){ device->link, 0, peers->count };
            peers->at_fastest += device->link > 0 && device->link == peers->fastest;
            peers->count += device->link > 0;
        }
    }
    return all;
}

/* Its first slow device, or NULL. `usual` gets the others' rate. */
static const struct device *slow_device(const struct map *all, const struct node *node,
                                        float *usual)
{
    for (size_t i = 0; node_has_data(node) && !node->same_as && i < node->devices.count; i++) {
        const struct device *device = &node->devices.items[i];
        const struct peers *peers = map_get(all, key_of(node, device).text);
        *usual = peers->fastest;
        if (device->link > 0 && 100 * device->link <= SLOW_PERCENT * peers->fastest &&
            2 * peers->at_fastest >= peers->count)
            return device;
    }
    return NULL;
}

static void run(const struct check_input *input, struct facts *facts)
{
    struct map all = find_peers(input->cluster);
    for (size_t n = 0; n < input->cluster->count; n++) {
        float usual;
        const struct device *device = slow_device(&all, &input->cluster->nodes[n], &usual);
        if (device && !facts->count)
            facts_add(facts)->value = device->link;
        if (device)
            index_list_add(&facts_only(facts)->nodes, n);
    }
    map_clear(&all, free);
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct fact *fact = facts->items[0];
    const struct node *node = &input->cluster->nodes[fact->nodes.items[0]];
    struct map all = find_peers(input->cluster);
    float usual = 0;
    const struct device *device = slow_device(&all, node, &usual);
    map_clear(&all, free);
    return (struct wording){
        .message = alloc_printf(
            "A link is slow on %s: %s (%s) of %s runs at %.0f Gb/s, against %.0f Gb/s on "
            "identical nodes.",
            nodes_text(input, fact).text, device->name, device->address, node->name, device->link,
            usual),
        .fix =
            alloc_printf("Leave %s out of the next job, and tell the site: it may be a cable, or a "
                         "card that needs reseating.",
                         nodes_text(input, fact).text),
    };
}

const struct check slow_link_check = {
    .id = "slow-link",
    .scope = SCOPE_CLUSTER,
    .trigger = ON_HARDWARE,
    .topic = ABOUT_MACHINES,
    .severity = SEVERITY_WARNING,
    .run = run,
    .describe = describe,
};
