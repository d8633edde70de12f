/* Tells the facts of one process: only what the front end asked for, never a whole environment
 * or command line. */
#ifndef RANKTOP_PROBE_PROCESS_INFO_H
#define RANKTOP_PROBE_PROCESS_INFO_H

#include "procfs.h"
#include "wanted.h"

/* The facts that change while a program runs. Zeroed is empty. */
struct process_info {
    char *cgroup;               /* in the hierarchy that has the cpuset controller */
    struct string_list cgroups; /* "CONTROLLER:PATH", in those that metrics are read from */
    struct string_list cpusets; /* of the cgroup and each above it; "" where there is none */
    struct string_list libraries;
};

/* Whether the process has a variable that the front end matches on. */
bool process_info_matches(const struct wanted *wanted, int pid);
/* Read those facts again, the costly libraries only if asked. True if they changed. */
bool process_info_refresh(struct process_info *info, const struct wanted *wanted, int pid,
                          bool libraries);
void process_info_send(const struct process_info *info, const struct wanted *wanted, int pid,
                       const struct procfs_stat *stat);
/* Tell on which NUMA nodes the process's own memory is. This stalls it for a moment. */
void process_info_send_memory(int pid);
void process_info_clear(struct process_info *info);

#endif
