/* How many cores a run had, and how many it would need to be no slower. */
#ifndef RANKTOP_SUMMARY_CORE_USE_H
#define RANKTOP_SUMMARY_CORE_USE_H

#include "summary/members.h"

struct node_cores {
    int allocated; /* when it was last seen */
    int wanted;    /* the most at any time, but no more than that */
    int smt;       /* hardware threads of a core that the job may use */
};

/* Zeroed is empty. */
struct core_use {
    struct node_cores *nodes;
    /* Intervals of nodes with members; and those in which some waited. */
    unsigned measured, waiting;
    unsigned with_idle; /* and those in which a process was idle beside the work */
    bool is_spread;     /* bound ranks are on several NUMA nodes or sockets */
};

/* Returns the cores' worth of time that the ranks used in the interval. */
double core_use_add(struct core_use *use, const struct members *members);
void core_use_clear(struct core_use *use);

#endif
