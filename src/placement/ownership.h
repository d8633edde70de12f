/* Tells which launches belong to the batch job that is watched. */
#ifndef RANKTOP_PLACEMENT_OWNERSHIP_H
#define RANKTOP_PLACEMENT_OWNERSHIP_H

#include "placement/placement.h"

/* Set `is_other` and `may_be_other` of each. */
void ownership_judge(struct placement *jobs, size_t count, const struct cluster *cluster);

#endif
