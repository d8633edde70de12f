/* Asks the scheduler plugins what they know of a job that need not be running. */
#ifndef RANKTOP_REGISTRY_JOB_RECORD_H
#define RANKTOP_REGISTRY_JOB_RECORD_H

#include "hosts/session_info.h"
#include "registry/registry.h"

struct job_record {
    const char *scheduler;           /* the plugin's title */
    struct ranktop_job_record known; /* with clean texts */
};

/* `job` is an id, or the name of one of our own. `only` names the one scheduler to ask, or is NULL.
 * False if none knows the job. */
bool job_record_ask(struct job_record *record, const struct registry *registry, const char *only,
                    const char *job, int timeout_ms);
/* "Job 14 (relax) ran out of memory after 3m05s." The caller frees it. */
char *job_record_text(const struct job_record *record);

#endif
