/* A job's memory, on the node where it has least room. */
#ifndef RANKTOP_SUMMARY_JOB_MEMORY_H
#define RANKTOP_SUMMARY_JOB_MEMORY_H

#include "placement/placement.h"

/* Growth that would take longer to double the memory counts as none. */
enum { MAX_DOUBLING_SECONDS = 3600 };

/* In bytes; NAN is unknown. Under a cgroup's limit they are that cgroup's, and else its ranks'
 * sums. */
struct job_memory {
    double used, peak, limit;
    double growth;   /* a second, lately; or 0 */
    bool is_of_node; /* the limit */
};

struct job_memory job_memory_of(const struct placement *placement, const struct cluster *cluster);
/* By the part of the limit, or by bytes if either limit is unknown. */
bool job_memory_is_fuller(double bytes, double limit, double other_bytes, double other_limit);
/* "1.5 GiB of the job's 4 GiB" */
struct label job_memory_of_limit_text(const struct job_memory *memory, double bytes);
/* "1.5 GiB of the job's 4 GiB, peak 2 GiB, growing by 3 MiB/s" */
struct label job_memory_text(const struct job_memory *memory);

#endif
