/* What is being watched. A recording starts with it. */
#ifndef RANKTOP_HOSTS_SESSION_INFO_H
#define RANKTOP_HOSTS_SESSION_INFO_H

#include <stdint.h>

#include "hosts/hostlist.h"

/* Its texts may be NULL. */
struct session_info {
    struct hostlist hosts;
    char *front_end;          /* this machine's name, if it is probed as one more node */
    char *scheduler;          /* the name of the plugin that named the hosts, if one did */
    char *batch_job;          /* that scheduler's id for the job */
    bool batch_job_is_part;   /* it has further hosts */
    bool batch_job_has_parts; /* it is heterogeneous. A recording does not say */
    bool knows_runtimes;      /* the probes are asked for what protocol/runtimes.h lists */
    bool samples;             /* they are asked to sample busy threads */
    char *process;            /* the program whose processes count as ranks: --process */
    char *label;              /* for the title row: "DEMO" */
    int64_t start;            /* ms since 1970 */
    int interval_ms;
};

/* Slurm is the one scheduler that can carry probes, and for which there is advice. */
bool session_info_is_slurm(const struct session_info *info);
void session_info_clear(struct session_info *info);

#endif
