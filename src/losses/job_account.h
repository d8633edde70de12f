/* A job's account, and the causes of the time that it loses. docs/account.md has the rules. */
#ifndef RANKTOP_LOSSES_JOB_ACCOUNT_H
#define RANKTOP_LOSSES_JOB_ACCOUNT_H

#include "model/account.h"
#include "placement/placements.h"

struct check;

/* Each loss is charged to one cause. The first few hold a rank up, and so also explain the time for
 * which other ranks and threads wait for it. */
enum loss {
    LOSS_STOPPED,
    LOSS_QUEUED,
    LOSS_FILES,
    LOSS_GPU,
    LOSS_BLOCKED, /* on anything else */
    LOSS_MANAGER, /* one rank waits beside busy workers */
    LOSS_PIPELINE,
    LOSS_THREADS, /* some wait for others that work */
    LOSS_LOCK,    /* all take turns */
    LOSS_IMBALANCE,
    LOSS_MPI,
    LOSS_UNUSED,
    LOSS_EMPTY_NODES,
    LOSS_COUNT,
};
typedef unsigned loss_set; /* bit 1 << loss */
enum { ALL_LOSSES = (1 << LOSS_COUNT) - 1 };

/* In percent of the core time: a loss that is told of, that is a warning, and all that together
 * are. */
enum { NOTED_LOSS = 10, GRAVE_LOSS = 33, GRAVE_LOSSES = 50 };

/* The rank that shows something most. */
struct extreme {
    struct rank_ref rank;
    float value; /* 0 if none does */
};

/* What one pass over a job's ranks finds. Time is in CPUs. */
struct survey {
    struct account time;
    struct extreme most[ACCOUNT_PARTS];
    struct extreme busiest_thread; /* by its work */
    struct extreme busiest_rank;   /* likewise */
    struct extreme idlest;         /* the time that a rank waits which does hardly any work */
    float most_queued;             /* of any one thread */
    float stopped, most_stopped;
    float lock_behind_work,
        lock_in_turns; /* the rest of `lock` is of threads that have no company */
    float threads;
    size_t count, idle_count, busy_count; /* of the ranks that have time; a task may have none */
    size_t stopped_count;
    struct job_shares shares;
    int64_t quiet_ms; /* for which no rank has got anywhere */
    float watched_ms; /* the least of any rank */
    bool has_mpi, has_busy_gpu;
    bool has_sleeper; /* a rank hardly ran in the last interval */
    bool is_in_doubt; /* a rank that seems to get nowhere may be in a tight loop of its own */
    /* The rank, or the tasks of its node, whose CPU time now differs most from that since its
     * start. */
    struct rank_ref unusual;
    float unusual_now, unusual_ever;
};

struct job_account {
    struct account recent, last; /* in cores. Without any time for a job that is not watched */
    float empty_nodes;           /* of `unused` in the first: the cores of nodes without ranks */
    struct survey survey;
    float losses[LOSS_COUNT]; /* percent */
    loss_set meant;           /* the losses that seem to be on purpose, and so are no warning */
    bool is_still; /* nothing has moved for a while: no loss is blamed until it is known whether it
                      hangs */
    bool gets_no_note; /* the losses are small, and very many other jobs have such */
    const struct check *explained_by[LOSS_COUNT]; /* the engine sets these; NULL where none does */
};

float losses_sum(const float losses[LOSS_COUNT], loss_set set);
/* What is held against the limits above: the sum, or its percent of the cores that threads want. */
float losses_weight(const float losses[LOSS_COUNT], loss_set set);
enum loss losses_largest(const float losses[LOSS_COUNT], loss_set set); /* the set must have one */
/* Whether some losses that have no common cause are worth telling of. */
bool losses_are_noted(const float losses[LOSS_COUNT], loss_set set);
const char *loss_words(enum loss loss); /* what the time goes to: "waiting for files" */

#endif
