/* Tells the facts of one process: only what the front end asked for, never a whole environment
 * or command line. */
#ifndef RANKTOP_PROBE_RECORD_H
#define RANKTOP_PROBE_RECORD_H

#include "procfs.h"
#include "wanted.h"

/* The facts that change while a program runs. Zeroed is empty. */
struct record {
    char *cgroup;
    struct words cpusets; /* of the cgroup and each above it; "" where there is none */
    struct words libraries;
};

/* Whether the process has a variable that the front end matches on. */
bool record_matches(const struct wanted *wanted, int pid);
/* Read those facts again, the costly libraries only if asked. True if they changed. */
bool record_refresh(struct record *record, const struct wanted *wanted, int pid, bool libraries);
void record_send(const struct record *record, const struct wanted *wanted, int pid,
                 const struct procfs_stat *stat);
/* Tell on which NUMA nodes the process's own memory is. This stalls it for a moment. */
void record_send_memory(int pid);
void record_clear(struct record *record);

#endif
