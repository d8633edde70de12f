/* Keeps a probe running on every host: picks the transport, bounds each wait, and tries again. */
#ifndef RANKTOP_TRANSPORT_POOL_H
#define RANKTOP_TRANSPORT_POOL_H

#include "protocol/event.h"
#include "transport/transport.h"

/* The pool sends these without knowing what they say. */
struct pool_requests {
    const char *initial;             /* to a node's probe, when it starts */
    const char *front_end;           /* unless NULL, this machine is probed too, as one more node */
    const char *ping;                /* now and then, to keep the probes alive */
    char *(*quit)(const char *name); /* to end one of the probes on a stream; the pool frees it */
};

/* The pool borrows all of this. */
struct pool_settings {
    const struct hostlist *hosts;
    struct transport_settings transport;
    struct pool_requests requests;
    const char *probe; /* see bootstrap_init() */
    int interval_ms;
    bool once;              /* each node is finished with soon, and none is tried twice */
    event_handler *deliver; /* gets LINE, OPEN and DOWN, without a time */
    void (*explain)(void *context, const char *host, const char *why); /* a change of transport */
    void *context;
};

struct pool;

struct pool *pool_create(struct loop *loop, const struct pool_settings *settings);
/* Ends the probes, and releases the children that carried them. For the result, see `stop` in
 * struct transport. */
bool pool_destroy(struct pool *pool);
/* Start, time out and sweep up. Call after each turn of the loop, and at least every 100 ms. */
void pool_step(struct pool *pool);

/* Whether no host is connected, or will be tried again. */
bool pool_has_given_up(const struct pool *pool);

/* The functions below may be called while an event is being delivered. */
void pool_send(struct pool *pool, size_t node, const char *request);
void pool_broadcast(struct pool *pool, const char *request);
void pool_alive(struct pool *pool, size_t node);  /* the node made progress: give it more time */
void pool_finish(struct pool *pool, size_t node); /* no more is wanted of it */
/* The node is another name for `leader`, and needs no probe until that is lost. False, with nothing
 * done, under srun: a scheduler's names are nodes of their own. */
bool pool_follow(struct pool *pool, size_t node, size_t leader);
/* `initial` replaces that of the settings. */
void pool_set_interval(struct pool *pool, int interval_ms, const char *initial);
void pool_fail(struct pool *pool, size_t node, const char *reason); /* what it sent is unusable */

void pool_end_batch_job(struct pool *pool); /* leave all hosts, with CAUSE_JOB_ENDED */

#endif
