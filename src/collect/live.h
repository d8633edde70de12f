/* Events from the nodes: keeps the clock of intervals. */
#ifndef RANKTOP_COLLECT_LIVE_H
#define RANKTOP_COLLECT_LIVE_H

#include "collect/collector.h"
#include "protocol/request.h"

struct live_settings {
    struct transport_settings transport;
    const char *probe;          /* see bootstrap_init() */
    const char *batch_job;      /* as the user named it, if its end must be watched for; or NULL */
    bool once;                  /* only a snapshot will be taken */
    bool takes_profile;         /* stacks are asked for all along, ever more rarely */
    bool is_brief;              /* a snapshot, or a few intervals */
    bool runs_nvidia_smi;       /* on nodes, once a watched process has such a GPU open */
    bool may_prompt;            /* for the passphrase of a key */
    struct request_files files; /* to look for on every node */
    bool has_interval;          /* the user has chosen it */
};

struct live;

/* Become the collector's source, which frees the result. */
struct live *live_start(struct collector *collector, const struct live_settings *settings);

/* Take one interval of every node. The settings must be `once`. */
void live_snapshot(struct live *live, void (*on_step)(void *context), void *context);

/* Whether there is no point in watching on: no node was ever read, or none will be again. If
 * `impatient`, it is enough that none is connected now. */
bool live_is_lost(const struct live *live, bool impatient);
/* During a pause, samples are tapped but kept from the model. */
void live_pause(struct live *live, bool paused);
/* Have the next sample say where a rank's memory is, or every rank's. This stalls it briefly. */
void live_ask_memory(struct live *live, size_t node, int pid);
void live_ask_all_memory(struct live *live);
/* Have the ranks' stacks sent for so long. */
void live_ask_stacks(struct live *live, int64_t ms, int per_second);
/* Naming stacks takes CPU time, which a job on this machine would lack while it is measured. */
void live_defer_names(struct live *live, bool defers);
bool live_awaits_names(const struct live *live); /* some stacks wait for a file from their node */

/* The command of `run` has ended. Ask for a sample at once, which tells of a last peak or a kill
 * for memory, and wait at most so long for it. */
void live_end_command(struct live *live, const struct command_end *end, bool has_failed,
                      int wait_ms);
void live_end_interval(struct live *live);                 /* at once */
void live_note_cause(struct live *live, const char *text); /* see EVENT_CAUSE */
void live_close_if_failed(struct live *live); /* the last interval; call it after those two */

#endif
