/* A job's memory, on the node where it has least room. */
#ifndef RANKTOP_PLACEMENT_JOB_MEMORY_H
#define RANKTOP_PLACEMENT_JOB_MEMORY_H

#include "placement/placement.h"

/* In bytes; NAN is unknown. Under a cgroup's limit they are that cgroup's, and else its ranks'
 * sums. */
struct job_memory {
    double used, peak, limit;
    double growth;   /* a second, lately; or 0 */
    bool is_of_node; /* the limit */
};

struct job_memory job_memory_of(const struct placement *placement, const struct cluster *cluster);
/* `bytes` as a fraction of the limit, or as they are if that is unknown: to compare fullness by. */
double job_memory_part(const struct job_memory *memory, double bytes);
/* "1.5 GiB of the job's 4 GiB" */
struct label job_memory_of_limit_text(const struct job_memory *memory, double bytes);
/* "1.5 GiB of the job's 4 GiB, peak 2 GiB, growing by 3 MiB/s" */
struct label job_memory_text(const struct job_memory *memory);

#endif
