/* ranktop plan */

#include "cli/commands.h"
#include "cli/plugins.h"
#include "model/batch.h"
#include "placement/plan.h"
#include "placement/planned.h"

static void print_plan(const struct options *options, const struct plan *plan,
                       const struct cluster *cluster)
{
    struct analysis *analysis = analysis_create(cluster, (struct analysis_settings){ .hold = 1 });
    analysis_update(analysis);
    document_print(output_page(options), SECTIONS(&nodes_section, &plan_section),
                   &(struct subject){ analysis, .plan = plan });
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
