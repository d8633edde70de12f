/* Where a whole run's time went, by program and rank. Its size has a bound, however long the run
 * is. */
#ifndef RANKTOP_MODEL_PROFILE_H
#define RANKTOP_MODEL_PROFILE_H

#include "model/job.h"
#include "model/stacks.h"

enum { MOST_PROFILED_PROGRAMS = 32, MOST_PROFILED_RANKS = 512, PROFILE_BURST_INTERVALS = 3 };

struct program_profile {
    char *command;
    char *job_id; /* of its last launch */
    bool is_tasks;
    struct stacks *ranks; /* by number */
    size_t rank_count;
    double ms;
    int64_t last;     /* when a stack of it last came */
    size_t intervals; /* in which some came */
};

/* Zeroed is empty. */
struct run_profile {
    struct program_profile *programs;
    size_t count;
    int64_t last, burst_start; /* when a stack last came, and first after a pause */
    double weight;             /* of the stacks of this burst */
};

/* A long run sends stacks in bursts, and each then stands for the pause before it too. */
void profile_add(struct run_profile *profile, const struct rank *rank, const char *command,
                 const struct message_stack *frames, int64_t now, int interval_ms);
void profile_clear(struct run_profile *profile);

#endif
