/* How a job uses threads on a node, and what has given them their masks. */
#ifndef RANKTOP_PLACEMENT_THREADING_H
#define RANKTOP_PLACEMENT_THREADING_H

#include "model/demands.h"
#include "placement/job_on_node.h"

/* The later, the less a launcher's flags can do about it. */
enum pinning {
    PINNING_NONE,      /* the threads have the launcher's mask */
    PINNING_TO_CORES,  /* OMP_PLACES=cores deals them over the cores of that mask */
    PINNING_VARIABLES, /* other settings pin them */
    PINNING_PROGRAM,   /* the threads are pinned, though no such variable is set */
};

struct threading {
    int threads;      /* the most that a rank keeps busy, its children's included; at least 1 */
    int possible;     /* the threads that the runtimes may start, if it is in a serial phase now */
    bool has_workers; /* several processes of one rank are busy */
    enum pinning pinning;
    unsigned count_runtimes;    /* whose variables decide `threads`: bit 1 << runtime */
    const struct rank *example; /* one with that pinning; its variables stand for all */
};

struct threading threading_of(const struct job_on_node *job, const struct demands *demands);
/* Of two nodes, the threading that asks more. */
struct threading threading_merge(struct threading a, struct threading b);
/* Whether the program seems to have chosen its number of threads: no variable did, and they are
 * more than the CPUs by which a runtime would go. */
bool threading_is_chosen_by_program(const struct threading *threading);
/* Set `given` to the CPUs that the launcher gave a rank, as far as anything shows. Returns whether
 * that is more than a guess. */
bool threading_given_cpus(const struct job_on_node *job, const struct demands *demands,
                          const struct rank *rank, hwloc_bitmap_t given);
/* Whether a variable of the process makes its runtime pin threads. */
bool threading_is_pinned_by(const struct process *process, const char *name);
/* Whether "NAME=VALUE" steers the threads or the binding of a rank. */
bool threading_is_setting(const struct rank *rank, const char *setting);
/* All such settings of a rank, with spaces between. The caller frees the text. */
char *threading_settings_text(const struct rank *rank);

#endif
