/* What the live and the recorded source share. */
#include "collect/collector.h"

#include <stdlib.h>

#include "util/alloc.h"
#include "util/child.h"

enum { LAST_WAIT_MS = 2000 };

static void on_bad_topology(void *context, size_t node, const char *reason)
{
    struct event_source *source = ((struct collector *)context)->source;
    source->fail(source, node, reason);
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
    collector->topologies = topologies_create(loop, collector->cluster, settings->timeout_ms,
                                              on_bad_topology, collector);
    return collector;
}

bool collector_stop(struct collector *collector)
{
    topologies_destroy(collector->topologies);
    const bool threads_ended = !collector->source || collector->source->destroy(collector->source);
    child_await_released(LAST_WAIT_MS);
    return threads_ended;
}

void collector_destroy(struct collector *collector)
{
    cluster_destroy(collector->cluster);
    loop_destroy(collector->loop);
    free(collector);
}

void collector_apply_event(struct collector *collector, struct event *event)
{
    cluster_apply_event(collector->cluster, event);
    if (event->kind == EVENT_INTERVAL)
        collector->settings.on_interval(collector->settings.context);
}

bool collector_offer_files(struct collector *collector, const struct event *event,
                           const struct message *message)
{
    return collector->cluster->nodes[event->node].lacks_topo &&
           topologies_offer(collector->topologies, event->node, &message->files, event->text);
}
