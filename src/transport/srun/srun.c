/* A job step that runs one command on several nodes of a Slurm job. */
#include "transport/srun/srun.h"

#include <stdlib.h>
#include <unistd.h>

#include "hosts/fold.h"
#include "transport/stream_child.h"
#include "util/alloc.h"
#include "util/text.h"

/* srun takes the job's own settings from the environment, and they would override ours. */
static char **plain_environment(void)
{
    static const char *const settings[] = { "SLURM_*", "SRUN_*", "SLURMD_*", NULL };
    static const char *const access[] = { "SLURM_CONF*", "SLURM_JWT=*", NULL };
    char **kept = NULL;
    size_t count = 0;
    for (char **entry = environ; *entry; entry++)
        if (!text_matches(*entry, settings) || text_matches(*entry, access))
            *ARRAY_PUSH(kept, count) = *entry;
    *ARRAY_PUSH(kept, count) = "RANKTOP_PROBE=1"; /* our tasks are no ranks */
    *ARRAY_PUSH(kept, count) = NULL;
    return kept;
}

struct stream *srun_open(struct loop *loop, const char *job, const char *const *nodes, size_t count,
                         const char *script, struct error *err)
{
    char *list = fold_hosts(nodes, count), **environment = plain_environment();
    const struct label tasks = text_label("%zu", count);
    const char *const argv[] = { "srun",
                                 "--jobid",
                                 job,
                                 "--overlap",
                                 "--nodelist",
                                 list,
                                 "--nodes",
                                 tasks.text,
                                 "--ntasks",
                                 tasks.text,
                                 "--ntasks-per-node=1",
                                 "--cpus-per-task=1",
                                 "--cpu-bind=none",
                                 "--mpi=none",
                                 "--gres=none",
                                 "--mem=0",
                                 "--kill-on-bad-exit=0",
                                 "--wait=0",
                                 "--no-kill",
                                 "--job-name=ranktop",
                                 "--chdir=/",
                                 "--export=ALL",
                                 "--input=all",
                                 "--label",
                                 "--quiet",
                                 "/bin/sh",
                                 "-c",
                                 script,
                                 NULL };
    struct stream *stream = stream_child_open(loop, argv, environment, err);
    free(environment);
    free(list);
    return stream;
}

bool srun_job_is_over(const char *errors)
{
    static const char *const signs[] = { "*Slurm job * has expired*", "*Invalid job id specified*",
                                         "*already completing or completed*", NULL };
    return text_matches(errors, signs);
}

bool srun_was_cancelled(const char *errors)
{
    return text_matches(errors, (const char *const[]){ "* STEP * CANCELLED AT *", NULL });
}
