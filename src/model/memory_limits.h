/* The limits on memory that hold on a node: its own size, and those of the watched cgroups. */
#ifndef RANKTOP_MODEL_MEMORY_LIMITS_H
#define RANKTOP_MODEL_MEMORY_LIMITS_H

#include "model/metrics.h"
#include "model/process.h"
#include "model/trend.h"
#include "util/saved.h"

enum { MAX_LIMITS = 512 };

struct memory_limit {
    char *cgroup SAVED; /* "CONTROLLER:PATH", or NULL for the node */
    double bytes SAVED_IN(1, MOST_REAL);
    double used, peak SAVED_IN(0, MOST_REAL); /* what cannot be reclaimed, so no page cache */
    bool is_soft SAVED;   /* memory.high, above which the kernel slows the job and kills nothing */
    bool throttles SAVED; /* the kernel has done so in the last interval */
    struct trend trend SAVED;
};

/* Zeroed is empty. */
struct memory_limits {
    struct memory_limit *items SAVED_LIST(count, MAX_LIMITS);
    size_t count;
};

/* Take in a sample. `total` and `available` are the node's, or -1. */
void memory_limits_update(struct memory_limits *limits, const struct readings *readings,
                          int64_t total, int64_t available, int64_t now);
void memory_limits_clear(struct memory_limits *limits);
/* Of those that hold for the process, the one with the least room left; or NULL. */
const struct memory_limit *memory_limits_tightest(const struct memory_limits *limits,
                                                  const struct process *process);
/* Of its use, in bytes a second, if that is steady; or 0. */
double memory_limit_growth(const struct memory_limit *limit);

#endif
