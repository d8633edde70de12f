/* The findings that take a look at a whole job, or at all nodes. */
#ifndef RANKTOP_FINDINGS_JOB_CHECKS_H
#define RANKTOP_FINDINGS_JOB_CHECKS_H

#include "findings/finding.h"
#include "placement/placement.h"

/* software-mismatch and unbound, which change only with the placement. */
void job_check_setup(struct findings *findings, const struct cluster *cluster,
                     const struct placement *placement);
/* missing-rank, duplicate-rank and idle-rank. */
void job_check_progress(struct findings *findings, const struct cluster *cluster,
                        const struct placement *placement);
/* idle-node. */
void job_check_nodes(struct findings *findings, const struct cluster *cluster,
                     const struct placement *placements, size_t count);

#endif
