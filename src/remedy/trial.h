/* Tries a change to a job on paper: predicts its placement on each node, and runs the checks. */
#ifndef RANKTOP_REMEDY_TRIAL_H
#define RANKTOP_REMEDY_TRIAL_H

#include "facts/check.h"
#include "placement/threading.h"

/* One of the job's nodes. */
struct trial_node {
    struct job_on_node job;
    hwloc_bitmap_t open;   /* the CPUs that the launcher can give: its cpuset, or the machine */
    hwloc_bitmap_t step;   /* of those, the CPUs of the ranks' own cgroups */
    hwloc_bitmap_t vacant; /* of those, the cores that are fast and in no other job's masks */
    hwloc_bitmap_t *given; /* the masks that the launcher gave the ranks, and then NULL */
    int cores;             /* how many the job can count on */
    int spare_cores; /* left of those it holds, if each busy thread on them has one; may be below 0
                      */
};

struct trial {
    const struct check_input *input;
    struct trial_node *nodes; /* one of each kind; the first has the most ranks */
    size_t node_count;
    struct threading threading;
    bool launcher_mask_known; /* whatever the threads are pinned to */
    bool is_uneven;           /* see struct ranktop_placement_request */
    /* The other launches that are bound to CPUs of the job, on the node with most of them. */
    int watched_rivals, other_rivals;
    bool rivals_differ;    /* from the job, in their launcher or their number of threads */
    bool rivals_are_apart; /* nothing says that one script has started them and the job */
    policy_set policies;   /* one of which must come out; empty for any */
    enum level level;
};

enum pins { PINS_NONE, PINS_TO_CORES };

struct change {
    int threads;
    enum pins pins;
    bool keeps_flags; /* otherwise the rest says which to use */
    enum ranktop_goal goal;
    bool is_for_all;         /* the rivals too: they are all left unbound */
    int width;               /* cores for each rank */
    enum policy order;       /* for a goal that names cores: how ranks take them, */
    hwloc_const_bitmap_t on; /* and from which CPUs */
};

bool change_names_cores(const struct change *change); /* the flags list the cores to use */

/* Of `input->placement`, which must be on some node that is up. */
struct trial trial_create(const struct check_input *input);
void trial_clear(struct trial *trial);
/* Whether the cgroup that the launcher runs in has fewer CPUs than the batch job. */
bool trial_is_in_narrow_step(const struct trial *trial);
/* Whether the launcher can make the change, and it leaves no fault on any node. If so, *advice is
 * the launcher's, or NULL if the flags are kept; the caller frees it. `used` is then set to the
 * CPUs of the job on the first node. */
bool trial_run(const struct trial *trial, const struct change *change, char **advice,
               hwloc_bitmap_t used);

#endif
