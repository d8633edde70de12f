/* All nodes, as the events so far describe them. */
#ifndef RANKTOP_MODEL_CLUSTER_H
#define RANKTOP_MODEL_CLUSTER_H

#include "model/command.h"
#include "model/ending.h"
#include "model/profile.h"
#include "model/ranks.h"
#include "protocol/event.h"
#include "util/index_list.h"
#include "util/saved.h"
#include "util/version.h"

struct known_topo {
    char *fingerprint;
    const struct topo *topo;
};

/* How much the past counts in what is "recent". */
enum watch_length {
    WATCH_LONG,  /* the past fades */
    WATCH_BRIEF, /* all of it counts alike */
    WATCH_ONCE,  /* none counts, since an interval is only repeated if we have disturbed it */
};

struct cluster {
    const struct session_info *info;
    struct rank_rules rules;
    struct node *nodes;
    size_t count;
    struct node *front_end; /* follows the others, outside `count`; or NULL */
    struct known_topo *topos;
    size_t topo_count;
    struct job_table jobs;
    struct map users;                        /* names, by uid in decimal */
    int64_t now SAVED_IN(0, MAX_EVENT_TIME); /* the time of the last event */
    /* The end of the last interval with ranks, or -1. */
    int64_t ranks_seen SAVED_IN(-1, MAX_EVENT_TIME);
    enum watch_length watch_length;
    bool batch_job_ended SAVED; /* the batch job has taken its nodes with it */
    bool command_failed SAVED;  /* of `run` */
    struct command_end command_end;
    struct ending ending SAVED;
    bool sums_up;               /* so the profile is kept, and each rank's `last_counts` */
    struct run_profile profile; /* of what has been played, which no checkpoint holds */
    int interval_ms SAVED_IN(1, MAX_INTERVAL_MS); /* at first that of `info` */
    bool keeps_no_history;
    uint64_t intervals SAVED_IN(0, MAX_EVENT_TIME);                    /* complete intervals */
    int64_t interval_ends[HISTORY_LENGTH] SAVED_IN(0, MAX_EVENT_TIME); /* a ring */
    struct history_ring *job_history; /* see figures/job_history.h */
    unsigned version;                 /* counts changes to any node's state or machine */
    unsigned settled;                 /* the version at the last cluster_settle() */
};

#define EACH_NODE(name, cluster) EACH_ITEM (struct node, name, (cluster)->nodes, (cluster)->count)

/* The cluster borrows `info` and what the rules point to. */
struct cluster *cluster_create(const struct session_info *info, struct rank_rules rules);
void cluster_destroy(struct cluster *cluster); /* NULL is fine */
/* The first step of a reset, after which an analysis knows no node, and each can be cleared. */
void cluster_disconnect(struct cluster *cluster);
/* Back to before the first event. Its jobs end as in job_sweep(). */
void cluster_reset(struct cluster *cluster);

/* Work out what spans nodes: aliases, and the numbers for --process. The end of an interval does
 * this too. That also frees jobs, so an analysis that is in use must be updated after each. */
void cluster_settle(struct cluster *cluster);

/* Both return NULL if there is none. */
const struct topo *cluster_topo(const struct cluster *cluster, const char *fingerprint);
const char *cluster_user(const struct cluster *cluster, int64_t uid);

size_t cluster_most_gpus(const struct cluster *cluster); /* of any one node */
size_t cluster_count_state(const struct cluster *cluster, enum node_state state);
/* Whether every node has fresh figures or has failed. One that is merely late has neither. */
bool cluster_has_answered(const struct cluster *cluster);
/* How many nodes there are with the front end, if it is probed. */
size_t cluster_count_all(const struct cluster *cluster);
/* The folded names of some nodes. The caller frees them. */
char *cluster_fold(const struct cluster *cluster, const size_t *nodes, size_t count);
/* The same, cut to fit into a sentence. */
struct label cluster_names(const struct cluster *cluster, const size_t *nodes, size_t count);

#endif
