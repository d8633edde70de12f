/* Grid Engine and its descendants. */
#include "scheduler.h"

/* What a listing says of the job in question. */
struct search {
    long number, task; /* task is 0 if the user named none */
    long running_task;
    bool pending, several;
};

static void job_of(const struct ranktop_process *process, char *id, size_t size)
{
    scheduler_add_task(id, size, ranktop_value(process->variables, "SGE_TASK_ID"), ".", "");
}

static enum ranktop_answer current(const struct ranktop_host_api *api,
                                   struct ranktop_batch_job *job)
{
    const enum ranktop_answer answer = scheduler_from_file(api, "PE_HOSTFILE", "JOB_ID", job);
    scheduler_add_task(job->id, sizeof job->id, api->variable(api, "SGE_TASK_ID"), ".", "");
    return answer;
}

static long number_in(const char *text, const char *end, const char *tag)
{
    const char *value = scheduler_after(text, end, tag);
    return value ? strtol(value, NULL, 10) : 0;
}

/* Look through the jobs between text and end. Those that run, run on `host`. */
static void read_jobs(const char *text, const char *end, const char *host, struct search *search,
                      struct ranktop_batch_job *job)
{
    for (const char *close; (text = scheduler_after(text, end, "<job_list")) &&
                            (close = scheduler_after(text, end, "</job_list>"));) {
        if (number_in(text, close, "<JB_job_number>") != search->number)
            continue;
        const long task = number_in(text, close, "<tasks>");
        if (!host) {
            search->pending = true;
        } else if (!search->task || search->task == task) {
            if (job->hosts && task != search->running_task)
                search->several = true;
            search->running_task = task;
            scheduler_add(&job->hosts, "%.*s %ld\n", (int)strcspn(host, "<"), host,
                          number_in(text, close, "<slots>"));
        }
    }
}

static enum ranktop_answer read_listing(const char *text, const char *id,
                                        struct ranktop_batch_job *job)
{
    char *rest;
    struct search search = { .number = strtol(id, &rest, 10) };
    if (*rest == '.')
        search.task = strtol(rest + 1, &rest, 10);
    if (*rest == '-' && search.task) { /* qsub says "3.1-4:1" */
        search.task = 0;
        rest += strspn(rest, "-:0123456789");
    }
    if (*rest || search.number <= 0)
        return scheduler_fail_unknown(job, id);
    const char *end = text + strlen(text);
    for (const char *close; (close = scheduler_after(text, end, "</Queue-List>")); text = close) {
        const char *queue = scheduler_after(text, close, "<name>");
        const char *host = queue ? scheduler_after(queue, close, "@") : NULL;
        if (host)
            read_jobs(host, close, host, &search, job);
    }
    read_jobs(text, end, NULL, &search, job);
    if (search.several)
        return scheduler_fail(job, "job %s is an array: name one of its tasks, like %ld.%ld", id,
                              search.number, search.running_task);
    if (!job->hosts && search.pending)
        return scheduler_fail(job, "job %s is pending and has no nodes yet", id);
    if (!job->hosts)
        return scheduler_fail_unknown(job, id);
    if (search.running_task)
        snprintf(job->id, sizeof job->id, "%ld.%ld", search.number, search.running_task);
    else
        snprintf(job->id, sizeof job->id, "%ld", search.number);
    return RANKTOP_FOUND;
}

static enum ranktop_answer lookup(const struct ranktop_host_api *api, const char *id,
                                  struct ranktop_batch_job *job)
{
    /* Only the listing by queue has the slots per host, and only XML leaves long names whole. */
    const char *const argv[] = { "qstat", "-xml", "-f", "-ne", "-u", "*", NULL };
    const char *output, *errors;
    const int status = api->run(api, argv, &output, &errors);
    if (status == 0 && strstr(output, "<job_info"))
        return read_listing(output, id, job);
    /* Otherwise this may well be the qstat of PBS or Slurm. */
    if (status == RANKTOP_NOT_INSTALLED ||
        !(api->variable(api, "SGE_ROOT") || strstr(errors, "qmaster")))
        return RANKTOP_NOT_MINE;
    return scheduler_fail_command(job, "qstat", errors);
}

static const struct ranktop_scheduler scheduler = {
    .title = "Grid Engine",
    .job_variable = "JOB_ID",
    .current = current,
    .lookup = lookup,
    .job_of = job_of,
    .variables = (const char *const[]){ "SGE_TASK_ID", NULL },
};

const struct ranktop_plugin ranktop_sge = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "sge",
    .scheduler = &scheduler,
};
