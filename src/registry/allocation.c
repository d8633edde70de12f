/* Asks the scheduler plugins, and runs their commands for them. */
#include "registry/allocation.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>

#include "hosts/hostfile.h"
#include "util/alloc.h"
#include "util/child.h"
#include "util/text.h"

struct host_api {
    struct ranktop_host_api calls; /* first, so that a plugin's pointer leads back here */
    int timeout_ms;
    char **texts; /* lent to the plugin */
    size_t text_count;
};

static const char *api_variable(const struct ranktop_host_api *calls, const char *name)
{
    (void)calls;
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static const char *api_lend(struct host_api *api, struct buffer *text)
{
    return *ARRAY_PUSH(api->texts, api->text_count) = buffer_take(text);
}

static int api_run(const struct ranktop_host_api *calls, const char *const *argv,
                   const char **output, const char **errors)
{
    struct host_api *api = (struct host_api *)calls;
    struct buffer printed = { 0 }, complaints = { 0 };
    struct error err;
    errno = 0;
    int status = child_run(argv, api->timeout_ms, &printed, &complaints, &err);
    if (status < 0) {
        /* A directory in PATH that we may not search turns ENOENT into EACCES. */
        if (errno == ENOENT || errno == EACCES)
            status = RANKTOP_NOT_INSTALLED;
        buffer_clear(&complaints);
        buffer_printf(&complaints, "%s", err.text);
    }
    *output = api_lend(api, &printed);
    *errors = api_lend(api, &complaints);
    return status;
}

static struct host_api api_open(int timeout_ms)
{
    return (struct host_api){ .calls = { api_variable, api_run }, .timeout_ms = timeout_ms };
}

static void api_close(struct host_api *api)
{
    for (size_t i = 0; i < api->text_count; i++)
        free(api->texts[i]);
    free(api->texts);
}

/* Whether the first `len` characters are letters, digits or among `others`. */
static bool is_plain(const char *text, size_t len, const char *others)
{
    for (size_t i = 0; i < len; i++)
        if (!isalnum((unsigned char)text[i]) && !strchr(others, text[i]))
            return false;
    return true;
}

static bool is_job_id(const char *id)
{
    const size_t len = strlen(id);
    return isalnum((unsigned char)*id) && len < sizeof((struct allocation *)NULL)->id &&
           is_plain(id, len, "._-+@:[]");
}

static int add_hosts(const struct ranktop_batch_job *job, struct hostlist *hosts, struct error *err)
{
    if (job->hosts)
        return hostfile_parse(hosts, "the job's hosts", job->hosts, strlen(job->hosts), err);
    if (job->hostfile)
        return hostfile_read(hosts, job->hostfile, err);
    return error_set(err, "the job has no hosts");
}

/* Ask one scheduler. A reason for failing is added to `reasons`. */
static enum ranktop_answer ask(const struct ranktop_scheduler *scheduler, const char *id,
                               int timeout_ms, struct ranktop_batch_job *job,
                               struct buffer *reasons)
{
    if (!scheduler || (id && !scheduler->lookup))
        return RANKTOP_NOT_MINE;
    struct host_api api = api_open(timeout_ms);
    const enum ranktop_answer answer =
        id ? scheduler->lookup(&api.calls, id, job) : scheduler->current(&api.calls, job);
    api_close(&api);
    job->id[sizeof job->id - 1] = job->message[sizeof job->message - 1] = '\0';
    if (answer == RANKTOP_FAILED) {
        buffer_separate(reasons, "; ");
        buffer_printf(reasons, "%s: %s", scheduler->title, job->message);
    }
    return answer;
}

int allocation_find(const struct registry *registry, const char *id, int timeout_ms,
                    struct hostlist *hosts, struct allocation *allocation, struct error *err)
{
    *allocation = (struct allocation){ 0 };
    if (id && !is_job_id(id))
        return error_set(err, "'%.60s' is no job id", id);
    /* One scheduler's no is not the last word: its commands may be left over from another time. */
    struct buffer reasons = { 0 };
    int result = 0;
    for (size_t i = 0; i < registry->count && result == 0; i++) {
        const struct ranktop_scheduler *scheduler = registry->plugins[i]->scheduler;
        struct ranktop_batch_job job = { 0 };
        if (ask(scheduler, id, timeout_ms, &job, &reasons) == RANKTOP_FOUND) {
            allocation->plugin = registry->plugins[i];
            snprintf(allocation->id, sizeof allocation->id, "%s", text_clean(job.id));
            result = 1;
            if (add_hosts(&job, hosts, err) < 0)
                result = error_set(err, "%s: %s", scheduler->title, err->text);
        }
        free(job.hosts);
        free(job.hostfile);
    }
    if (result == 0 && reasons.len)
        result = error_set(err, "%s", reasons.data);
    else if (result == 0 && id)
        result = error_set(err, "cannot look up job %s: no scheduler's commands are in PATH", id);
    buffer_clear(&reasons);
    return result;
}

/* Features end up in commands to paste, so only lines of plain words are kept. That also drops
 * Slurm's "(null)". A node has a line for each of its partitions. */
static void keep_features(struct buffer *kept, const char *line)
{
    const char *previous = NULL;
    while (line && *line) {
        const size_t len = strcspn(line, "\n"), name = strcspn(line, " \n");
        const bool plain = name && name + 1 < len && is_plain(line, name, "._-") &&
                           is_plain(line + name + 1, len - name - 1, "._-,:=");
        if (plain && !(previous && strncmp(previous, line, name + 1) == 0)) {
            buffer_printf(kept, "%.*s\n", (int)len, line);
            previous = line;
        }
        line += len + strspn(line + len, "\n");
    }
}

char *allocation_features(const struct registry *registry, int timeout_ms)
{
    struct buffer kept = { 0 };
    struct host_api api = api_open(timeout_ms);
    for (size_t i = 0; i < registry->count && !kept.len; i++) {
        const struct ranktop_scheduler *scheduler = registry->plugins[i]->scheduler;
        if (scheduler && scheduler->features)
            keep_features(&kept, scheduler->features(&api.calls));
    }
    api_close(&api);
    return kept.data;
}
