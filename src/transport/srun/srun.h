/* A job step that runs one command on several nodes of a Slurm job, beside the job's own. */
#ifndef RANKTOP_TRANSPORT_SRUN_SRUN_H
#define RANKTOP_TRANSPORT_SRUN_SRUN_H

#include "transport/stream.h"

/* Input goes to every node. Each line of output starts with "TASK: ", and may be a fragment. */
struct stream *srun_open(struct loop *loop, const char *job, const char *const *nodes, size_t count,
                         const char *script, struct error *err);
/* Whether what srun printed says that the job has ended, or that its step was cancelled. */
bool srun_job_is_over(const char *errors);
bool srun_was_cancelled(const char *errors);

#endif
