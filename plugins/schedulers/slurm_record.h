/* What Slurm knows of a job that need not be running. */
#ifndef RANKTOP_SCHEDULERS_SLURM_RECORD_H
#define RANKTOP_SCHEDULERS_SLURM_RECORD_H

#include "ranktop/plugin.h"

enum ranktop_answer slurm_describe(const struct ranktop_host_api *api, const char *job,
                                   const char *user, struct ranktop_job_record *record);

#endif
