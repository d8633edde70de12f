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
    scheduler_name_from(api, "JOB_NAME", &job->details);
    return answer;
}

static long number_in(const char *text, const char *end, const char *tag)
{
    const char *value = scheduler_after(text, end, tag);
    return value ? strtol(value, NULL, 10) : 0;
}

static void decode_entities(char *text)
{
    static const char *const entities[] = { "&amp;&", "&lt;<", "&gt;>", "&quot;\"", "&apos;'" };
    for (; (text = strchr(text, '&')); text++) {
        for (size_t i = 0; i < sizeof entities / sizeof *entities; i++) {
            const size_t length = strlen(entities[i]) - 1; /* the character itself comes last */
            if (strncmp(text, entities[i], length) == 0) {
                memmove(text + 1, text + length, strlen(text + length) + 1);
                *text = entities[i][length];
                break;
            }
        }
    }
}

static void read_details(const char *text, const char *end, struct ranktop_job_details *details)
{
    const char *limit = scheduler_after(text, end, "<hard_request name=\"h_rt\"");
    SCHEDULER_COPY(details->name, scheduler_after(text, end, "<JB_name>"), "<");
    decode_entities(details->name);
    SCHEDULER_COPY(details->user, scheduler_after(text, end, "<JB_owner>"), "<");
    details->limit = scheduler_seconds(limit ? scheduler_after(limit, end, ">") : NULL);
    scheduler_set_start(details, scheduler_after(text, end, "<JAT_start_time>"), "%Y-%m-%dT%T");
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
            read_details(text, close, &job->details);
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

/* Only the listing by queue has the slots per host, and only XML leaves long names whole. */
static enum ranktop_answer ask_qstat(const struct ranktop_host_api *api, const char *user,
                                     const char **output, struct ranktop_batch_job *failure)
{
    const char *const argv[] = { "qstat", "-xml", "-f", "-ne", "-r", "-u", user, NULL };
    const char *errors;
    const int status = api->run(api, argv, output, &errors);
    if (status == 0 && strstr(*output, "<job_info"))
        return RANKTOP_FOUND;
    /* Otherwise this may well be the qstat of PBS or Slurm. */
    if (status == RANKTOP_NOT_INSTALLED ||
        !(api->variable(api, "SGE_ROOT") || strstr(errors, "qmaster")))
        return RANKTOP_NOT_MINE;
    return scheduler_fail_command(failure, "qstat", errors);
}

static enum ranktop_answer lookup(const struct ranktop_host_api *api, const char *id,
                                  struct ranktop_batch_job *job)
{
    const char *output;
    const enum ranktop_answer answer = ask_qstat(api, "*", &output, job);
    return answer == RANKTOP_FOUND ? read_listing(output, id, job) : answer;
}

/* A job comes once for each of its hosts, and ranktop joins those. */
static enum ranktop_answer list(const struct ranktop_host_api *api, const char *user,
                                struct ranktop_job_list *jobs)
{
    const char *text;
    const enum ranktop_answer answer = ask_qstat(api, user, &text, &jobs->failure);
    const char *end = text + strlen(text);
    for (const char *queue_end;
         answer == RANKTOP_FOUND && (queue_end = scheduler_after(text, end, "</Queue-List>"));
         text = queue_end) {
        const char *host = scheduler_after(text, queue_end, "<name>");
        host = host ? scheduler_after(host, queue_end, "@") : NULL;
        for (const char *close; host && (close = scheduler_after(text, queue_end, "</job_list>"));
             text = close) {
            struct ranktop_batch_job *job = jobs->add(jobs);
            SCHEDULER_COPY(job->id, scheduler_after(text, close, "<JB_job_number>"), "<");
            scheduler_add_task(job->id, sizeof job->id, scheduler_after(text, close, "<tasks>"),
                               ".", "");
            scheduler_add(&job->hosts, "%.*s\n", (int)strcspn(host, "<"), host);
            read_details(text, close, &job->details);
        }
    }
    return answer;
}

static const struct ranktop_scheduler scheduler = {
    .title = "Grid Engine",
    .job_variable = "JOB_ID",
    .current = current,
    .lookup = lookup,
    .job_of = job_of,
    .list = list,
    .variables = (const char *const[]){ "SGE_TASK_ID", NULL },
};

const struct ranktop_plugin ranktop_sge = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "sge",
    .scheduler = &scheduler,
};
