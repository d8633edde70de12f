/* One node, in parts by how long they last: its link as a connection does, its machine until the
 * next hello, its sample until the next sample, and its ranks until its processes change. */
#ifndef RANKTOP_MODEL_NODE_H
#define RANKTOP_MODEL_NODE_H

#include "machine/machine.h"
#include "model/history_ring.h"
#include "model/process_list.h"
#include "model/sample.h"
#include "protocol/cause.h"
#include "util/alloc.h"
#include "util/saved.h"

enum node_state { NODE_CONNECTING, NODE_UP, NODE_STALE, NODE_DOWN };
extern const char *const node_state_names[];

/* How a node is reached. A change of `state` counts in the cluster's version. */
struct node_link {
    enum node_state state SAVED_IN(0, NODE_DOWN);
    char *error SAVED;                             /* why it was last lost; NULL while it is up */
    enum cause cause SAVED_IN(0, CAUSE_COUNT - 1); /* the same as a code, or CAUSE_NONE */
    char *transport, *probe SAVED;                 /* the kinds: "libssh", "native" */
    unsigned capabilities SAVED_IN(0, UINT_MAX);   /* of the probe: bit 1 << capability */
    int64_t uid, gid SAVED_IN(-1, MOST_NUMBER); /* what the probe runs as; the second may be -1 */
    bool is_sampling SAVED;                     /* the probe that spoke last has sent a sample */
    /* Only the route of messages: a follower has no probe of its own, and gets its leader's. */
    struct node *leader, *first_follower, *next_follower;
};

/* What there is of batch jobs on a node, besides ranks. A spare launcher has no rank there. */
struct batch_presence {
    bool has_processes SAVED;                            /* of the job that is watched */
    unsigned spare_launchers SAVED_IN(0, MAX_PROCESSES); /* likewise */
    unsigned other_spare_launchers SAVED_IN(0, MAX_PROCESSES);
    /* Spare ones that the command of `run` has started. */
    unsigned command_launchers SAVED_IN(0, MAX_PROCESSES);
};

/* A job's ranks on a node, so that the cluster can be summed up without a look at each. */
struct node_job {
    const struct job *job;
    size_t first, count; /* of the node's ranks */
    long size;           /* the highest that any of them gives, or -1 */
    float run;           /* percent of a PU, in which an unknown rank counts as busy */
    int busy_threads;    /* at least one for a rank that is busy in all */
    int64_t quiet_ms;    /* for which none of them has got anywhere */
};

struct node_ranks {
    unsigned version;   /* counts changes to the ranks, their busy threads and the masks of both */
    struct rank *items; /* by job and number */
    size_t count;
    struct node_job *jobs;
    size_t job_count;
    bool may_queue; /* some rank waits for a CPU, or is not known not to */
    struct batch_presence batch SAVED;
    bool are_tasks SAVED; /* no launcher ran, so the job's processes stand in for ranks */
    /* Of the watched job's processes that no launcher started, which come and go. */
    struct time_spent script SAVED;
    bool script_has_tasks SAVED; /* `are_tasks`, as of that */
    /* Of the ranks with their masks, and of the busy threads: finding the same again is no change.
     */
    uint64_t rank_hash, thread_hash SAVED_IN(INT64_MIN, INT64_MAX);
};

/* Sums over some ranks, in percent of one PU. */
struct rank_load {
    float run;
    float waiting; /* of that, in MPI or the OpenMP runtime */
    float threads; /* how many are busy, but at least one for each rank */
    bool is_sampled;
};

/* See figures/history.h. */
struct node_history {
    struct history_ring *own, *cores, *ranks;
    struct rank_load rank_load; /* as of the last sample */
    bool is_current;            /* the last rows are of the node as it is */
};

struct node {
    const char *name;
    long slots;
    const struct node *same_as; /* another name for this node, under which its ranks count */
    struct node_link link SAVED;
    struct machine machine SAVED;
    struct node_sample sample SAVED;
    struct process_list processes SAVED;
    struct node_ranks ranks SAVED;
    struct node_history history;
};

#define EACH_RANK(name, node)                                                                      \
    EACH_ITEM (struct rank, name, (node)->ranks.items, (node)->ranks.count)
#define EACH_PROCESS(name, node)                                                                   \
    EACH_POINTER (struct process, name, (node)->processes.items, (node)->processes.count)

void node_clear(struct node *node);
/* ranks_update() must follow, unless it fails. */
int node_apply_sample(struct node *node, const struct message_sample *sample, struct error *err);
void node_set_topo(struct node *node, const struct topo *topo);
void node_clear_ranks(struct node *node);
void node_list_jobs(struct node *node); /* of its ranks, once those are all there */
void node_sum_jobs(struct node *node);  /* once the ranks have their figures */

/* False, with nothing done, if that would make a chain. */
bool node_follow(struct node *node, struct node *leader);
void node_unfollow(struct node *node); /* if it has a leader */
void node_release_followers(struct node *node);

/* Both return NULL if there is none. */
struct process *node_process(const struct node *node, int64_t pid);
const struct rank *node_rank_of(const struct node *node, int pid);

/* By its probe. */
static inline bool node_can(const struct node *node, enum capability capability)
{
    return node->link.capabilities >> capability & 1;
}

bool node_has_data(const struct node *node); /* up or stale */
bool node_counts(const struct node *node);   /* has data, and is no second name of another node */
bool node_has_figures(const struct node *node);        /* up, and its last sample had them */
const char *node_down_reason(const struct node *node); /* why it is not up, in words */

/* In percent: that of the core's busiest PU. */
static inline float node_core_busy(const struct node *node, int core)
{
    return node->sample.cores_busy[core];
}

#endif
