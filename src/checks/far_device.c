/* far-device: a rank's GPU or fabric card is attached to other cores, and could be nearer.
 *
 * Many machines have cores near no device, so being far is not enough. On another socket it counts
 * if more ranks could be near; within a socket, only if all could. */
#include "facts/gpu_layout.h"
#include "facts/helpers.h"
#include "model/device_use.h"
#include "util/alloc.h"

static bool is_on_other_socket(const struct topo *topo, const struct device *device,
                               hwloc_const_bitmap_t cpus)
{
    const struct domains *sockets = &topo->levels[LEVEL_SOCKET];
    for (int i = 0; i < sockets->count; i++)
        if (hwloc_bitmap_intersects(sockets->objects[i]->cpuset, cpus) &&
            !device_is_far(device, sockets->objects[i]->cpuset))
            return false;
    return sockets->count > 1;
}

static size_t count_far(const struct gpu_layout *layout, const struct node *node, const int *gpus)
{
    size_t far = 0;
    for (size_t r = 0; r < layout->count; r++)
        far += device_is_far(&node->machine.devices.items[gpus[r]], layout->ranks[r]->cpus);
    return far;
}

static bool has_free_cores_near(const struct job_on_node *job, const struct device *gpu,
                                const struct rank *rank)
{
    LOCAL_BITMAP(cores);
    LOCAL_BITMAP(near);
    job_on_node_free_cores(job, cores);
    topo_cores_of(job->node->machine.topo, gpu->cpus, near);
    hwloc_bitmap_and(cores, cores, near);
    return hwloc_bitmap_weight(cores) >= topo_count_cores(job->node->machine.topo, rank->cpus);
}

/* Where ranks share a GPU needlessly, shared-gpu has the fix. */
static void add_far_gpus(const struct check_input *input, struct facts *facts)
{
    const struct node *node = input->node;
    AUTO_CLEAR(gpu_layout_clear) struct gpu_layout layout = gpu_layout_of(input);
    const size_t now = count_far(&layout, node, layout.has),
                 at_best = count_far(&layout, node, layout.better);
    const bool is_crowded =
        layout.spare && layout.count > (size_t)__builtin_popcountll(layout.used);
    for (size_t r = 0; now && !is_crowded && r < layout.count; r++) {
        const struct device *gpu = &node->machine.devices.items[layout.has[r]];
        const struct rank *rank = layout.ranks[r];
        if (device_is_far(gpu, rank->cpus) &&
            (!at_best || (is_on_other_socket(node->machine.topo, gpu, rank->cpus) &&
                          (at_best < now || has_free_cores_near(&input->job, gpu, rank)))))
            fact_add_rank(facts_only(facts), rank);
    }
}

/* An active card like the rank's only one, but near it; or NULL. */
static const struct device *nearer_card(const struct devices *devices, const struct rank *rank)
{
    const int own = device_set_only(devices, rank->uses, DEVICE_NIC);
    if (own < 0 || !device_is_far(&devices->items[own], rank->cpus))
        return NULL;
    for (const struct device *card = devices->items + devices->gpu_count;
         card < devices->items + devices->count; card++)
        if (card->is_active && strcmp(card->model, devices->items[own].model) == 0 &&
            card->port_rate == devices->items[own].port_rate &&
            hwloc_bitmap_intersects(card->cpus, rank->cpus))
            return card;
    return NULL;
}

static const char *obstacle(const struct cluster *cluster, const struct node *node)
{
    (void)cluster;
    device_set used = 0, opened = 0;
    EACH_RANK (rank, node) {
        used |= rank->uses;
        opened |= rank->may_use;
    }
    return !used && opened & device_set_below(node->machine.devices.gpu_count)
               ? "the probe cannot tell which GPU a rank uses"
               : NULL;
}

static void run(const struct check_input *input, struct facts *facts)
{
    add_far_gpus(input, facts);
    if (facts->count)
        facts_only(facts)->value = (double)fact_rank_count(facts_only(facts));
    const bool has_far_gpu = facts->count;
    for (size_t i = 0; !has_far_gpu && i < input->job.count; i++)
        if (nearer_card(&input->node->machine.devices, &input->job.ranks[i]))
            fact_add_rank(facts_only(facts), &input->job.ranks[i]);
}

static void fix_gpu(const struct check_input *input, const struct device *gpu,
                    struct wording *wording)
{
    AUTO_CLEAR(gpu_layout_clear) struct gpu_layout layout = gpu_layout_of(input);
    if (count_far(&layout, input->node, layout.better) <
        count_far(&layout, input->node, layout.has))
        gpu_layout_fix(&layout, input, wording);
    else
        wording->fix =
            alloc_printf("Bind it to the free cores among %s.", cpus_named(gpu->cpus).text);
    wording->promise.kind = PROMISE_CHANGE;
}

static char *card_fix(const struct device *nearer)
{
    if (text_starts(nearer->name, "cxi"))
        return alloc_string("With Cray MPICH, export MPICH_OFI_NIC_POLICY=NUMA, and keep each rank "
                            "within one NUMA node.");
    return alloc_printf(
        "Have it use %s. With UCX, leave UCX_NET_DEVICES unset, or set it for each rank.",
        nearer->name);
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    const struct fact *fact = facts->items[0];
    const struct devices *devices = &input->node->machine.devices;
    const struct rank *rank = example_rank(input, fact);
    const bool is_gpu = !isnan(fact->value);
    const struct device *device =
        &devices->items[device_set_only(devices, rank->uses, is_gpu ? DEVICE_GPU : DEVICE_NIC)];
    struct wording wording = { .message = alloc_printf(
                                   "%s runs on %s, but uses %s (%s), which is near %s.%s",
                                   rank_text(rank).text, cpus_named(rank->cpus).text, device->name,
                                   device->address, cpus_named(device->cpus).text,
                                   other_ranks_text(fact).text) };
    if (is_gpu)
        fix_gpu(input, device, &wording);
    else
        wording.fix = card_fix(nearer_card(devices, rank));
    return wording;
}

const struct check far_device_check = {
    .id = "far-device",
    .scope = SCOPE_JOB_ON_NODE,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_WARNING,
    .needs_devices = true,
    .obstacle = obstacle,
    .headline = "Ranks are far from their devices",

    .run = run,
    .describe = describe,
};
