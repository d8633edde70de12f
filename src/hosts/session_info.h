/* What is being watched. A recording starts with it. */
#ifndef RANKTOP_HOSTS_SESSION_INFO_H
#define RANKTOP_HOSTS_SESSION_INFO_H

#include <stdint.h>

#include "hosts/hostlist.h"
#include "util/text.h"

/* A batch job as its user knows it. */
struct batch_details {
    char *name, *user; /* or NULL */
    bool has_elapsed;
    long elapsed; /* seconds, at the session's start */
    long limit;   /* seconds, or 0 */
};

/* The command of `run`. */
struct command_info {
    /* The identity of this machine, as a probe on it gives it; NULL without a command. */
    char *node;
    int pid;
    int64_t start; /* ms since 1970 */
    /* Recordings of earlier releases have 0 for these. */
    int wrapper;        /* the pid of `run` */
    int64_t shared;     /* bytes of shared memory on this machine, before the command started */
    int64_t own_shared; /* of those, in the user's own files in /dev/shm */
};

/* The command's processes have its mark in this variable, which is a list. Of all launchers only
 * Open MPI picks the variables that it passes on to other nodes, hence the name. */
#define COMMAND_VARIABLE "OMPI_MCA_ranktop_run"
struct label command_info_mark(const struct command_info *command);

/* A session's texts may be NULL. */
struct session_info {
    struct hostlist hosts;
    char *front_end; /* the front end's name, if it is probed as one more node */
    char *scheduler; /* the name of the plugin that named the hosts, if one did */
    char *batch_job; /* the scheduler's id for the job */
    struct batch_details details;
    struct command_info command;
    int batch_job_gpus;       /* how many the job holds on every node, or 0 if that is not known */
    int64_t batch_job_memory; /* bytes, likewise; 0 too if the scheduler does not give out memory */
    bool batch_job_is_part;   /* the job has further hosts */
    char
        *batch_job_cgroup; /* the name of its cgroup where that lacks its id, as from Slurm 26.05 */
    bool batch_job_has_parts; /* the job is heterogeneous. A recording does not say */
    bool knows_runtimes;      /* the probes are asked for what protocol/runtimes.h lists */
    bool knows_limits;        /* and for the memory limits of cgroups */
    bool samples;             /* the probes are asked to sample busy threads */
    char *process;            /* the program whose processes count as ranks: --process */
    char *label;              /* for the title row: "DEMO" */
    int64_t start;            /* ms since 1970 */
    int interval_ms;
};

/* Slurm is the one scheduler that can carry probes, and for which there is advice. */
bool session_info_is_slurm(const struct session_info *info);
/* Seconds of the batch job at a time of the session, or -1. */
long session_info_elapsed(const struct session_info *info, int64_t now);
/* 'batch job 14 "solver" of ann, 12m05s of 2h00m', or NULL without one. The caller frees it. */
char *session_info_job_text(const struct session_info *info, int64_t now);
struct label session_info_date(const struct session_info *info, int64_t now); /* ISO 8601, UTC */
/* Both of those in one line. The caller frees it. */
char *session_info_heading(const struct session_info *info, int64_t now);
void batch_details_clear(struct batch_details *details);
void session_info_clear(struct session_info *info);

#endif
