/* ranktop stat */
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "util/alloc.h"

struct printer {
    struct session *session;
    struct stat_table *table;
    long printed;
    char **reported; /* by node: why it is not up, once that has been said */
};

static bool is_done(const struct printer *printer)
{
    const long count = printer->session->options->count;
    return (count && printer->printed >= count) || session_interrupted || ferror(stdout);
}

static void report_down(struct printer *printer, size_t node, const char *reason)
{
    if (reason && (!printer->reported[node] || strcmp(reason, printer->reported[node]) != 0))
        complain("%s: %s", printer->session->cluster->nodes[node].name, reason);
    alloc_replace(&printer->reported[node], reason);
}

static void on_interval(void *context)
{
    struct printer *printer = context;
    const struct cluster *cluster = printer->session->cluster;
    if (is_done(printer) || cluster->now < printer->session->options->at_ms)
        return;
    /* A given number of intervals should cover all nodes, so it waits for the slow ones. */
    if (!printer->printed && printer->session->options->count && !cluster_has_answered(cluster))
        return;
    if (stat_print(printer->table))
        printer->printed++;
    for (size_t i = 0; i < cluster->count; i++)
        report_down(printer, i, cluster->nodes[i].link.error);
}

int cmd_stat(const struct options *options)
{
    struct session session;
    struct printer printer = { .session = &session };
    const int status =
        session_open(&session, options,
                     (struct session_mode){ .on_interval = on_interval, .context = &printer });
    if (status)
        return session_close(&session, status);
    const struct cluster *cluster = session.cluster;
    if (options->interval_ms != cluster->info->interval_ms && options->has_interval)
        complain("a replay keeps the recording's interval of %g s",
                 cluster->info->interval_ms / 1000.0);
    printer.table = stat_create(cluster, options->per, output_page(options));
    printer.reported = alloc_zeroed(cluster->count, sizeof *printer.reported);
    if (session.player && replay_intervals_by(session.source.replay, options->at_ms - 1)) {
        session_seek(&session, options->at_ms - 1);
        session_finish_seek(&session);
    }
    while (!is_done(&printer) && !output_reader_left()) {
        if (!session_step(&session) ||
            (session.live && live_is_lost(session.live, options->count > 0)))
            break;
    }
    stat_finish(printer.table);
    bool unread = false;
    for (size_t i = 0; i < cluster->count; i++) {
        if (cluster->nodes[i].link.state != NODE_UP && !output_reader_left()) {
            report_down(&printer, i, node_down_reason(&cluster->nodes[i]));
            if (session_has_missed(&session, &cluster->nodes[i]))
                unread = true;
        }
        free(printer.reported[i]);
    }
    free(printer.reported);
    return session_close(&session, unread ? STATUS_UNREAD : STATUS_FINE);
}
