/* Samples the figures of the node as a whole. */
#ifndef RANKTOP_PROBE_LOAD_H
#define RANKTOP_PROBE_LOAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct load_changes {
    bool hotplug;       /* the online PUs have changed */
    int64_t busy_ticks; /* of all PUs */
    int last_pid;       /* the newest id of a process or a thread; 0 if unknown */
};

/* Read the kernel's counters. */
struct load_changes load_read(void);
/* Add how far they have moved since the read before to a sample message. */
void load_send(void);
/* The PUs that were all but fully busy. The caller frees them. */
int *load_busy_pus(size_t *count);

#endif
