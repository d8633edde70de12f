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
    analysis->episodes.keeps_whole_run = settings.keeps_whole_run;
    analysis->odd = alloc_zeroed(cluster->count, sizeof *analysis->odd);
    return analysis;
}

void analysis_destroy(struct analysis *analysis)
{
    if (!analysis)
        return;
    episodes_clear(&analysis->episodes);
    engine_clear(&analysis->engine);
    accounts_clear(&analysis->accounts);
    accounts_clear(&analysis->next_accounts);
    verdict_clear(&analysis->verdict);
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
    cluster_comparison_update(&analysis->next_hardware, cluster, settings->compares_front_end,
                              &options);
}

static void publish_comparison(struct analysis *analysis)
{
    const struct comparison *comparison = analysis->next_hardware.comparison;
    if (comparison == analysis->hardware.comparison)
        return;
    comparison_destroy(analysis->hardware.comparison);
    analysis->hardware = analysis->next_hardware;
    memset(analysis->odd, 0, analysis->cluster->count * sizeof *analysis->odd);
    for (size_t i = 0; i < comparison->compared.nodes.count; i++)
        analysis->odd[comparison_node(comparison, i)] = comparison->odd[i];
}

void analysis_prepare(struct analysis *analysis)
{
    analysis->next_placements = placements_next(&analysis->placements, analysis->cluster);
    analysis->next_accounts =
        accounts_renew(analysis->next_accounts, analysis->cluster, &analysis->next_placements);
    compare_nodes(analysis);
    const struct check_input input = { .settings = &analysis->settings.checks,
                                       .cluster = analysis->cluster,
                                       .placements = &analysis->next_placements,
                                       .accounts = &analysis->next_accounts,
                                       .comparison = analysis->next_hardware.comparison };
    engine_prepare(&analysis->engine, &input, analysis->next_hardware.version);
    const struct verdict_grounds grounds =
        verdict_grounds_of(&input, engine_prepared_findings(&analysis->engine));
    analysis->next_verdict = verdict_of(&grounds);
}

void analysis_publish(struct analysis *analysis)
{
    placements_replace(&analysis->placements, analysis->next_placements);
    const struct accounts spare = analysis->accounts;
    analysis->accounts = analysis->next_accounts;
    analysis->next_accounts = spare;
    verdict_clear(&analysis->verdict);
    analysis->verdict = analysis->next_verdict;
    publish_comparison(analysis);
    engine_publish(&analysis->engine);
    episodes_update(&analysis->episodes, &analysis->engine.findings, analysis->cluster,
                    analysis->settings.hold);
}

void analysis_update(struct analysis *analysis)
{
    analysis_prepare(analysis);
    analysis_publish(analysis);
}
