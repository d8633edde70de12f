/* What sets a node apart from others of its fingerprint. Unknown is NULL or 0. */
#ifndef RANKTOP_MODEL_SYSTEM_INFO_H
#define RANKTOP_MODEL_SYSTEM_INFO_H

#include "model/process.h"

struct system_info {
    char *vendor, *platform; /* from DMI */
    char *kernel, *os, *glibc, *rdma;
    uint64_t memory;
    struct numa_share *numa;
    size_t numa_count;
    long paranoia;        /* kernel.perf_event_paranoid */
    bool hides_processes; /* /proc is mounted with hidepid, and that applies to the probe */
};

void system_info_set(struct system_info *system, const struct message_hello *hello);
uint64_t system_info_numa_memory(const struct system_info *system, unsigned node);
void system_info_clear(struct system_info *system);

#endif
