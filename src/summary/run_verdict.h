/* The findings of a whole run by their cost, and its verdict. */
#ifndef RANKTOP_SUMMARY_RUN_VERDICT_H
#define RANKTOP_SUMMARY_RUN_VERDICT_H

#include "summary/summary.h"

/* Call after summary_finish(). */
void run_verdict_give(struct summary *summary, const struct cluster *cluster);

#endif
