/* A process on a node, with its threads. A percentage that is unknown is NAN. */
#ifndef RANKTOP_MODEL_PROCESS_H
#define RANKTOP_MODEL_PROCESS_H

#include <math.h>

#include "model/cpus.h"
#include "model/shares.h"
#include "model/stacks.h"
#include "protocol/message.h"
#include "ranktop/plugin.h"

enum { TRAIL_LENGTH = 16 };
enum { MAX_DEPTH = 64 }; /* of a tree of processes */
/* In percent of the time. */
enum {
    IDLE_BELOW = 3,
    MIN_WAIT = 10, /* a rank that waits less for a CPU is not held up */
    BUSY_FROM = 50,
};

struct thread {
    int tid;
    int cpu; /* where it last ran, or -1 */
    hwloc_bitmap_t mask;
    float run, wait; /* percent of the last interval spent running, and waiting to */
    bool stopped;
    bool moved;    /* since the sample before */
    bool was_busy; /* in any interval so far */
    bool seen;     /* in a sample: from then on, one that leaves it out means that it slept */
    bool has_wait; /* the kernel measures waiting */
    char name[16];
};

struct numa_share {
    unsigned node; /* P# */
    uint64_t bytes;
};

/* Of a process that the probe samples. */
struct process_samples {
    struct sample_counts last; /* of the last interval */
    bool did_io;               /* in it; known only if it ran none of its own code */
    bool woke;                 /* its main thread ran in it */
    int64_t asleep_ms;         /* since that was last so */
    /* The rest is of the whole rank, if the process stands for one. */
    struct sample_counts rank_last, recent;
    int64_t quiet_ms; /* since it last ran its own code or did I/O */
};

struct process {
    struct ranktop_process facts; /* as plugins see it */
    int pid, parent;
    int64_t start; /* ticks after boot */
    int64_t uid, gid;
    bool readable; /* its environment */
    bool forked;   /* it runs its parent's program */
    bool is_shell, is_interactive;
    bool launches;         /* it has started ranks that are not its own */
    unsigned descriptions; /* counts the `process` messages about it */
    bool is_new;           /* there has been no sample since it was first described */
    bool gone;
    bool is_of_job;  /* it has been found to be of the batch job or command that is watched */
    bool has_worked; /* it, or children too brief to be seen, were busy in some interval */
    const char *command, *cgroup;
    const char *const *libraries;    /* paths, but for those of the next two */
    const char *const *device_files; /* that it has mapped */
    unsigned runtimes;               /* that it has mapped: bit 1 << runtime */
    const char *const *cpusets;      /* CPU lists or "", from its cgroup upwards */
    const char *const *cgroups;      /* "CONTROLLER:PATH", in the hierarchies that have metrics */
    void *texts;                     /* owns all of the above */

    struct thread *threads; /* main first; none for a process that is only an ancestor */
    size_t thread_count;
    size_t hint;                         /* the thread that was looked up last */
    float run, wait;                     /* sums over the threads; `run` has `ended_threads` too */
    float ended_threads, ended_children; /* what ran that is in no thread's figure */
    /* Its children's ticks that were counted while they lived, and will come again when it has
     * waited for them. Once it is gone, its own too. */
    int64_t counted_ticks;
    double ran;                /* sum of `run` so far */
    int last_cpu;              /* of the first busy thread, else of the main one; or -1 */
    int64_t rss;               /* bytes, or -1 */
    int64_t peak;              /* likewise */
    float growth;              /* of `rss` lately, in bytes a second */
    float read, written;       /* likewise */
    struct numa_share *memory; /* NULL unless it was asked for */
    size_t memory_count;

    bool is_blocked;                 /* its main thread sleeps and cannot be interrupted */
    struct process_samples *sampled; /* or NULL */
    struct stacks stacks;

    int16_t trail[TRAIL_LENGTH]; /* a ring of last_cpu */
    unsigned samples, moves;     /* in how many it was seen, and on another PU than before */
    uint8_t *history;            /* see history.c; NULL unless it has been a rank */
    long named_number;           /* its number as a rank of --process, or -1 */
    int rank;                    /* index of the node's rank that it works for, or -1 */
};

/* Valid from ranks_update() until the node next changes. */
static inline const struct process *process_parent(const struct process *process)
{
    return (const struct process *)process->facts.parent; /* `facts` is the first member */
}

struct process *process_create(int pid);
void process_destroy(struct process *process);
void process_set_facts(struct process *process, const struct message_process *facts);
void process_set_threads(struct process *process, const struct strings *threads);
void process_set_memory(struct process *process, const struct rows *memory);

/* A sample: begin, its rows of threads and of unlisted time, end. The end returns whether a
 * thread is busy for the first time. */
void process_begin_sample(struct process *process, int64_t ms);
void process_apply_row(struct process *process, const int64_t *row, int64_t ms);
void process_apply_unlisted(struct process *process, const int64_t *row, int64_t ms, int pus);
void process_apply_usage(struct process *process, const int64_t *row);
void process_apply_rss(struct process *process, int64_t kib, int64_t ms);
void process_apply_samples(struct process *process, const int64_t *row);
bool process_end_sample(struct process *process);

/* The sum of what is known. */
static inline float add_known(float sum, float more)
{
    if (isnan(sum) || isnan(more))
        return isnan(sum) ? more : sum;
    return sum + more;
}

/* Running or waiting to for half of the interval. */
bool thread_is_busy(const struct thread *thread);
/* The CPUs of its job's cgroup, or NULL if it has no cpuset. The caller frees them. */
hwloc_bitmap_t process_job_cpuset(const struct process *process);

/* Whether it is ranktop itself, or part of a probe. */
bool process_is_ranktop(const struct process *process);

#endif
