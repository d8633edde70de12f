/* shared-gpu: several ranks use one GPU while another of the job's has no process. */
#include "facts/gpu_layout.h"
#include "facts/helpers.h"
#include "util/alloc.h"

/* The GPU with most ranks; `count` gets how many. */
static int fullest_of(const struct gpu_layout *layout, size_t *count)
{
    size_t users[MAX_DEVICES] = { 0 };
    int fullest = 0;
    for (size_t r = 0; r < layout->count; r++)
        if (++users[layout->has[r]] > users[fullest])
            fullest = layout->has[r];
    *count = users[fullest];
    return fullest;
}

static void run(const struct check_input *input, struct facts *facts)
{
    AUTO_CLEAR(gpu_layout_clear) struct gpu_layout layout = gpu_layout_of(input);
    size_t count;
    const int gpu = fullest_of(&layout, &count);
    for (size_t r = 0; count > 1 && layout.spare && r < layout.count; r++) {
        if (layout.has[r] == gpu) {
            fact_add_rank(facts_only(facts), layout.ranks[r]);
            facts_only(facts)->value = (double)count;
        }
    }
}

static struct wording describe(const struct check_input *input, const struct facts *facts)
{
    AUTO_CLEAR(gpu_layout_clear) struct gpu_layout layout = gpu_layout_of(input);
    size_t count;
    const struct device *gpu = &input->node->machine.devices.items[fullest_of(&layout, &count)];
    struct wording wording = {
        .message =
            alloc_printf("%s share %s (%s) while nothing runs on %s.",
                         ranks_text(input->job.job, &facts->items[0]->jobs->ranks).text, gpu->name,
                         gpu->address, devices_named(input->node, layout.spare).text),
    };
    gpu_layout_fix(&layout, input, &wording);
    return wording;
}

const struct check shared_gpu_check = {
    .id = "shared-gpu",
    .scope = SCOPE_JOB_ON_NODE,
    .trigger = ON_SAMPLE,
    .topic = ABOUT_RANKS,
    .severity = SEVERITY_WARNING,
    .needs_devices = true,
    .obstacle = obstacle_to_gpu_use,
    .headline = "Ranks share a GPU beside a free one",

    .run = run,
    .describe = describe,
};
