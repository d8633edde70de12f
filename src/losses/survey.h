/* One pass over a job's ranks, for all that its account and its losses need. */
#ifndef RANKTOP_LOSSES_SURVEY_H
#define RANKTOP_LOSSES_SURVEY_H

#include "losses/job_account.h"

/* Add a job's ranks on one node. Sets their time in CPUs: lately, and in the last interval. */
void survey_add_part(struct survey *survey, const struct cluster *cluster,
                     const struct node_part *part, struct account *recent, struct account *last);

#endif
