/* Tells the facts of one process: only what the front end asked for, never a whole environment
 * or command line. */
#ifndef RANKTOP_PROBE_PROCESS_INFO_H
#define RANKTOP_PROBE_PROCESS_INFO_H

#include "procfs.h"
#include "wanted.h"

/* The facts that change while a program runs. Zeroed is empty. */
struct process_info {
    char *cgroup;                 /* in the hierarchy that has the cpuset controller */
    struct string_list cgroups;   /* "CONTROLLER:PATH", in those that metrics are read from */
    struct string_list cpusets;   /* of the cgroup and each above it; "" where there is none */
    struct string_list libraries; /* paths, and the signs that were found */
    bool has_mapped;              /* the libraries were read again for this sample */
};

/* Where a process's files are: "proc/PID", or "proc/PID/task/TID" once its main thread has ended.
 */
struct process_directory {
    int pid;
    char path[48];
};

struct process_directory process_directory_of(int pid, const struct procfs_stat *stat);

enum environment {
    ENVIRONMENT_CLOSED,      /* the process is another user's */
    ENVIRONMENT_OTHER_GROUP, /* the process is ours, but the kernel asks for equal groups too */
    ENVIRONMENT_PLAIN,
    ENVIRONMENT_MATCHES, /* the environment has a variable that the front end matches on */
};

enum environment process_info_environment(const struct wanted *wanted,
                                          struct process_directory home);
/* Read those facts again, the costly libraries only if asked. True if they changed. */
bool process_info_refresh(struct process_info *info, const struct wanted *wanted,
                          struct process_directory home, bool libraries);
void process_info_send(const struct process_info *info, const struct wanted *wanted,
                       struct process_directory home, const struct procfs_stat *stat);
/* Tell on which NUMA nodes the process's own memory is. This stalls it for a moment. */
void process_info_send_memory(struct process_directory home);
void process_info_clear(struct process_info *info);

#endif
