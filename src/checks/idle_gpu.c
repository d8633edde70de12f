/* idle-gpu: a GPU of the job has no process, or has had no work for a minute. */
#include "facts/gpu_layout.h"
#include "facts/helpers.h"
#include "util/alloc.h"

enum { IDLE_MS = 60000 };

/* The GPUs that have long had no work, though their ranks are busy. */
static device_set resting_of(const struct gpu_layout *layout, const struct node *node)
{
    device_set resting = 0;
    for (size_t r = 0; r < layout->count; r++)
        if (node->machine.devices.items[layout->has[r]].idle_ms >= IDLE_MS &&
            layout->ranks[r]->run >= MIN_BUSY_PERCENT)
            resting |= (device_set)1 << layout->has[r];
    return resting;
}

/* Where ranks share, shared-gpu tells of the spare ones. */
static device_set unused_of(const struct gpu_layout *layout)
{
    return layout->count <= (size_t)__builtin_popcountll(layout->used) ? layout->spare : 0;
}

static void run(const struct check_input *input, struct facts *facts)
{
    AUTO_CLEAR(gpu_layout_clear) struct gpu_layout layout = gpu_layout_of(input);
    const device_set idle = unused_of(&layout) | resting_of(&layout, input->node);
    if (idle)
        facts_add(facts)->value = __builtin_popcountll(idle);
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    struct gpu_layout layout = gpu_layout_of(input);
    const device_set resting = resting_of(&layout, input->node), unused = unused_of(&layout);
    gpu_layout_clear(&layout);
    if (resting)
        return (struct wording){
            alloc_printf("%s had no work for a minute, while the CPUs are busy.",
                         devices_named(input->node, resting).text),
            .fix = alloc_string("'ranktop where' shows what the program does instead.")
        };
    if (input->cluster->info->batch_job_gpus)
        return (struct wording){
            .message = alloc_printf("%.0f of the job's %d GPUs had no process.",
                                    facts->items[0]->value, input->cluster->info->batch_job_gpus),
            .fix = alloc_string("If it should use them, start a rank for each GPU. Ask for fewer "
                                "only if no phase of the job uses them.")
        };
    return (
        struct wording){ .message = alloc_printf("the job leaves %s unused.",
                                                 devices_named(input->node, unused).text),
                         .fix = alloc_string("If it should use them, start a rank for each GPU.") };
}

const struct check idle_gpu_check = {
    .id = "idle-gpu",
    .scope = SCOPE_JOB_ON_NODE,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_INFO,
    .needs_devices = true,
    .obstacle = obstacle_to_gpu_use,
    .run = run,
    .describe = describe,
};
