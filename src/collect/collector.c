/* What the live and the recorded source share. */
#include "collect/collector.h"

#include <stdlib.h>
#include <string.h>

#include "collect/update.h"
#include "util/alloc.h"
#include "util/child.h"

enum { LAST_WAIT_MS = 2000 };

static void on_bad_topology(void *context, size_t node, const char *reason)
{
    struct event_source *source = ((struct collector *)context)->source;
    source->fail(source, node, reason);
}

/* Files are recorded only now, so that a replay gets the tree at the same point. */
static void on_topology(void *context, size_t node, char *line, const char *fingerprint,
                        const struct topo *topo)
{
    struct collector *collector = context;
    const struct event event = { EVENT_LINE, node,         collector->cluster->now,
                                 line,       strlen(line), CAUSE_NONE };
    if (collector->tap.topo)
        collector->tap.topo(collector->tap.context, &event, fingerprint, topo);
    update_with_topo(collector->cluster, fingerprint, topo);
}

struct collector *collector_create(const struct collector_settings *settings, struct error *err)
{
    struct loop *loop = loop_create(err);
    if (!loop)
        return NULL;
    struct collector *collector = alloc_zeroed(1, sizeof *collector);
    collector->settings = *settings;
    collector->loop = loop;
    collector->cluster = cluster_create(settings->info, settings->rules);
    collector->topologies =
        topologies_create(loop, collector->cluster, settings->timeout_ms,
                          (struct topology_handlers){ on_topology, on_bad_topology, collector });
    return collector;
}

bool collector_stop(struct collector *collector)
{
    topologies_stop(collector->topologies);
    const bool threads_ended = !collector->source || collector->source->destroy(collector->source);
    child_await_released(LAST_WAIT_MS);
    return threads_ended;
}

void collector_destroy(struct collector *collector)
{
    cluster_destroy(collector->cluster);
    topologies_destroy(collector->topologies);
    loop_destroy(collector->loop);
    free(collector);
}

void collector_apply_event(struct collector *collector, struct event *event)
{
    update_with_event(collector->cluster, event);
    if (event->kind == EVENT_INTERVAL)
        collector->settings.on_interval(collector->settings.context);
}

void collector_tap(const struct collector *collector, const struct event *event,
                   const struct message *message)
{
    if (collector->tap.event)
        collector->tap.event(collector->tap.context, event, message);
}
