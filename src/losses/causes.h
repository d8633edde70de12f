/* Charges each part of a job's lost time to one cause. */
#ifndef RANKTOP_LOSSES_CAUSES_H
#define RANKTOP_LOSSES_CAUSES_H

#include "losses/job_account.h"

/* Set `losses`, `meant` and `is_still` from the rest. The account must have some time. */
void causes_find(struct job_account *account, const struct cluster *cluster,
                 const struct placement *placement);

#endif
