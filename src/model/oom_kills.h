/* The processes on a node that the kernel has killed for memory. */
#ifndef RANKTOP_MODEL_OOM_KILLS_H
#define RANKTOP_MODEL_OOM_KILLS_H

#include "model/job.h"
#include "util/text.h"

struct node;
struct rank_rules;

enum { MAX_KILLS = 64 };

struct oom_kill {
    struct job *job; /* it holds a reference; NULL for none */
    long rank;       /* or -1 if the process is not known */
    int pid;
    struct label command;
    double peak, limit; /* bytes */
    bool is_of_node;    /* the limit */
    int64_t time;
};

/* Zeroed is empty. */
struct oom_kills {
    struct oom_kill *items;
    size_t count;
    struct oom_kill ended;   /* the largest process of a rank that has just ended */
    bool was_short;          /* and it may have run out of memory */
    char *ended_cgroup;      /* with its tightest limit, or NULL */
    int64_t unclaimed_until; /* a kill was counted, whose process may still be ending; or 0 */
    char *counting_cgroup;   /* that counted it, or NULL for the node alone */
};

/* Call before a sample is applied, while the processes that have gone are still there. */
void oom_kills_note_ended(struct node *node, const struct rank_rules *rules, int64_t now);
/* Call after it. */
void oom_kills_update(struct node *node, const struct rank_rules *rules, int64_t now);
void oom_kills_clear(struct oom_kills *kills);

#endif
