/* Runs one check, and words what it finds while the model is still as the check saw it. */
#ifndef RANKTOP_FINDINGS_CHECK_RUN_H
#define RANKTOP_FINDINGS_CHECK_RUN_H

#include "facts/check.h"

/* Add one fact for each set of jobs. Facts that involve no watched job are left out. */
void check_run(const struct check *check, const struct check_input *input, struct facts *into);

#endif
