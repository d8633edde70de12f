/* What the parts of the pool share: attempt.c starts and ends attempts, pool.c follows them, and
 * setback.c judges those that go wrong. */
#ifndef RANKTOP_TRANSPORT_POOL_STATE_H
#define RANKTOP_TRANSPORT_POOL_STATE_H

#include "transport/demux.h"
#include "transport/pool.h"
#include "transport/ssh/ssh_target.h"
#include "transport/ssh/stream_libssh.h"

enum phase { PHASE_WAITING, PHASE_CONNECTING, PHASE_READY, PHASE_HEARD, PHASE_OVER };

struct target {
    const struct host *host;
    enum phase phase;
    enum method method; /* of this or the next attempt; METHOD_AUTO until SSH is routed */
    struct demux *demux;
    int64_t due;     /* when waiting: the next attempt; else the deadline */
    int64_t started; /* of the attempt; 0 between attempts */
    int failures;    /* in a row */
    int refusals;    /* those of them that are retried only a few times */
    int redials;     /* in this attempt */
    bool lenient;
    char *earlier; /* why the transport before failed in this attempt */
};

struct pool {
    struct loop *loop;
    struct pool_settings settings;
    struct bootstrap bootstrap;
    struct demux_handlers handlers;
    struct connector *connector;
    struct ssh_targets *ssh_targets; /* read on first need */
    struct target *targets;
    size_t count;
    size_t *by_name; /* the hosts' indexes, sorted by name */
    struct demux **links;
    size_t link_count, link_limit;
    int64_t last_ready, last_scan, next_scan, next_ping;
    bool step_worked; /* srun has carried a probe */
};

/* How hopeful another attempt is. */
enum retry { RETRY_NEVER, RETRY_FEW, RETRY_ALWAYS };

/* Start the attempts that are due, as far as the limits allow. */
void attempt_start_due(struct pool *pool, int64_t now);
/* The same attempt goes on with another transport. */
void attempt_hand_over(struct pool *pool, struct target *target, enum method method,
                       const char *why);
/* The same attempt goes on after a short pause. False if it has no time for that. */
bool attempt_redial(struct pool *pool, struct target *target, int64_t now);
void attempt_fail(struct pool *pool, struct target *target, enum retry retry, const char *reason);
void attempt_detach(struct pool *pool, struct target *target, enum phase phase);
enum method attempt_first_method(const struct pool *pool, const struct target *target);

/* Deal with the attempts whose wire has broken or whose time is up. */
void setback_check(struct pool *pool, int64_t now);

#endif
