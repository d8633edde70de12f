/* The srun transport: one job step carries the probes of many nodes, beside the job's own steps. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hosts/fold.h"
#include "transport/srun/site.h"
#include "transport/stream_child.h"
#include "transport/transport.h"
#include "util/alloc.h"
#include "util/text.h"

/* clang-format off */
static const char *const step_options[] = {
    "--overlap", "--ntasks-per-node=1", "--cpus-per-task=1", "--cpu-bind=none", "--mpi=none",
    "--mem=0", "--kill-on-bad-exit=0", "--wait=0", "--no-kill",
    "--job-name=ranktop", "--chdir=/", "--export=ALL", "--input=all", "--label", "--quiet",
    "/bin/sh", "-c",
};
/* clang-format on */

/* srun takes the job's own settings from the environment, and they would override ours. */
static char **plain_environment(void)
{
    static const char *const settings[] = { "SLURM_*", "SRUN_*", "SLURMD_*", NULL };
    static const char *const access[] = { "SLURM_CONF*", "SLURM_JWT=*", "SLURM_CLUSTERS=*",
                                          "SLURM_SACK_*", NULL };
    char **kept = NULL;
    size_t count = 0;
    for (char **entry = environ; *entry; entry++)
        if (!text_matches(*entry, settings) || text_matches(*entry, access))
            *ARRAY_PUSH(kept, count) = *entry;
    *ARRAY_PUSH(kept, count) = "RANKTOP_PROBE=1"; /* our tasks are no ranks */
    *ARRAY_PUSH(kept, count) = NULL;
    return kept;
}

static char *node_list(const struct host *const *hosts, size_t count)
{
    AUTO_FREE const char **names = alloc_zeroed(count, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = hosts[i]->name;
    return fold_hosts(names, count);
}

/* A step sees only the GPUs that it asks for, and shares them. It does without rather than change
 * their clocks under the job. */
static int gpus_wanted(const struct transport_context *context)
{
    const struct slurm_site *site = slurm_site(context->settings->timeout_ms);
    return site->sets_gpu_clocks ? 0 : context->settings->gpus;
}

static struct stream *open_step(struct transport_context *context, const struct host *const *hosts,
                                size_t count, struct failure *failure)
{
    const struct slurm_site *site = slurm_site(context->settings->timeout_ms);
    if (!site->can_overlap) {
        failure->cause = CAUSE_OLD_SLURM;
        error_set(&failure->detail, "%s", site->version.text);
        return NULL;
    }
    AUTO_FREE char *list = node_list(hosts, count), **environment = plain_environment();
    const struct label tasks = text_label("%zu", count);
    const struct label part = text_label("--het-group=%d", hosts[0]->part);
    const char *argv[COUNT_OF(step_options) + 16] = {
        "srun",       "--jobid",  context->settings->batch_job,
        "--nodelist", list,       "--nodes",
        tasks.text,   "--ntasks", tasks.text,
    };
    const char **next = argv;
    while (*next)
        next++;
    if (context->settings->has_parts)
        *next++ = part.text;
    if (site->needs_no_vni)
        *next++ = "--network=no_vni";
    const bool was_refused = context->opened++ && !context->has_worked;
    const int gpus = was_refused ? 0 : gpus_wanted(context);
    const struct label gres = gpus ? text_label("--gres=gpu:%d", gpus) : text_label("--gres=none");
    *next++ = gres.text;
    next = mempcpy(next, step_options, sizeof step_options);
    *next = context->bootstrap->script;
    return stream_child_open(context->loop, argv, environment, failure);
}

/* --label starts each line with "TASK: ". */
static long read_label(char **line)
{
    char *rest;
    const long task = strtol(*line, &rest, 10);
    if (!text_starts(rest, ": "))
        return -1;
    *line = rest + strlen(": ");
    return task;
}

static void diagnose(const struct transport_context *context, const struct demux *demux,
                     struct failure *failure)
{
    static const char *const job_over[] = { "*Slurm job * has expired*",
                                            "*Invalid job id specified*",
                                            "*already completing or completed*", NULL };
    static const char *const cancelled[] = { "* STEP * CANCELLED AT *", NULL };
    const char *printed = buffer_text(&demux->other_output);
    /* If srun has never worked, it may merely not know the job by this id. A step that has started
     * was not refused, so those words would then be a node's. */
    if (context->has_worked && !demux->sent_payload && text_matches(printed, job_over))
        failure->cause = CAUSE_JOB_ENDED;
    else if (text_matches(printed, cancelled))
        failure->cause = CAUSE_STEP_CANCELLED;
    else if (!demux->sent_payload && context->opened == 1 && gpus_wanted(context))
        failure->cause = CAUSE_GPUS_REFUSED;
}

const struct transport srun_transport = { .open = open_step,
                                          .read_label = read_label,
                                          .diagnose = diagnose };
