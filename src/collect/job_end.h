/* Finds out that a batch job has ended, which a connection through SSH outlives. */
#ifndef RANKTOP_COLLECT_JOB_END_H
#define RANKTOP_COLLECT_JOB_END_H

#include "model/cluster.h"
#include "util/loop.h"

/* A scheduler may be slow to answer, so a child asks it: this program, with this argument, the
 * job's id and a time-out in ms. It prints the answer if the job has ended. */
#define JOB_END_ARGUMENT "--internal-job-end"
#define JOB_END_ANSWER "ended"

struct job_end;

struct job_end *job_end_create(struct loop *loop, const char *id, int timeout_ms); /* borrows id */
void job_end_destroy(struct job_end *job_end); /* NULL is fine */
/* Call after each turn of the loop. Returns true once: when the scheduler has said so. */
bool job_end_step(struct job_end *job_end, const struct cluster *cluster);

#endif
