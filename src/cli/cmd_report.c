/* ranktop report */
#include "cli/commands.h"
#include "cli/output.h"
#include "report/document.h"
#include "report/plain.h"
#include "ui/messages.h"

static void print_text(const struct options *options, const struct analysis *analysis)
{
    const struct cluster *cluster = analysis->cluster;
    if (cluster->info->label)
        printf("%s\n\n", cluster->info->label);
    output_print_trees(options, analysis, false);
    plain_heading(stdout, cluster);
    plain_jobs(stdout, analysis, true);
    if (!analysis->placements.job_count && cluster_count_state(cluster, NODE_UP))
        puts(no_ranks_reason_text(cluster));
    plain_others(stdout, cluster);
    plain_findings(stdout, &analysis->engine.findings);
}

int cmd_report(const struct options *options)
{
    struct session session;
    const int status = session_open_snapshot(&session, options, (struct session_mode){ 0 });
    if (status != STATUS_FINE)
        return session_close(&session, status);
    session_analyse(&session);
    if (options->format == FORMAT_JSON)
        document_print(stdout, document_create(session.analysis, false));
    else if (options->format == FORMAT_SVG)
        output_print_trees(options, session.analysis, false);
    else
        print_text(options, session.analysis);
    fflush(stdout);
    return session_close(&session, session_report_unread(&session));
}
