/* Slurm. A node's slots are the job's CPUs on it, which may be threads or cores. */
#include <stdint.h>

#include "scheduler.h"
#include "slurm_record.h"

/* One job in the output of scontrol. */
struct scontrol_job {
    const char *id; /* the record's start; NULL past the last */
    const char *end;
};

static struct scontrol_job next_record(const char *text)
{
    const char *end = text + strlen(text);
    const char *id = scheduler_starts(text, "JobId=") ? text + strlen("JobId=")
                                                      : scheduler_after(text, end, "\nJobId=");
    const char *next = id ? strstr(id, "\nJobId=") : NULL;
    return (struct scontrol_job){ id, next ? next : end };
}

static const char *field(struct scontrol_job record, const char *key)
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

static bool has_nodes(struct scontrol_job record)
{
    const char *state = field(record, "\n   JobState=");
    return is_word(state, "RUNNING") || is_word(state, "SUSPENDED") || is_word(state, "STOPPED") ||
           is_word(state, "SIGNALING");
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
static void add_nodes(struct scontrol_job record, struct ranktop_batch_job *job)
{
    static const char cpus[] = " CPU_IDs=";
    bool detailed = false;
    for (const char *at = record.id; (at = scheduler_after(at, record.end, "\n     Nodes="));) {
        const char *rest = at + word_length(at);
        if (!scheduler_starts(rest, cpus))
            continue;
        const long count = count_cpus(rest + sizeof cpus - 1);
        scheduler_add(&job->hosts, "%.*s %ld\n", word_length(at), at, count);
        scheduler_add(&job->cpus, "%.*s %ld\n", word_length(at), at, count);
        const char *memory = scheduler_after(rest, rest + strcspn(rest, "\n"), " Mem=");
        const long mib = memory ? strtol(memory, NULL, 10) : 0;
        job->memory = !detailed || mib < job->memory ? mib : job->memory;
        detailed = true;
    }
    const char *nodes = field(record, "\n   NodeList=");
    if (!detailed)
        scheduler_add(&job->hosts, "%.*s\n", word_length(nodes), nodes);
}

/* A node's line ends in "GRES=gpu:a100:2(IDX:0-1),gpu:v100:1(IDX:3)", or the same without counts.
 */
static long fewest_gpus(struct scontrol_job record)
{
    long fewest = -1;
    for (const char *at = record.id; (at = scheduler_after(at, record.end, "\n     Nodes="));) {
        const char *end = at + strcspn(at, "\n");
        long count = 0;
        for (const char *gres = scheduler_after(at, end, " GRES="), *list;
             gres && (list = scheduler_after(gres, end, "("));
             gres = scheduler_after(list, end, "),"))
            if (scheduler_starts(gres, "gpu") && scheduler_starts(list, "IDX:"))
                count += count_cpus(list + strlen("IDX:"));
        fewest = fewest < 0 || count < fewest ? count : fewest;
    }
    return fewest > 0 ? fewest : 0;
}

static void read_details(struct scontrol_job record, struct ranktop_job_details *details)
{
    SCHEDULER_COPY(details->name, field(record, " JobName="), "\n");
    SCHEDULER_COPY(details->user, field(record, "\n   UserId="), "( \n");
    details->gpus = *field(record, " HetJobOffset=") ? 0 : fewest_gpus(record);
    details->has_elapsed = *field(record, "\n   RunTime=");
    details->elapsed = scheduler_seconds(field(record, "\n   RunTime="));
    details->limit = scheduler_seconds(field(record, " TimeLimit="));
}

static enum ranktop_answer explain(struct scontrol_job record, const char *id,
                                   struct ranktop_batch_job *job)
{
    const char *state = field(record, "\n   JobState=");
    if (is_word(state, "PENDING")) {
        const char *reason = field((struct scontrol_job){ state, record.end }, " Reason=");
        return scheduler_fail(job, "job %s is pending (%.*s) and has no nodes yet", id,
                              word_length(reason), reason);
    }
    if (is_word(state, "CONFIGURING") || scheduler_starts(state, "RE") ||
        is_word(state, "EXPEDITING") || is_word(state, "SPECIAL_EXIT"))
        return scheduler_fail(job, "job %s is not running yet (%.*s)", id, word_length(state),
                              state);
    return scheduler_fail_finished(job, id, word_length(state), state);
}

/* The processes of all parts have the id of the first. */
static void add_part(struct scontrol_job record, struct ranktop_batch_job *job)
{
    const char *nodes = field(record, "\n   NodeList=");
    add_nodes(record, job);
    scheduler_add(&job->parts, "%ld %.*s\n", strtol(field(record, " HetJobOffset="), NULL, 10),
                  word_length(nodes), nodes);
    scheduler_found(job, field(record, " HetJobId="));
}

/* The id of an array gives all its tasks, and that of a heterogeneous job all its parts. */
static enum ranktop_answer read_jobs(const char *output, const char *id,
                                     struct ranktop_batch_job *job)
{
    const struct scontrol_job first = next_record(output);
    if (!first.id)
        return scheduler_fail_command(job, "scontrol", "");
    struct scontrol_job chosen = first;
    size_t running = 0;
    for (struct scontrol_job record = first; record.id; record = next_record(record.end)) {
        if (!has_nodes(record))
            continue;
        if (*field(record, " HetJobOffset="))
            add_part(record, job);
        if (!running++ || is_word(record.id, id))
            chosen = record;
    }
    if (!running)
        return explain(first, id, job);
    read_details(chosen, &job->details);
    SCHEDULER_COPY(job->cgroup, field(chosen, " SLUID="), " \n");
    job->is_part = job->parts && running == 1;
    if (job->parts)
        return RANKTOP_FOUND;
    if (running > 1 && !is_word(chosen.id, id)) {
        const char *task = field(chosen, " ArrayTaskId=");
        return scheduler_fail(job,
                              "job %s is an array with %zu running tasks: name one, like %s_%.*s",
                              id, running, id, word_length(task), task);
    }
    add_nodes(chosen, job);
    return scheduler_found(job, chosen.id);
}

/* A step, "14.0" or "14.batch", stands for its job. The waiting tasks of an array, which squeue
 * lists as "14_[2-9%2]", are cut to the first. */
static int job_length(const char *id)
{
    static const char *const steps[] = { "batch", "extern", "interactive" };
    const char *tasks = strstr(id, "_["), *dot = strchr(id, '.');
    bool is_step = dot && dot[1] && !dot[1 + strspn(dot + 1, "0123456789+")];
    for (size_t i = 0; dot && i < sizeof steps / sizeof *steps; i++)
        is_step = is_step || strcmp(dot + 1, steps[i]) == 0;
    if (tasks)
        return (int)(tasks + 2 - id + strspn(tasks + 2, "0123456789"));
    return (int)(is_step ? (size_t)(dot - id) : strlen(id));
}

/* CPU_IDs has ThreadsPerCore numbers for each of the job's cores, whichever threads it may use.
 * That setting need not be the hardware's, so `cpus` says nothing without it. */
static void add_node_sizes(const struct ranktop_host_api *api, struct ranktop_batch_job *job)
{
    char *nodes = NULL;
    for (const char *line = job->cpus; line && *line; line = scheduler_next_line(line))
        scheduler_add(&nodes, "%s%.*s", nodes ? "," : "--nodes=", word_length(line), line);
    const char *const argv[] = { "sinfo",      "--all", "--exact",
                                 "--noheader", nodes,   "--format=%X %Y %Z %N",
                                 NULL };
    const char *output, *errors;
    if (!nodes || api->run_without(api, "SINFO_", argv, &output, &errors) != 0)
        output = "";
    free(nodes);
    for (const char *line = output; *line; line = scheduler_next_line(line)) {
        char *rest;
        const long sockets = strtol(line, &rest, 10), cores = strtol(rest, &rest, 10);
        if (sockets > 0 && sockets <= UINT16_MAX && cores > 0 && cores <= INT16_MAX)
            scheduler_add(&job->node_sizes, "%ld%.*s\n", sockets * cores, (int)strcspn(rest, "\n"),
                          rest);
    }
    if (!job->node_sizes) {
        free(job->cpus);
        job->cpus = NULL;
    }
}

static enum ranktop_answer lookup(const struct ranktop_host_api *api, const char *typed,
                                  struct ranktop_batch_job *job)
{
    char id[128];
    snprintf(id, sizeof id, "%.*s", job_length(typed), typed);
    char *bracket = strchr(id, '[');
    if (bracket && bracket > id && bracket[-1] == '_') /* ask about the first of them */
        memmove(bracket, bracket + 1, strlen(bracket));
    const char *const argv[] = { "scontrol", "--details", "show", "job", id, NULL };
    const char *output, *errors;
    const int status = api->run(api, argv, &output, &errors);
    if (status == RANKTOP_NOT_INSTALLED)
        return RANKTOP_NOT_MINE;
    if (status == 0) {
        const enum ranktop_answer answer = read_jobs(output, id, job);
        add_node_sizes(api, job);
        return answer;
    }
    if (strstr(errors, "Invalid job id") || strstr(output, "not found"))
        return scheduler_fail_unknown(job, id);
    return scheduler_fail_command(job, "scontrol", *errors ? errors : output);
}

/* Add the nodes that the variables with this suffix name, and return their list or NULL. */
static const char *add_variables(const struct ranktop_host_api *api, const char *suffix,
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
        scheduler_add(&job->hosts, "%s %s\n", nodes, counts ? counts : "");
    return nodes;
}

/* Since 23.02 the variables have the times. */
static void read_own_variables(const struct ranktop_host_api *api, struct ranktop_batch_job *job)
{
    const char *start = api->variable(api, "SLURM_JOB_START_TIME"),
               *end = api->variable(api, "SLURM_JOB_END_TIME"),
               *threads = api->variable(api, "SLURM_THREADS_PER_CORE");
    scheduler_name_from(api, "SLURM_JOB_NAME", &job->details);
    scheduler_set_start(&job->details, start, "%s");
    if (start && end)
        job->details.limit = strtol(end, NULL, 10) - strtol(start, NULL, 10);
    /* The slots count only the threads that the job may use. A step or a part has its own number.
     */
    if (threads && strcmp(threads, "1") == 0 && !job->parts && !api->variable(api, "SLURM_STEP_ID"))
        job->cpus_per_slot = 1;
}

/* No variable gives the job's cores, or its GPUs on every node. */
static void ask_about_own_job(const struct ranktop_host_api *api, const char *id,
                              struct ranktop_batch_job *job)
{
    struct ranktop_batch_job asked = { 0 };
    if (*job->details.name && id && !id[strspn(id, "0123456789")] &&
        lookup(api, id, &asked) == RANKTOP_FOUND)
        job->details = asked.details;
    job->memory = asked.memory;
    SCHEDULER_COPY(job->cgroup, asked.cgroup, " ");
    job->cpus = asked.cpus;
    job->node_sizes = asked.node_sizes;
    free(asked.hosts);
    free(asked.parts);
}

static enum ranktop_answer current(const struct ranktop_host_api *api,
                                   struct ranktop_batch_job *job)
{
    for (int part = 0;; part++) {
        char suffix[32];
        snprintf(suffix, sizeof suffix, "_HET_GROUP_%d", part);
        const char *nodes = add_variables(api, suffix, job);
        if (!nodes)
            break;
        scheduler_add(&job->parts, "%d %s\n", part, nodes);
    }
    const char *id = api->variable(api, "SLURM_JOB_ID");
    if (job->parts && api->variable(api, "SLURM_JOB_ID_HET_GROUP_0"))
        id = api->variable(api, "SLURM_JOB_ID_HET_GROUP_0");
    if (job->hosts || add_variables(api, "", job)) {
        read_own_variables(api, job);
        ask_about_own_job(api, id, job);
        return scheduler_found(job, id);
    }
    /* A login that pam_slurm_adopt let in has only the id. */
    return id && !id[strspn(id, "0123456789")] ? lookup(api, id, job) : RANKTOP_NOT_MINE;
}

/* The parts of a heterogeneous job have consecutive ids. A job submitted from one inherits
 * its variables, but has a later id. */
static void job_of(const struct ranktop_process *process, char *id, size_t size)
{
    const long first = ranktop_number(process, "SLURM_JOB_ID_HET_GROUP_0");
    const long part = ranktop_number(process, "SLURM_JOB_ID") - first;
    if (first >= 0 && part > 0 && part < ranktop_number(process, "SLURM_HET_SIZE"))
        snprintf(id, size, "%ld", first);
}

/* Without --all, squeue and sinfo leave out hidden partitions. Their variables are filters too. */
static enum ranktop_answer list_by(const struct ranktop_host_api *api, const char *option,
                                   const char *value, struct ranktop_job_list *jobs)
{
    const char *const argv[] = { "squeue",
                                 "--all",
                                 "--noheader",
                                 "--states=RUNNING",
                                 option,
                                 value,
                                 "--format=%i %u %M %l %N %j",
                                 NULL };
    const char *output, *errors;
    const int status = api->run_without(api, "SQUEUE_", argv, &output, &errors);
    if (status == RANKTOP_NOT_INSTALLED)
        return RANKTOP_NOT_MINE;
    if (status != 0 || strstr(errors, "Invalid user"))
        return scheduler_fail_command(&jobs->failure, "squeue", errors);
    for (const char *line = output; *line; line = scheduler_next_line(line)) {
        enum { ID, USER, ELAPSED, LIMIT, NODES, NAME, FIELDS };
        const char *fields[FIELDS] = { line };
        size_t count = 1;
        for (; count < FIELDS && fields[count - 1][word_length(fields[count - 1])] == ' '; count++)
            fields[count] = fields[count - 1] + word_length(fields[count - 1]) + 1;
        if (count < FIELDS || *line < '0' || *line > '9')
            continue;
        struct ranktop_batch_job *job = jobs->add(jobs);
        job->details = (struct ranktop_job_details){ .has_elapsed = true,
                                                     .elapsed = scheduler_seconds(fields[ELAPSED]),
                                                     .limit = scheduler_seconds(fields[LIMIT]) };
        SCHEDULER_COPY(job->details.user, fields[USER], " ");
        SCHEDULER_COPY(job->details.name, fields[NAME], "\n");
        scheduler_add(&job->hosts, "%.*s\n", word_length(fields[NODES]), fields[NODES]);
        scheduler_found(job, line);
    }
    return RANKTOP_FOUND;
}

static enum ranktop_answer list(const struct ranktop_host_api *api, const char *user,
                                struct ranktop_job_list *jobs)
{
    return list_by(api, "--user", user, jobs);
}

static enum ranktop_answer list_partition(const struct ranktop_host_api *api, const char *name,
                                          struct ranktop_job_list *jobs)
{
    return list_by(api, "--partition", name, jobs);
}

static const char *features(const struct ranktop_host_api *api)
{
    const char *const argv[] = { "sinfo", "--all", "--noheader", "--Node", "--format=%N %f", NULL };
    const char *output, *errors;
    return api->run_without(api, "SINFO_", argv, &output, &errors) == 0 ? output : NULL;
}

/* A node has a line for each of the partitions that it is in. A partition that is named may be
 * hidden. */
static enum ranktop_answer partition(const struct ranktop_host_api *api, const char *name,
                                     struct ranktop_batch_job *nodes)
{
    const char *const argv[] = { "sinfo",       "--noheader", "--Node",         "--responding",
                                 "--partition", name,         "--format=%N %c", NULL };
    const char *output, *errors;
    const int status = api->run_without(api, "SINFO_", argv, &output, &errors);
    if (status == RANKTOP_NOT_INSTALLED)
        return RANKTOP_NOT_MINE;
    if (status != 0)
        return scheduler_fail_command(nodes, "sinfo", errors);
    for (const char *line = output, *before = ""; *line;
         before = line, line = scheduler_next_line(line)) {
        const int length = word_length(line);
        if (length && line[length] == ' ' && strncmp(line, before, (size_t)length + 1) != 0)
            scheduler_add(&nodes->hosts, "%.*s:%ld\n", length, line,
                          strtol(line + length, NULL, 10));
    }
    return nodes->hosts
               ? RANKTOP_FOUND
               : scheduler_fail(
                     nodes, "no node of partition %s is up; 'sinfo' lists the partitions", name);
}

static const struct ranktop_scheduler scheduler = {
    .title = "Slurm",
    .job_variable = "SLURM_JOB_ID",
    .current = current,
    .lookup = lookup,
    .features = features,
    .job_of = job_of,
    .list = list,
    .partition = partition,
    .list_partition = list_partition,
    .describe = slurm_describe,
    .variables = (const char *const[]){ "SLURM_JOB_ID_HET_GROUP_0", "SLURM_HET_SIZE", NULL },
};

const struct ranktop_plugin ranktop_slurm = {
    .abi = RANKTOP_PLUGIN_ABI,
    .name = "slurm",
    .scheduler = &scheduler,
};
