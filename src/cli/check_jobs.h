/* Gives a verdict on each of several batch jobs. */
#ifndef RANKTOP_CLI_CHECK_JOBS_H
#define RANKTOP_CLI_CHECK_JOBS_H

#include "cli/options.h"
#include "registry/job_list.h"

/* Prints them, and returns the status of the worst. */
int check_jobs(const struct job_list *jobs, const struct options *options);

#endif
