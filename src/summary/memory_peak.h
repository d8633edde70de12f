/* The peak of all the memory that a run held at once. docs/memory.md has the method. */
#ifndef RANKTOP_SUMMARY_MEMORY_PEAK_H
#define RANKTOP_SUMMARY_MEMORY_PEAK_H

#include "summary/job_memory.h"
#include "summary/members.h"

/* In bytes, and the most at any time. */
struct node_memory {
    double seen;    /* in samples */
    double peaks;   /* the sum of the processes' own peaks, and shared memory */
    double largest; /* the peak of one process */
    double job_peak, first_job_peak, job_cache; /* of the batch job's cgroup; 0 if unknown */
    double limit;                               /* or 0 */
    bool is_of_node;                            /* the limit */
    bool has_members;
    unsigned new_members, old_members; /* in the last interval; the first were in one sample only */
};

/* Zeroed is empty. */
struct memory_peak {
    struct node_memory *nodes;
    bool has_strays;            /* some process is no descendant of the command */
    bool has_brief_children;    /* children that came and went between samples */
    double shared, shared_held; /* the most that was seen, and seen twice in a row */
    double last_shared;
    bool has_several; /* the command was not the only process */

    /* The result, of the node where the peak came closest to the limit. Zeroed if nothing ran. */
    struct job_memory fullest;
    bool is_whole; /* `fullest.peak` is no less than the true one */
    double need;   /* the most on any node, with ranktop's own and cached files; NAN if unknown */
    struct job_memory neediest; /* the limit of that node */
    double least_limit;         /* of any node's cgroup, or NAN */
    const char *why_unknown;
};

/* Returns the node's memory at present. */
struct job_memory memory_peak_add(struct memory_peak *memory, const struct members *members);
void memory_peak_finish(struct memory_peak *memory, const struct cluster *cluster, bool began_late);
void memory_peak_clear(struct memory_peak *memory);

#endif
