/* Jobs, ranks and findings as plain lines. */
#ifndef RANKTOP_REPORT_PLAIN_H
#define RANKTOP_REPORT_PLAIN_H

#include <stdio.h>

#include "findings/analysis.h"

/* Each job's verdict and, if asked for, a table of its ranks. */
void plain_jobs(FILE *out, const struct analysis *analysis, bool with_ranks);
void plain_others(FILE *out, const struct cluster *cluster);
void plain_finding(FILE *out, const struct finding *finding);
void plain_findings(FILE *out, const struct findings *findings);

void plain_heading(FILE *out, const struct cluster *cluster); /* the batch job and the date */

#endif
