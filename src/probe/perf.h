/* The kernel's sampling of one thread, by its CPU time in user mode. It neither stops nor signals
 * the thread, and ends with the descriptor. */
#ifndef RANKTOP_PROBE_PERF_H
#define RANKTOP_PROBE_PERF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "protocol/constants.h"

#if defined(__x86_64__) || defined(__aarch64__)
enum { HAS_NATIVE_STACKS = true };
#else
enum { HAS_NATIVE_STACKS = false };
#endif

/* Zeroed is closed. */
struct perf {
    int fd;
    char *ring;
    size_t size; /* of its data */
    bool has_registers;
};

struct perf_sample {
    uint64_t registers[FIRST_WORD_SLOT]; /* 0 where unknown; the one of SLOT_IP never is */
    uint64_t link;                       /* the link register, or 0 on a machine without one */
    size_t word_count;
    uint64_t words[STACK_WORDS];
};

struct perf_settings {
    int64_t period_us;
    size_t words;   /* of the stack, with each sample */
    size_t samples; /* how many the ring must hold */
    bool registers; /* only where HAS_NATIVE_STACKS */
};

/* False if it fails; perf_failure() then says why. */
bool perf_open(struct perf *perf, int tid, struct perf_settings settings);
void perf_set_period(const struct perf *perf, int64_t period_us);
bool perf_next(struct perf *perf, struct perf_sample *sample); /* false if there is none */
/* The next sample's address, where its stack may not be needed. perf_next() or perf_skip() follows.
 */
bool perf_peek(struct perf *perf, uint64_t *address);
void perf_skip(struct perf *perf);
/* Before a run of perf_peek(). Other CPUs have written the samples, so none is in our cache. */
void perf_prefetch(const struct perf *perf);
void perf_close(struct perf *perf);
/* The latest failure: "denied", "memory", "files", "unsupported", or NULL. */
const char *perf_failure(void);

#endif
