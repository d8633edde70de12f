/* Stacks in the form that flame graph tools read. */
#ifndef RANKTOP_STACKS_FOLDED_H
#define RANKTOP_STACKS_FOLDED_H

#include "placement/placements.h"

/* A line "main;solve;MPI_Wait 1200" for each stack of the watched jobs, with the ms of all ranks
 * and threads. Where there are several jobs, the id is the first frame. The caller frees it. */
char *folded_stacks(const struct placements *placements, const struct cluster *cluster);
char *folded_profile(const struct run_profile *profile); /* likewise, of a whole run */

#endif
