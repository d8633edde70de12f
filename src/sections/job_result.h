/* What `check` has found of one of several batch jobs. */
#ifndef RANKTOP_SECTIONS_JOB_RESULT_H
#define RANKTOP_SECTIONS_JOB_RESULT_H

#include "checks/table.h"
#include "findings/verdict.h"
#include "registry/job_list.h"

/* A child process fills it in, so it points only to what was there before the fork. */
struct job_result {
    const struct listed_job *job;
    enum verdict_state state;
    char message[1024];
    const char *finding;                 /* an id, or NULL */
    const char *not_checked[MAX_CHECKS]; /* the reasons, as the checks are ordered; or NULL */
    struct account account;
    float lost_cores;
};

#endif
