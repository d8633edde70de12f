/* Finds the batch job that the user means, other than by its id. */
#ifndef RANKTOP_CLI_FIND_JOB_H
#define RANKTOP_CLI_FIND_JOB_H

#include "cli/options.h"
#include "registry/job_list.h"

/* Set *id, for the caller to free, if one running job of the user's has that name. Fails if several
 * have. */
int find_job_by_name(const struct registry *registry, const struct options *options, char **id,
                     struct error *err);
void find_own_jobs(const struct registry *registry, struct job_list *jobs); /* none on an error */
/* Let the user pick one. *id stays NULL for this machine. False to quit. */
bool find_job_by_asking(const struct job_list *jobs, const struct options *options, char **id);

#endif
