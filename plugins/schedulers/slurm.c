/* Slurm. A node's slots are the CPUs that the job holds on it. */
#include "scheduler.h"

/* One job in the output of scontrol. */
struct job_record {
    const char *id; /* the record's start; NULL past the last */
    const char *end;
};

static struct job_record next_record(const char *text)
{
    const char *end = text + strlen(text);
    const char *id = scheduler_starts(text, "JobId=") ? text + strlen("JobId=")
                                                      : scheduler_after(text, end, "\nJobId=");
    const char *next = id ? strstr(id, "\nJobId=") : NULL;
    return (struct job_record){ id, next ? next : end };
}

static const char *field(struct job_record record, const char *key)
{
    const char *value = scheduler_after(record.id, record.end, key);
    return value ? value : "";
}

static int word_length(const char *text)
{
    return (int)strcspn(text, " \n");
}

static bool is_word(const char *text, const char *word)
{
    return scheduler_starts(text, word) && (size_t)word_length(text) == strlen(word);
}

static bool has_nodes(struct job_record record)
{
    const char *state = field(record, "\n   JobState=");
    return is_word(state, "RUNNING") || is_word(state, "SUSPENDED") || is_word(state, "STOPPED");
}

/* The size of "0-3,8". */
static long count_cpus(const char *list)
{
    long count = 0;
    for (long first, last; ranktop_next_range(&list, &first, &last);)
        count += last - first + 1;
    return count;
}

/* Nodes that hold the same CPUs share a line: "Nodes=n[1-2] CPU_IDs=0-3 Mem=0". */
static void add_nodes(struct job_record record, struct ranktop_batch_job *job)
{
    static const char cpus[] = " CPU_IDs=";
    bool detailed = false;
    for (const char *at = record.id; (at = scheduler_after(at, record.end, "\n     Nodes="));) {
        const char *rest = at + word_length(at);
        if (!scheduler_starts(rest, cpus))
            continue;
        scheduler_add(job, "%.*s %ld\n", word_length(at), at, count_cpus(rest + sizeof cpus - 1));
        detailed = true;
    }
    const char *nodes = field(record, "\n   NodeList=");
    if (!detailed)
        scheduler_add(job, "%.*s\n", word_length(nodes), nodes);
}

static enum ranktop_answer explain(struct job_record record, const char *id,
                                   struct ranktop_batch_job *job)
{
    const char *state = field(record, "\n   JobState=");
    if (is_word(state, "PENDING")) {
        const char *reason = field((struct job_record){ state, record.end }, " Reason=");
        return scheduler_fail(job, "job %s is pending (%.*s) and has no nodes yet", id,
                              word_length(reason), reason);
    }
    const bool later = is_word(state, "CONFIGURING") || scheduler_starts(state, "RE");
    return scheduler_fail(job, "job %s %s (%.*s)", id,
                          later ? "is not running yet" : "has finished", word_length(state), state);
}

/* The id of an array gives all its tasks, and that of a heterogeneous job all its parts. */
static enum ranktop_answer read_jobs(const char *output, const char *id,
                                     struct ranktop_batch_job *job)
{
    const struct job_record first = next_record(output);
    if (!first.id)
        return scheduler_fail_command(job, "scontrol", "");
    struct job_record chosen = first;
    size_t running = 0;
    for (struct job_record record = first; record.id; record = next_record(record.end)) {
        if (!has_nodes(record))
            continue;
        const bool is_part = *field(record, " HetJobOffset=");
        if (is_part)
            add_nodes(record, job);
        if (!running++ || is_word(record.id, id))
            chosen = record;
    }
    if (!running)
        return explain(first, id, job);
    if (job->hosts)
        return scheduler_found(job, chosen.id);
    if (running > 1 && !is_word(chosen.id, id)) {
        const char *task = field(chosen, " ArrayTaskId=");
        return scheduler_fail(job,
                              "job %s is an array with %zu running tasks: name one, like %s_%.*s",
                              id, running, id, word_length(task), task);
    }
    add_nodes(chosen, job);
    return scheduler_found(job, chosen.id);
}

static enum ranktop_answer lookup(const struct ranktop_host_api *api, const char *id,
                                  struct ranktop_batch_job *job)
{
    const char *const argv[] = { "scontrol", "--details", "show", "job", id, NULL };
    const char *output, *errors;
    const int status = api->run(api, argv, &output, &errors);
    if (status == RANKTOP_NOT_INSTALLED)
        return RANKTOP_NOT_MINE;
    if (status == 0)
        return read_jobs(output, id, job);
    if (strstr(errors, "Invalid job id") || strstr(output, "not found"))
        return scheduler_fail_unknown(job, id);
    return scheduler_fail_command(job, "scontrol", *errors ? errors : output);
}

/* Add the nodes that the variables with this suffix name. */
static bool add_variables(const struct ranktop_host_api *api, const char *suffix,
                          struct ranktop_batch_job *job)
{
    char name[64];
    snprintf(name, sizeof name, "SLURM_JOB_NODELIST%s", suffix);
    const char *nodes = api->variable(api, name);
    if (!nodes && !*suffix)
        nodes = api->variable(api, "SLURM_NODELIST");
    snprintf(name, sizeof name, "SLURM_JOB_CPUS_PER_NODE%s", suffix);
    const char *counts = api->variable(api, name);
    /* Inside a step the task counts are the step's, which may have fewer nodes. */
    if (!counts && !*suffix && !api->variable(api, "SLURM_STEP_ID"))
        counts = api->variable(api, "SLURM_TASKS_PER_NODE");
    if (nodes)
        scheduler_add(job, "%s %s\n", nodes, counts ? counts : "");
    return nodes;
}

static enum ranktop_answer current(const struct ranktop_host_api *api,
                                   struct ranktop_batch_job *job)
{
    char suffix[32];
    int part = 0;
    do
        snprintf(suffix, sizeof suffix, "_HET_GROUP_%d", part++);
    while (add_variables(api, suffix, job));
    const char *id = api->variable(api, "SLURM_JOB_ID");
    if (job->hosts || add_variables(api, "", job))
        return scheduler_found(job, id);
    /* A login that pam_slurm_adopt let in has only the id. */
    return id && !id[strspn(id, "0123456789")] ? lookup(api, id, job) : RANKTOP_NOT_MINE;
}

static const char *features(const struct ranktop_host_api *api)
{
    const char *const argv[] = { "sinfo", "--noheader", "--Node", "--format=%N %f", NULL };
    const char *output, *errors;
    return api->run(api, argv, &output, &errors) == 0 ? output : NULL;
}

static const struct ranktop_scheduler scheduler = {
    .title = "Slurm",
    .job_variable = "SLURM_JOB_ID",
    .current = current,
    .lookup = lookup,
    .features = features,
};

const struct ranktop_plugin ranktop_slurm = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "slurm",
    .scheduler = &scheduler,
};
