/* A process on a node, with its threads. A percentage that is unknown is NAN. */
#ifndef RANKTOP_MODEL_PROCESS_H
#define RANKTOP_MODEL_PROCESS_H

#include <math.h>

#include "machine/masks.h"
#include "machine/system_info.h"
#include "model/program.h"
#include "model/rank_time.h"
#include "model/shares.h"
#include "model/stacks.h"
#include "model/thread.h"
#include "model/wait_party.h"
#include "protocol/message.h"
#include "ranktop/plugin.h"
#include "util/saved.h"

enum { TRAIL_LENGTH = 16 };
enum { MAX_DEPTH = 64 }; /* of a tree of processes */

/* Of a whole rank, and kept with the process that stands for it. */
struct rank_activity {
    struct usual_time last, recent SAVED; /* all four are as in struct time_spent */
    float ms, lifetime SAVED_IN(0, MOST_REAL);
    struct sample_counts counts SAVED;       /* the recent ones */
    float threads SAVED_IN(0, MOST_REAL);    /* how many are working */
    float busiest SAVED_IN(0, MOST_PERCENT); /* percent of the time that one of them ran, lately */
    float waiting SAVED_IN(0, 1);            /* see activity_waiting() */
    uint32_t quiet_ms SAVED_IN(0, UINT32_MAX); /* for which it has got nowhere */
    uint16_t spin_ms SAVED_IN(0, UINT16_MAX);  /* for so much longer, it counts as spinning */
    bool is_sampled SAVED;                     /* the probe sends counts of its samples */
    bool may_spin SAVED;                       /* not all of its running time need be work */
    bool has_openmp, has_children SAVED;
    bool is_stack_unread : 1, is_in_doubt : 1 SAVED;        /* where perf is refused */
    bool lacks_waits : 1, lacks_queued : 1 SAVED;           /* of `last`: see struct account */
    bool has_lacked_waits : 1, has_lacked_queued : 1 SAVED; /* of `recent` */
    bool has_named_waits : 1 SAVED;                         /* in the details of its process */
};

/* What most processes of a large job lack. */
struct process_details {
    bool has_memory SAVED; /* where the memory is has been asked for */
    struct numa_bytes *memory SAVED_LIST(memory_count, MOST_ITEMS);
    size_t memory_count;
    struct stacks stacks SAVED;
    struct wait_parties parties SAVED;
    struct named_waits waits SAVED;   /* of the rank that it stands for */
    struct sample_counts last_counts; /* likewise, if the cluster sums up */
    bool has_trail SAVED;             /* the process has been on more than one PU */
    int16_t trail[TRAIL_LENGTH] SAVED_IN(-1, MAX_PUS - 1); /* a ring of last_cpu */
};

/* A large cluster has millions of processes, so a process is packed closely. */
struct process {
    const struct program *program;
    /* NULL at the top. Valid from ranks_update() until the node next changes. */
    const struct process *parent;
    char *variables; /* packed: see process_variable() */
    /* Main first; none for a process that is only an ancestor. */
    struct thread *threads SAVED_LIST(thread_count, MOST_ITEMS);
    struct process_details *details SAVED;       /* or NULL; see process_details() */
    int64_t start;                               /* ticks after boot */
    int64_t rss, peak SAVED_IN(-1, MOST_NUMBER); /* bytes, or -1 */
    /* The children's ticks that were counted while they lived, and will come again when it has
     * waited for them. Once it is gone, its own too. */
    int32_t counted_ticks SAVED_IN(0, INT32_MAX);
    float ran SAVED_IN(0, MOST_REAL); /* sum of `run` so far */
    float ticks
        SAVED_IN(0, MOST_REAL); /* since its start, with its ended children's; NAN if unknown */
    float brief SAVED_IN(0, MOST_PERCENT); /* `ended_threads` and `ended_children`, lately */
    int pid SAVED_IN(1, INT_MAX);
    int parent_pid;
    int rank SAVED_IN(-1, INT_MAX);         /* index of the node's rank that it works for, or -1 */
    int named_number SAVED_IN(-1, INT_MAX); /* the number as a rank of --process, or -1 */
    unsigned thread_count;
    /* In how many it was seen, and on another PU than before. */
    unsigned samples, moves SAVED_IN(0, UINT_MAX);
    /* Sums over the threads; `run` has `ended_threads` too. */
    float run, wait SAVED_IN(0, MOST_PERCENT);
    /* What ran that is in no thread's figure. */
    float ended_threads, ended_children SAVED_IN(0, MOST_PERCENT);
    float growth SAVED_IN(-MOST_REAL, MOST_REAL); /* of `rss` lately, in bytes a second */
    float read, written SAVED_IN(0, MOST_REAL);   /* likewise */
    /* Of the first busy thread, else of the main one; or -1. */
    int16_t last_cpu SAVED_IN(-1, MAX_PUS - 1);
    uint16_t history_column;    /* of its node's ranks, from 1; 0 unless it has been a rank */
    uint8_t description_serial; /* counts the `process` messages about the process; wraps at 256 */
    bool launches : 1 SAVED;    /* the process has started ranks that are not its own */
    bool is_new : 1 SAVED;      /* there has been no sample since it was first described */
    bool gone : 1 SAVED;
    bool is_of_job : 1 SAVED; /* found to be of the batch job or command that is watched
                               */
    /* The process, or children too brief to be seen, were busy in some interval. */
    bool has_worked : 1 SAVED;
    bool is_blocked : 1 SAVED;           /* the main thread sleeps and cannot be interrupted */
    struct rank_activity activity SAVED; /* zeroed unless the process has stood for a rank */
};

struct process *process_create(int pid);
void process_destroy(struct process *process);
void process_set_facts(struct process *process, const struct message_process *facts);
void process_set_threads(struct process *process, const struct message *message);
void process_set_memory(struct process *process, const struct rows *memory);
struct process_details *process_own_details(struct process *process); /* to change them */

/* Never NULL. */
static inline const struct process_details *process_details(const struct process *process)
{
    static const struct process_details none;
    return process->details ? process->details : &none;
}

/* NULL if there is none. Threads are listed, and rows come, in one order: `hint` is where the
 * search starts, and becomes where it ended. */
static inline struct thread *process_thread(const struct process *process, int64_t tid,
                                            size_t *hint)
{
    for (size_t n = 0, i = *hint; n < process->thread_count; n++, i++) {
        i = i < process->thread_count ? i : 0;
        if (process->threads[i].tid == tid) {
            *hint = i + 1;
            return &process->threads[i];
        }
    }
    return NULL;
}

void process_count_ticks(struct process *process, int64_t ticks); /* add to `counted_ticks` */

/* The value of a variable, or NULL; and the same as a number from 0 to 2^31 - 1, or -1. */
const char *process_variable(const struct process *process, const char *name);
long process_number(const struct process *process, const char *name);
/* The process and its ancestors as plugins see them, in one block that the caller frees. */
struct ranktop_process *process_facts(const struct process *process);

bool process_is_python(const struct process *process);
bool process_is_below(const struct process *process, const struct process *above); /* or is that */
/* Whether it is ranktop itself, or part of a probe. */
bool process_is_ranktop(const struct process *process);

#endif
