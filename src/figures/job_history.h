/* The last so many intervals of all ranks together, and of the nodes that they are on. */
#ifndef RANKTOP_FIGURES_JOB_HISTORY_H
#define RANKTOP_FIGURES_JOB_HISTORY_H

#include "figures/history.h"

/* After history_add() of the nodes. */
void job_history_add(struct cluster *cluster);
struct series job_history_series(const struct cluster *cluster, const struct figure *figure);

#endif
