/* Section: a plan's CPUs, and each launcher's flags for it. */
#include <stdlib.h>

#include "placement/advice.h"
#include "sections/section.h"
#include "util/alloc.h"

/* Launchers do not pass over a domain that is full. */
static bool is_launchable(struct plan plan, const struct topo *topo)
{
    struct error err;
    plan.as_launched = true;
    hwloc_bitmap_t *masks = plan_masks(&plan, topo, &err);
    const bool fits = masks != NULL;
    plan_masks_destroy(masks);
    return fits;
}

/* By the registry's plugins, and NULL for those that have none. The caller frees each, and the
 * array. */
static char **flags_of(const struct subject *subject)
{
    const struct cluster *cluster = subject->analysis->cluster;
    const struct registry *registry = cluster->rules.registry;
    const struct topo *topo = cluster->nodes->machine.topo;
    const struct ranktop_placement_request request =
        advice_request(topo, subject->plan, advice_goal(subject->plan->goal.policy));
    const bool has_flags = is_launchable(*subject->plan, topo);
    char **flags = alloc_zeroed(registry->count, sizeof *flags);
    for (size_t i = 0; has_flags && i < registry->count; i++)
        flags[i] = advice_flags(registry->plugins[i], &request);
    return flags;
}

static json_t *data(const struct subject *subject)
{
    const struct registry *registry = subject->analysis->cluster->rules.registry;
    AUTO_FREE char **flags = flags_of(subject);
    json_t *list = json_array();
    for (size_t i = 0; i < registry->count; i++) {
        const struct ranktop_plugin *plugin = registry->plugins[i];
        if (flags[i])
            json_array_append_new(list, json_pack("{ss ss ss}", "plugin", plugin->name, "title",
                                                  plugin->launcher->title, "flags", flags[i]));
        free(flags[i]);
    }
    return json_pack("{so}", "launchers", list);
}

static void show_flags(struct page *page, const struct subject *subject)
{
    static const struct column columns[] = { { .cols = 22, .gap = 2, .left = true }, { .gap = 1 } };
    const struct registry *registry = subject->analysis->cluster->rules.registry;
    AUTO_FREE char **flags = flags_of(subject);
    page_table(page, columns, COUNT_OF(columns));
    for (size_t i = 0, count = 0; i < registry->count; i++) {
        if (flags[i] && !count++) {
            page_gap(page);
            page_line(page, 0,
                      "To ask for this policy (a launcher may take other cores of the same socket "
                      "or cache):");
        }
        if (flags[i])
            page_row(page, (struct value[]){ value_text(registry->plugins[i]->launcher->title),
                                             value_text(flags[i]) });
        free(flags[i]);
    }
}

static void show(struct page *page, const struct subject *subject)
{
    const struct node_ranks *ranks = &subject->analysis->cluster->nodes->ranks;
    struct buffer masks = { 0 };
    buffer_printf(&masks, "CPUs by rank:");
    for (size_t i = 0; i < ranks->count; i++) {
        AUTO_FREE char *mask = cpus_text(ranks->items[i].cpus);
        buffer_printf(&masks, " %s", mask);
    }
    page_line(page, 0, "%s: %s", text_count(ranks->count, "rank").text,
              subject->analysis->placements.jobs->verdict);
    page_sentence(page, 0, ROLE_TEXT, buffer_take(&masks));
    show_flags(page, subject);
}

const struct section plan_section = { data, show };
