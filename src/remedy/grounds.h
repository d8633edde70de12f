/* What advice about a running job can rest on. */
#ifndef RANKTOP_REMEDY_GROUNDS_H
#define RANKTOP_REMEDY_GROUNDS_H

#include "facts/gate.h"
#include "placement/placement.h"

/* All but the `fault`, which takes the findings to tell. */
struct grounds grounds_of_job(const struct placement *placement, const struct cluster *cluster);
/* The CPUs on which the job does useful work, over the nodes that have figures. */
double grounds_working_cpus(const struct placement *placement, const struct cluster *cluster);

#endif
