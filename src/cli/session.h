/* Sets up a collector and an analysis as the options say, and prints what they have to tell. */
#ifndef RANKTOP_CLI_SESSION_H
#define RANKTOP_CLI_SESSION_H

#include <signal.h>

#include "cli/progress.h"
#include "cli/source.h"
#include "collect/live.h"
#include "collect/player.h"
#include "index/indexer.h"

struct session_mode {
    bool once;                  /* one interval of each node, with where the ranks' memory is */
    bool is_brief;              /* a few intervals, which are sampled as closely and count alike */
    bool report_at_once;        /* findings appear at once; `once` implies it */
    bool front_end;             /* probe this machine too */
    bool first_only;            /* of the hosts */
    bool quiet;                 /* hold messages back until the end: the screen is in use */
    bool unattended;            /* never ask for a passphrase, and go on if it cannot record */
    bool sums_up;               /* keep the findings of the whole run */
    struct request_files files; /* to look for on every node */
    void (*on_interval)(void *context); /* an interval is complete; may be NULL */
    void (*on_jump)(void *context); /* a seek has replaced the model and analysis; may be NULL */
    void (*on_note)(void *context, const char *text); /* for the user; if NULL, it is printed */
    struct background background;                     /* for the analysis and the recording */
    void *context;
};

struct session {
    const struct options *options;
    struct session_mode mode;
    struct source source;
    struct collector *collector;
    struct cluster *cluster;   /* the collector's */
    struct live *live;         /* NULL in a replay */
    struct player *player;     /* NULL unless it is one */
    struct analysis *analysis; /* see session_analyse() */
    struct indexer *indexer;   /* NULL unless it records */
    struct recorder *recorder; /* the indexer's */
    struct progress progress;  /* of connecting */
    bool recording_failed;
    struct buffer held_back; /* messages, while the mode is quiet */
};

/* Set by SIGINT, SIGTERM and SIGHUP once a session is open. */
extern volatile sig_atomic_t session_interrupted;
/* The exit status for that signal, as a shell gives it, or STATUS_FINE if none has come. */
int session_signal_status(void);

/* Returns a status, having said what is wrong. session_close() must follow either way. */
int session_open(struct session *session, const struct options *options, struct session_mode mode);
/* The same for a one-shot command: the session is `once`, and has its snapshot. */
int session_open_snapshot(struct session *session, const struct options *options,
                          struct session_mode mode);
/* Returns `status`, or a worse one if the recording could not be finished. */
int session_close(struct session *session, int status);

/* Take in what the nodes say within 100 ms, or a replay's next interval. False at a
 * replay's end. */
bool session_step(struct session *session);
/* The same, with a line of progress while nodes are being connected to. */
bool session_step_showing(struct session *session);
/* Bring a `once` session, or any replay, to the state that one-shot commands show. Returns a
 * status other than 0 if it was interrupted. */
int session_snapshot(struct session *session);
/* Start a seek to the last interval of a replay that ends by that time, or the first. */
void session_seek(struct session *session, int64_t time);
/* Play a replay until it is there, or through all its intervals; both show their progress. */
void session_finish_seek(struct session *session);
void session_play_through(struct session *session);
void session_stop_recording(struct session *session); /* if it records */
/* Bring the analysis up to date. Once begun, this must be done at the end of every interval. */
void session_analyse(struct session *session);

/* Whether a replay, which has been analysed, shows the end of `run` or of all ranks, and no time
 * was asked for. */
bool session_is_at_end_of_run(const struct session *session);
/* Whether the node is not up, for another reason than the end of the batch job. */
bool session_has_missed(const struct session *session, const struct node *node);
/* Say which nodes could not be read and why. Returns STATUS_UNREAD if there are any. */
int session_report_unread(const struct session *session);
/* Name the stacks whose names were deferred, and wait for the files that this needs. */
void session_name_stacks(struct session *session);

#endif
