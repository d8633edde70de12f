/* The accounts of all jobs that are watched: their time, in the cores that they hold. */
#ifndef RANKTOP_LOSSES_ACCOUNTS_H
#define RANKTOP_LOSSES_ACCOUNTS_H

#include "losses/job_account.h"

/* Zeroed is empty. */
struct accounts {
    struct job_account *jobs; /* as the placements are ordered */
    size_t count;
    struct account whole; /* of all of them, in cores */
};

/* Takes over the memory of `old`. The nodes must be as they were when the placements were judged.
 */
struct accounts accounts_renew(struct accounts old, const struct cluster *cluster,
                               const struct placements *placements);
void accounts_clear(struct accounts *accounts);
struct job_account *accounts_find(const struct accounts *accounts,
                                  const struct placements *placements,
                                  const struct job *job); /* or NULL */

#endif
