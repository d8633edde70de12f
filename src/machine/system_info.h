/* What sets a node apart from others of its fingerprint. Unknown is NULL or 0. */
#ifndef RANKTOP_MACHINE_SYSTEM_INFO_H
#define RANKTOP_MACHINE_SYSTEM_INFO_H

#include <stdbool.h>

#include "protocol/message.h"
#include "util/saved.h"

struct numa_bytes {
    unsigned node SAVED_IN(0, UINT_MAX); /* P# */
    uint64_t bytes SAVED_IN(INT64_MIN, INT64_MAX);
};

struct system_info {
    char *vendor, *platform SAVED; /* from DMI */
    char *kernel, *os, *glibc, *rdma SAVED;
    uint64_t memory SAVED_IN(INT64_MIN, INT64_MAX);
    struct numa_bytes *numa SAVED_LIST(numa_count, MOST_ITEMS);
    size_t numa_count;
    long paranoia SAVED_IN(LONG_MIN, LONG_MAX); /* kernel.perf_event_paranoid */
    bool hides_processes SAVED; /* /proc is mounted with hidepid, and that applies to the probe */
};

void system_info_set(struct system_info *system, const struct message_hello *hello);
uint64_t system_info_numa_memory(const struct system_info *system, unsigned node);
void system_info_clear(struct system_info *system);

#endif
