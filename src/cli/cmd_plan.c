/* ranktop plan */
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/plugins.h"
#include "model/batch.h"
#include "placement/advice.h"
#include "placement/plan.h"
#include "placement/planned.h"
#include "report/document.h"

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

static json_t *list_flags(const struct registry *registry, const struct plan *plan,
                          const struct topo *topo)
{
    const struct ranktop_placement_request request =
        advice_request(topo, plan, advice_goal(plan->goal.policy));
    json_t *list = json_array();
    const bool has_flags = is_launchable(*plan, topo);
    for (size_t i = 0; has_flags && i < registry->count; i++) {
        const struct ranktop_plugin *plugin = registry->plugins[i];
        char *flags = advice_flags(plugin, &request);
        if (flags)
            json_array_append_new(list, json_pack("{ss ss ss}", "plugin", plugin->name, "title",
                                                  plugin->launcher->title, "flags", flags));
        free(flags);
    }
    return list;
}

static void print_text(const struct analysis *analysis, const json_t *flags)
{
    const struct node *node = analysis->cluster->nodes;
    printf("%s: %s\nCPUs by rank:", text_count(node->ranks.count, "rank").text,
           analysis->placements.jobs->verdict);
    for (size_t i = 0; i < node->ranks.count; i++) {
        char *mask = cpus_text(node->ranks.items[i].cpus);
        printf(" %s", mask);
        free(mask);
    }
    puts(json_array_size(flags) ? "\n\nTo ask for this policy (a launcher may take other cores of "
                                  "the same socket or cache):"
                                : "");
    for (size_t i = 0; i < json_array_size(flags); i++)
        printf("  %-22s %s\n",
               json_string_value(json_object_get(json_array_get(flags, i), "title")),
               json_string_value(json_object_get(json_array_get(flags, i), "flags")));
}

static void print_plan(const struct options *options, const struct plan *plan,
                       const struct cluster *cluster)
{
    struct analysis *analysis = analysis_create(cluster, (struct analysis_settings){ .hold = 1 });
    json_t *flags = list_flags(cluster->rules.registry, plan, cluster->nodes->machine.topo);
    analysis_update(analysis);
    if (options->format == FORMAT_JSON) {
        json_t *document = document_create(analysis, true);
        json_object_set(document, "launchers", flags);
        document_print(stdout, document);
    } else {
        output_print_trees(options, analysis, true);
    }
    if (options->format == FORMAT_TEXT)
        print_text(analysis, flags);
    json_decref(flags);
    analysis_destroy(analysis);
}

static int plan_on(const struct options *options, const struct registry *registry, const char *name,
                   const struct topo *topo, hwloc_const_bitmap_t open)
{
    const struct plan plan = { options->expectation, (int)options->ranks, (int)options->threads,
                               .open = open };
    struct error err;
    hwloc_bitmap_t *masks = plan_masks(&plan, topo, &err);
    if (!masks)
        return complain("%s", err.text);
    struct session_info info = { .interval_ms = 1000 };
    hostlist_add(&info.hosts, name, NULL, topo->core_count, &err);
    struct cluster *cluster =
        planned_cluster_create(&info, registry, options->rank_base, topo, open, masks);
    print_plan(options, &plan, cluster);
    cluster_destroy(cluster);
    session_info_clear(&info);
    plan_masks_destroy(masks);
    return STATUS_FINE;
}

static int plan_on_description(const struct options *options)
{
    struct error err;
    struct topo *topo = topo_from_description(options->topology, &err);
    if (!topo)
        return complain("--topology '%s': %s", options->topology, err.text);
    struct registry *registry = plugins_load();
    const int status = plan_on(options, registry, "plan", topo, topo->pus);
    registry_destroy(registry);
    topo_destroy(topo);
    return status;
}

int cmd_plan(const struct options *options)
{
    if (options->topology)
        return plan_on_description(options);
    struct session session;
    const int status =
        session_open_snapshot(&session, options, (struct session_mode){ .first_only = true });
    if (status != STATUS_FINE)
        return session_close(&session, status);
    const struct node *node = session.cluster->nodes;
    if (!node_has_data(node))
        return session_close(&session, session_report_unread(&session));
    LOCAL_BITMAP(open);
    batch_open_cpus(node, session.source.registry, session.cluster->info, open);
    return session_close(
        &session, plan_on(options, session.source.registry, node->name, node->machine.topo, open));
}
