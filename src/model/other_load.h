/* The load on a node that is not its ranks'. */
#ifndef RANKTOP_MODEL_OTHER_LOAD_H
#define RANKTOP_MODEL_OTHER_LOAD_H

#include "model/cluster.h"

/* Percent of the PU. */
struct other_load {
    float unexplained;             /* busy, less what ranks that were last seen here ran */
    float named;                   /* run by processes that are no ranks and were last seen here */
    const struct process *process; /* the busiest of those, or NULL */
};

struct other_load_map {
    struct other_load *pus; /* by P#, for all of the topology */
    int count;
    float unexplained; /* the sum, which does not depend on where ranks were seen */
};

struct other_load_map other_load_on(const struct node *node);
void other_load_clear(struct other_load_map *others);
/* Whether a process is busy and works for no rank. */
bool process_is_other_work(const struct process *process);
/* Whether such a process is probably the watched job's all the same: it is the user's own, and was
 * started during the job outside any job and any terminal, as ssh does. */
bool other_work_may_be_of_job(const struct cluster *cluster, const struct node *node,
                              const struct process *process);
/* "gzip (pid 77, user ann)". The caller frees it. */
char *other_work_describe(const struct cluster *cluster, const struct process *process);

/* The same, with its load and mask. */
char *other_work_describe_fully(const struct cluster *cluster, const struct node *node,
                                const struct process *process);

#endif
