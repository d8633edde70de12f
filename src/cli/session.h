/* Feeds the model from the nodes or from a recording, and records if asked. */
#ifndef RANKTOP_CLI_SESSION_H
#define RANKTOP_CLI_SESSION_H

#include <signal.h>

#include "cli/source.h"
#include "findings/analysis.h"

struct session_mode {
    bool once;         /* one interval of each node, with where the ranks' memory is */
    bool front_end;    /* probe this machine too */
    bool first_only;   /* of the hosts */
    bool quiet;        /* hold messages back until the end: the screen is in use */
    bool unattended;   /* never ask for a passphrase */
    const char *extra; /* requests for every probe, or NULL */
    void (*on_interval)(void *context); /* an interval is complete; may be NULL */
    void *context;
};

struct session {
    const struct options *options;
    struct session_mode mode;
    struct source source;
    struct loop *loop;
    struct cluster *cluster;
    struct analysis *analysis; /* the commands update it, when they need it */
    struct topologies *topologies;
    struct buffer held_back;

    /* Unless it is a replay: */
    struct pool *pool;
    struct agent *agent;
    struct recorder *recorder;
    bool recording_failed;
    char *initial_requests, *front_end_requests;
    bool paused;   /* samples are recorded, but kept from the model */
    int64_t began; /* on the steady clock */
    int64_t interval_start;
    int intervals_since_key;
    bool *fresh; /* by node: it has sent a sample since the last tick */
    size_t fresh_count, up_count;
    unsigned generation; /* when up_count was taken */
};

/* Set by SIGINT, SIGTERM and SIGHUP once a session is open. */
extern volatile sig_atomic_t session_interrupted;

/* Returns a status, having said what is wrong. session_close() must follow either way. */
int session_open(struct session *session, const struct options *options, struct session_mode mode);
/* Returns `status`, or a worse one if the recording could not be finished. */
int session_close(struct session *session, int status);
/* Finish the recording, if there is one. */
void session_stop_recording(struct session *session);

/* Wait at most so long for the nodes, and take in what they say. Not for a replay. */
void session_poll(struct session *session, int timeout_ms);
/* Whether there is no point in watching on: no node was ever read, or none will be again. If
 * `impatient`, it is enough that none is connected now. */
bool session_is_lost(const struct session *session, bool impatient);
void session_pause(struct session *session, bool paused);
/* Take in a replay's next interval. False at its end. */
bool session_replay_step(struct session *session);
/* Go to the last interval that ends at or before a time, or to the first. */
void session_seek(struct session *session, int64_t time);

/* Bring a `once` session, or any replay, to the picture that one-shot commands show. Returns a
 * status other than 0 if it was interrupted. */
int session_snapshot(struct session *session);
/* Whether the node is not up, for another reason than the end of the job. */
bool session_has_missed(const struct session *session, const struct node *node);
/* Say which nodes could not be read and why. Returns STATUS_UNREAD if there are any. */
int session_report_unread(const struct session *session);

#endif
