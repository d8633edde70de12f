/* What `run` says of a job when it is over. */
#ifndef RANKTOP_REPORT_SUMMARY_H
#define RANKTOP_REPORT_SUMMARY_H

#include <stdio.h>

#include "findings/analysis.h"

struct summary;

/* The command was started `lead_ms` before the watching began. Urgent findings are printed as they
 * come. */
struct summary *summary_create(FILE *out, int64_t lead_ms);
/* Call after the analysis of each interval. */
void summary_add(struct summary *summary, const struct analysis *analysis);
/* Print it, and free it. */
void summary_finish(struct summary *summary, const struct cluster *cluster);

#endif
