/* Keeps the conclusions up to date. */
#include "findings/analysis.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

struct analysis *analysis_create(const struct cluster *cluster, struct analysis_settings settings)
{
    struct analysis *analysis = alloc_zeroed(1, sizeof *analysis);
    analysis->cluster = cluster;
    analysis->settings = settings;
    analysis->placements = placements_create(cluster);
    analysis->engine = engine_create(cluster->count, settings.hold);
    analysis->odd = alloc_zeroed(cluster->count, sizeof *analysis->odd);
    return analysis;
}

void analysis_destroy(struct analysis *analysis)
{
    if (!analysis)
        return;
    timeline_clear(&analysis->timeline);
    engine_clear(&analysis->engine);
    cluster_comparison_clear(&analysis->hardware);
    placements_clear(&analysis->placements);
    free(analysis->odd);
    free(analysis);
}

static void compare_nodes(struct analysis *analysis)
{
    const struct cluster *cluster = analysis->cluster;
    const struct analysis_settings *settings = &analysis->settings;
    const struct comparison_options options = {
        .features = settings->features,
        .slurm = settings->features || session_info_is_slurm(cluster->info),
        .compatible = settings->compatible,
    };
    cluster_comparison_update(&analysis->hardware, cluster, settings->compares_front_end, &options);
    const struct comparison *comparison = analysis->hardware.comparison;
    memset(analysis->odd, 0, cluster->count * sizeof *analysis->odd);
    for (size_t i = 0; i < comparison->compared.nodes.count; i++)
        analysis->odd[comparison_node(comparison, i)] = comparison->odd[i];
}

void analysis_update(struct analysis *analysis)
{
    placements_update(&analysis->placements, analysis->cluster);
    compare_nodes(analysis);
    const struct check_input input = { .settings = &analysis->settings.checks,
                                       .cluster = analysis->cluster,
                                       .placements = &analysis->placements,
                                       .comparison = analysis->hardware.comparison };
    engine_update(&analysis->engine, &input, analysis->hardware.version);
    timeline_update(&analysis->timeline, &analysis->engine.findings, analysis->cluster,
                    analysis->settings.hold);
}
