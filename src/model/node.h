/* One node, as last heard of. A figure that is unknown is NAN or -1; a text, NULL. */
#ifndef RANKTOP_MODEL_NODE_H
#define RANKTOP_MODEL_NODE_H

#include "model/job.h"
#include "model/system_info.h"
#include "model/topo.h"

enum node_state { NODE_CONNECTING, NODE_UP, NODE_STALE, NODE_DOWN };
extern const char *const node_state_names[];

/* Percentages, indexed by PU_USER to PU_IDLE. */
struct load {
    float share[PU_COLUMNS];
};

/* What a library that was asked about is on this node. */
struct located {
    char *name, *file;
    int64_t size;
};

struct node_history {
    uint8_t busy[HISTORY_LENGTH];
    float infiniband[HISTORY_LENGTH], ethernet[HISTORY_LENGTH]; /* bytes per second, both ways */
    uint8_t cores[];                                            /* [slot * core_count + core] */
};

struct node {
    const char *name;
    long slots;
    enum node_state state;
    char *error;
    char *transport, *probe;
    char *identity, *fingerprint;
    int64_t uid; /* that the probe runs as */
    struct system_info system;
    struct located *located;
    size_t located_count;
    const struct topo *topo; /* NULL until it is built; stays while a newer one is */
    bool lacks_topo;         /* it is connected, and its fingerprint has no tree yet */
    unsigned hellos;
    const struct node *same_as; /* another name for it, under which its ranks count */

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
    struct node_history *history;

    struct process **processes; /* by pid */
    size_t process_count;
    struct rank *ranks; /* by job and number */
    size_t rank_count;
    bool processes_changed; /* since the ranks were found */
    bool masks_changed;
    bool rank_is_ambiguous;      /* which process is a rank depends on their load */
    unsigned binding_generation; /* counts changes to who is bound where */
};

void node_clear(struct node *node);
/* Apply a PROCESS, THREADS, GONE or MEMORY message. Ranks stay valid until the next sample. */
int node_apply_process(struct node *node, const struct message *message, struct error *err);
/* Mark all processes as gone: a new probe will tell of those that are not. */
void node_forget_processes(struct node *node);
/* The ranks must be found again if `processes_changed` is set afterwards. */
void node_apply_sample(struct node *node, const struct message_sample *sample);
void node_set_topo(struct node *node, const struct topo *topo);
void node_push_history(struct node *node, size_t slot);
void node_clear_ranks(struct node *node);

struct process *node_process(const struct node *node, int64_t pid); /* or NULL */
const struct rank *node_rank_of(const struct node *node, int pid);  /* or NULL */
bool node_has_data(const struct node *node);                        /* up or stale */
const char *node_down_reason(const struct node *node);              /* for not being up */
float node_pu_busy(const struct node *node, int pu);
float node_core_busy(const struct node *node, int core);              /* that of its busiest PU */
float node_cores_busy(const struct node *node, int first, int count); /* their mean */

#endif
