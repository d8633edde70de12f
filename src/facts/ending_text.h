/* How what is watched has ended, in words. */
#ifndef RANKTOP_FACTS_ENDING_TEXT_H
#define RANKTOP_FACTS_ENDING_TEXT_H

#include "model/cluster.h"

/* The rank that died first, where that explains a failure and can be told; or NULL. */
const struct death *ending_culprit(const struct cluster *cluster);
int ending_signal(const struct cluster *cluster); /* of that rank, or else of the command; or 0 */
bool ending_is_failure(const struct cluster *cluster);
/* Empty, unless a rank has just gone in an unknown way while others of its job run. */
struct label ending_doubt(const struct cluster *cluster);
/* Empty, unless a program that had worked has exited other than 0, in a run that has not failed. */
struct label ending_failed_step(const struct cluster *cluster);
/* Sentences on a failure, and on what to do about it. The caller frees them. */
char *ending_text(const struct cluster *cluster);
char *ending_advice(const struct cluster *cluster);

#endif
