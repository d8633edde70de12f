/* Reads another process's memory, without stopping it. Yama may refuse that. */
#ifndef RANKTOP_PROBE_MEMORY_H
#define RANKTOP_PROBE_MEMORY_H

#include <stddef.h>
#include <stdint.h>

/* Both return how many bytes were read. The first is for a stack. */
size_t memory_read(int pid, uint64_t address, void *into, size_t size);
/* This one stops at a page that the kernel would have to fetch, since that may be from a file
 * system that hangs. */
size_t memory_read_present(int pid, uint64_t address, void *into, size_t size);

#endif
