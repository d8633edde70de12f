/* One node, as its last messages describe it. A figure that is unknown is NAN or -1; a
 * text, NULL. */
#ifndef RANKTOP_MODEL_NODE_H
#define RANKTOP_MODEL_NODE_H

#include "model/device_use.h"
#include "model/job.h"
#include "model/memory_limits.h"
#include "model/metrics.h"
#include "model/oom_kills.h"
#include "model/system_info.h"
#include "model/topo.h"
#include "transport/cause.h"

enum { MAX_PROCESSES = 65536 };

enum node_state { NODE_CONNECTING, NODE_UP, NODE_STALE, NODE_DOWN };
extern const char *const node_state_names[];

/* Indexed by PU_USER to PU_IDLE, and scaled down if they are too many. All 0 is unknown. */
struct load {
    uint16_t ticks[PU_COLUMNS];
};

/* What a library that was asked about is on this node. */
struct located {
    char *name, *file;
    int64_t size;
};

/* What there is of batch jobs on a node, besides ranks. A spare launcher has no rank there. */
struct batch_presence {
    bool has_processes;       /* of the job that is watched */
    unsigned spare_launchers; /* likewise */
    unsigned other_spare_launchers;
    unsigned command_launchers; /* spare ones that the command of `run` has started */
};

/* Sums over some ranks, in percent of one PU. */
struct rank_load {
    float run;
    float waiting; /* of that, in MPI or the OpenMP runtime */
    float threads; /* how many are busy, but at least one for each rank */
    bool is_sampled;
};

/* A job's ranks on a node, so that the cluster can be summed up without a look at each. */
struct node_job {
    const struct job *job;
    size_t first, count; /* of the node's ranks */
    long size;           /* the highest that any of them gives, or -1 */
    int64_t quiet_ms;    /* since any of them last ran its own code or did I/O */
};

struct node {
    const char *name;
    long slots;
    enum node_state state;
    char *error;             /* why it was last lost, in words; NULL while it is up */
    enum cause cause;        /* the same as a code; CAUSE_NONE while it is up */
    char *transport, *probe; /* their kinds: "libssh", "native" */
    unsigned capabilities;   /* of the probe: bit 1 << capability */
    char *unsampled;         /* the probe's word for why sampling has failed, or NULL */
    char *identity;          /* equal for two probes that see the same processes */
    char *fingerprint;       /* equal for nodes with the same topology files */
    int64_t uid, gid;        /* that the probe runs as; the second may be -1 */
    struct system_info system;
    struct located *located;
    size_t located_count;
    const struct topo *topo;    /* NULL until it is built; stays while a newer one is */
    bool lacks_topo;            /* it is connected, and its fingerprint has no tree yet */
    unsigned hellos;            /* counts its hello messages */
    const struct node *same_as; /* another name for it, under which its ranks count */
    struct node *leader; /* another name for it, whose probe's messages are its own too; or NULL */
    struct node *first_follower, *next_follower; /* a list of those that have one leader */

    struct load *loads; /* by P# */
    int load_count;
    float busy;                /* the mean over cores */
    int64_t uptime;            /* ticks */
    int64_t memory, available; /* bytes */
    float load_average[3];
    float traffic[TRAFFIC_KINDS]; /* bytes per second */
    float probe_cost;             /* percent of one PU */
    int64_t sampled;              /* when the last sample arrived */
    int64_t interval_ms;          /* that it covers */
    unsigned samples;             /* so many with figures have arrived */
    bool is_sampling;             /* the probe that spoke last has sent a sample */
    struct readings readings;
    struct {
        double sum, count; /* of recent readings, in MHz */
    } clock;
    struct devices devices;
    struct device_use device_use;
    struct memory_limits limits;
    struct oom_kills oom;
    struct history *history, *core_history, *rank_history; /* NULL before the first interval */
    struct rank_load rank_load;                            /* as of the last sample */
    uint64_t history_intervals; /* the history is up to date for so many; 0 if that is in doubt */

    struct process **processes; /* by pid */
    size_t process_count;
    struct rank *ranks; /* by job and number */
    size_t rank_count;
    struct node_job *jobs;
    size_t job_count;
    struct batch_presence batch;
    bool processes_changed; /* since the ranks were found */
    bool masks_changed;
    bool has_tasks;              /* or would have, if any process had worked */
    unsigned binding_generation; /* counts changes to its ranks, their masks or its topology */
    /* Of the ranks' busy threads and their masks, but for lone main threads. */
    uint64_t thread_hash;
    uint64_t rank_hash; /* of its ranks and their masks, to tell a change from finding them again */
};

void node_clear(struct node *node);
/* Apply a PROCESS, THREADS, GONE or MEMORY message. Ranks stay valid until the next sample. */
int node_apply_process(struct node *node, const struct message *message, struct error *err);
struct process *node_add_process(struct node *node, int pid); /* with nothing known of it */
/* Mark all processes as gone: a new probe will report those that are not. */
void node_forget_processes(struct node *node);
/* ranks_update() must follow, unless it fails. */
int node_apply_sample(struct node *node, const struct message_sample *sample, struct error *err);
/* False, with nothing done, if that would make a chain. */
bool node_follow(struct node *node, struct node *leader);
void node_unfollow(struct node *node); /* if it has a leader */
void node_release_followers(struct node *node);
void node_set_topo(struct node *node, const struct topo *topo);
void node_clear_ranks(struct node *node);
void node_list_jobs(struct node *node); /* of its ranks, once those are all there */

struct process *node_process(const struct node *node, int64_t pid); /* or NULL */
/* The same for pids that ascend. `near` starts as 0, and keeps the place. */
struct process *node_process_near(const struct node *node, int64_t pid, size_t *near);
/* The index of one of its own processes. */
size_t node_position_of(const struct node *node, const struct process *process);
const struct rank *node_rank_of(const struct node *node, int pid); /* or NULL */
bool node_has_data(const struct node *node);                       /* up or stale */
bool node_has_figures(const struct node *node);        /* up, and its last sample had them */
const char *node_down_reason(const struct node *node); /* why it is not up, in words */
double node_clock(const struct node *node);            /* MHz of its busy PUs, or NAN */
/* These are in percent. `column` is PU_USER or the like. */
float node_pu_share(const struct node *node, int pu, int column);
float node_pu_busy(const struct node *node, int pu);
float node_core_busy(const struct node *node, int core);              /* that of its busiest PU */
float node_cores_busy(const struct node *node, int first, int count); /* their mean */

#endif
