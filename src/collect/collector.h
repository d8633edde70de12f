/* Feeds the model with events, from the nodes or from a recording. It knows no options and prints
 * nothing. live.h and player.h make the two kinds of source. */
#ifndef RANKTOP_COLLECT_COLLECTOR_H
#define RANKTOP_COLLECT_COLLECTOR_H

#include <signal.h>

#include "collect/topologies.h"

enum log_kind {
    LOG_DETAIL, /* how a node is reached, or why it is not */
    LOG_NOTE,   /* the interval has changed */
};

/* Gets all that a recording would hold, in order, before the model does. */
struct event_tap {
    /* `message` is that of an EVENT_LINE, and else NULL. */
    void (*event)(void *context, const struct event *event, const struct message *message);
    /* `event` has the files that the tree was built from. The tree lasts as the collector does. */
    void (*topo)(void *context, const struct event *event, const char *fingerprint,
                 const struct topo *topo);
    void *context;
};

/* The collector borrows all of this. */
struct collector_settings {
    const struct session_info *info;
    struct rank_rules rules;
    int timeout_ms;
    const volatile sig_atomic_t *interrupted; /* long work ends when this is not 0 */
    void (*on_interval)(void *context);       /* an interval is complete */
    void (*log)(void *context, enum log_kind kind, const char *about, const char *text);
    void *context;
};

/* Where events come from. */
struct event_source {
    /* Take in what comes within 100 ms, or a recording's next interval. False at its end. */
    bool (*step)(struct event_source *source);
    /* What a node sent is unusable. */
    void (*fail)(struct event_source *source, size_t node, const char *reason);
    /* Free the source. For the result, see pool_destroy(). */
    bool (*destroy)(struct event_source *source);
};

struct collector {
    struct collector_settings settings;
    struct loop *loop;
    struct cluster *cluster;
    struct topologies *topologies;
    struct event_source *source; /* NULL until one is made */
    struct event_tap tap;        /* zeroed for none */
};

enum { MAX_POLL_MS = 100 };

struct collector *collector_create(const struct collector_settings *settings, struct error *err);
/* End the probes and children. False if the process must now end without running exit handlers. */
bool collector_stop(struct collector *collector);
void collector_destroy(struct collector *collector); /* after collector_stop() */

/* For the sources. */
void collector_tap(const struct collector *collector, const struct event *event,
                   const struct message *message);
/* Any event but EVENT_LINE. */
void collector_apply_event(struct collector *collector, struct event *event);

#endif
