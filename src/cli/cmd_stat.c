/* ranktop stat */
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "util/alloc.h"

struct printer {
    struct session *session;
    struct usage *usage;
    long printed;
    char **told; /* by node: why it is not up, once that has been said */
};

static bool is_done(const struct printer *printer)
{
    const long count = printer->session->options->count;
    return (count && printer->printed >= count) || session_interrupted || ferror(stdout);
}

static void tell(struct printer *printer, size_t node, const char *excuse)
{
    if (excuse && (!printer->told[node] || strcmp(excuse, printer->told[node]) != 0))
        complain("%s: %s", printer->session->cluster->nodes[node].name, excuse);
    alloc_replace(&printer->told[node], excuse);
}

static void on_tick(void *context)
{
    struct printer *printer = context;
    struct cluster *cluster = printer->session->cluster;
    if (is_done(printer) || cluster->now < printer->session->options->at_ms)
        return;
    /* A given number of intervals should cover all nodes, so it waits for the slow ones. */
    if (!printer->printed && printer->session->options->count && !cluster_has_answered(cluster))
        return;
    cluster_settle(cluster);
    printer->printed += usage_print(printer->usage);
    for (size_t i = 0; i < cluster->count; i++)
        tell(printer, i, cluster->nodes[i].error);
}

int cmd_stat(const struct options *options)
{
    static const enum usage_format formats[] = {
        [FORMAT_TEXT] = USAGE_TABLE, [FORMAT_CSV] = USAGE_CSV, [FORMAT_JSON] = USAGE_JSON
    };
    struct session session;
    struct printer printer = { .session = &session };
    const int status = session_open(
        &session, options, (struct session_mode){ .on_tick = on_tick, .context = &printer });
    if (status)
        return session_close(&session, status);
    const struct cluster *cluster = session.cluster;
    if (options->interval_ms != cluster->subject->interval_ms && options->has_interval)
        complain("a replay keeps the recording's interval of %g s",
                 cluster->subject->interval_ms / 1000.0);
    printer.usage = usage_create(cluster, options->per, formats[options->format], stdout);
    printer.told = alloc_zeroed(cluster->count, sizeof *printer.told);
    while (!is_done(&printer) && !cmd_reader_left()) {
        if (session.pool)
            session_poll(&session, INT32_MAX);
        if (session.pool ? session_is_lost(&session, options->count > 0)
                         : !session_replay_step(&session))
            break;
    }
    usage_finish(printer.usage);
    fflush(stdout);
    bool unread = false;
    for (size_t i = 0; i < cluster->count; i++) {
        if (cluster->nodes[i].state != NODE_UP && !cmd_reader_left()) {
            tell(&printer, i, node_excuse(&cluster->nodes[i]));
            unread |= session_has_missed(&session, &cluster->nodes[i]);
        }
        free(printer.told[i]);
    }
    free(printer.told);
    return session_close(&session, unread ? STATUS_UNREAD : STATUS_FINE);
}
