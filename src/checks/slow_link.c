/* slow-link: a device's link runs much slower than that of the same device on other nodes. Being
 * below its own maximum is no fault: many healthy ones are. */
#include "facts/helpers.h"

#include "util/alloc.h"
#include "util/hash.h"
#include <inttypes.h>

/* The smallest steps down are from 8 to 5 GT/s, and from FDR's 56 to QDR's 40 Gb/s. */
enum { SLOW_PERCENT = 75 };

/* Each is compared by itself. PCIe is faster than the port, so the lower of the two would hide most
 * of its loss. */
enum link { LINK_PORT, LINK_PCIE, LINK_COUNT };

/* How many nodes have the fastest link that is seen, and how many any. */
struct peers {
    float fastest;
    size_t at_fastest, count;
};

struct slow_link {
    const struct device *device; /* NULL if no link is slow */
    enum link link;
    float rate, usual; /* Gb/s */
};

static float rate_of(const struct device *device, enum link link)
{
    return link == LINK_PORT ? device->port_rate : device->pcie_rate;
}

static struct label key_of(const struct node *node, const struct device *device)
{
    const char *model = node->machine.topo->cpu->short_model;
    return text_label("%s %x %x %" PRIx64, device->address, device->vendor, device->product,
                      hash_add_text(0, model ? model : ""));
}

static void add_peer(struct peers *peers, float rate)
{
    if (rate > peers->fastest)
        *peers = (struct peers){ rate, 0, peers->count };
    peers->at_fastest += rate > 0 && rate == peers->fastest;
    peers->count += rate > 0;
}

/* The map's values are arrays of peers, by link. */
static struct map find_peers(const struct cluster *cluster)
{
    struct map all = { 0 };
    EACH_NODE (node, cluster) {
        for (size_t i = 0; node_counts(node) && i < node->machine.devices.count; i++) {
            const struct device *device = &node->machine.devices.items[i];
            const struct label key = key_of(node, device);
            struct peers *peers = map_get(&all, key.text);
            if (!peers)
                map_set(&all, key.text, peers = alloc_zeroed(LINK_COUNT, sizeof *peers));
            for (enum link link = 0; link < LINK_COUNT; link++)
                add_peer(&peers[link], rate_of(device, link));
        }
    }
    return all;
}

static struct slow_link first_slow_link(const struct map *all, const struct node *node)
{
    for (size_t i = 0; node_counts(node) && i < node->machine.devices.count; i++) {
        const struct device *device = &node->machine.devices.items[i];
        const struct peers *peers = map_get(all, key_of(node, device).text);
        for (enum link link = 0; link < LINK_COUNT; link++) {
            const float rate = rate_of(device, link);
            if (rate > 0 && 100 * rate <= SLOW_PERCENT * peers[link].fastest &&
                2 * peers[link].at_fastest >= peers[link].count)
                return (struct slow_link){ device, link, rate, peers[link].fastest };
        }
    }
    return (struct slow_link){ 0 };
}

static void run(const struct check_input *input, struct facts *facts)
{
    struct map all = find_peers(input->cluster);
    for (size_t n = 0; n < input->cluster->count; n++) {
        const struct slow_link slow = first_slow_link(&all, &input->cluster->nodes[n]);
        if (slow.device && !facts->count)
            facts_add(facts)->value = slow.rate;
        if (slow.device)
            index_list_add(&facts_only(facts)->nodes, n);
    }
    map_clear(&all, free);
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct fact *fact = facts->items[0];
    const struct node *node = &input->cluster->nodes[fact->nodes.items[0]];
    struct map all = find_peers(input->cluster);
    const struct slow_link slow = first_slow_link(&all, node);
    const bool is_port = slow.link == LINK_PORT;
    map_clear(&all, free);
    return (struct wording){
        .message = alloc_printf("A link is slow on %s: the %s of %s (%s) on %s runs at %.0f Gb/s, "
                                "against %.0f Gb/s on identical nodes.",
                                nodes_text(input, fact).text, is_port ? "port" : "PCIe link",
                                slow.device->name, slow.device->address, node->name, slow.rate,
                                slow.usual),
        .fix = alloc_printf("Leave %s out of the next job, and tell the site: %s.",
                            nodes_text(input, fact).text,
                            is_port ? "it may be the cable" : "the card may need reseating"),
    };
}

const struct check slow_link_check = {
    .id = "slow-link",
    .scope = SCOPE_CLUSTER,
    .trigger = ON_HARDWARE,
    .topic = ABOUT_MACHINES,
    .severity = SEVERITY_WARNING,
    .headline = "A device's link is slow",

    .run = run,
    .describe = describe,
};
