/* What wants a CPU on a node: each busy thread of a rank or of its children, with its own mask. */
#ifndef RANKTOP_MODEL_DEMANDS_H
#define RANKTOP_MODEL_DEMANDS_H

#include "model/cluster.h"

/* A rank with no busy thread has one demand too, since it may wake up. A stopped one has none, and
 * nor has an idle task. */
struct demand {
    const struct rank *rank;
    const struct process *process;
    const struct thread *thread;
    hwloc_const_bitmap_t cpus; /* the online PUs that it may run on */
    hwloc_bitmap_t copy;       /* owns them if the mask has offline PUs too; else NULL */
};

/* By rank. Valid until the node changes. */
struct demands {
    struct demand *items;
    size_t count;
    size_t *first; /* by rank, and then `count`: where its demands start */
};

struct demands demands_on(const struct node *node); /* the node must have a topology */
void demands_clear(struct demands *demands);
/* By node; none on a node without a topology. */
struct demands *demands_on_each(const struct cluster *cluster);
void demands_destroy_each(struct demands *each, const struct cluster *cluster);

#endif
