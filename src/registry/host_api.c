/* Runs a scheduler plugin's commands for it. */
#include "registry/host_api.h"

#include <errno.h>
#include <pwd.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/child.h"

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

static int run_in(const struct ranktop_host_api *calls, char *const *environment,
                  const char *const *argv, const char **output, const char **errors)
{
    struct host_api *api = (struct host_api *)calls;
    struct buffer printed = { 0 }, complaints = { 0 };
    struct error err;
    errno = 0;
    int status = child_run_in(environment, argv, api->timeout_ms, &printed, &complaints, &err);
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

static int api_run(const struct ranktop_host_api *calls, const char *const *argv,
                   const char **output, const char **errors)
{
    return run_in(calls, NULL, argv, output, errors);
}

static int api_run_without(const struct ranktop_host_api *calls, const char *prefix,
                           const char *const *argv, const char **output, const char **errors)
{
    AUTO_FREE char **kept = NULL;
    size_t count = 0;
    for (char **entry = environ; entry && *entry; entry++)
        if (!text_starts(*entry, prefix))
            *ARRAY_PUSH(kept, count) = *entry;
    *ARRAY_PUSH(kept, count) = NULL;
    return run_in(calls, kept, argv, output, errors);
}

struct host_api host_api_open(int timeout_ms)
{
    return (struct host_api){ .calls = { api_variable, api_run, api_run_without },
                              .timeout_ms = timeout_ms };
}

void host_api_close(struct host_api *api)
{
    for (size_t i = 0; i < api->text_count; i++)
        free(api->texts[i]);
    free(api->texts);
}

static char *text_or_null(char *text, size_t size)
{
    text[size - 1] = '\0';
    return *text ? alloc_string(text_clean(text)) : NULL;
}

struct batch_details host_api_take_details(struct ranktop_job_details *details)
{
    const bool has_elapsed =
        details->has_elapsed && details->elapsed >= 0 && details->elapsed <= INT32_MAX;
    return (struct batch_details){ text_or_null(details->name, sizeof details->name),
                                   text_or_null(details->user, sizeof details->user), has_elapsed,
                                   has_elapsed ? details->elapsed : 0,
                                   details->limit > 0 && details->limit <= INT32_MAX
                                       ? details->limit
                                       : 0 };
}

void host_api_free_job(struct ranktop_batch_job *job)
{
    free(job->hosts);
    free(job->hostfile);
    free(job->cpus);
    free(job->parts);
    free(job->node_sizes);
}

struct label host_api_own_user(void)
{
    const struct passwd *self = getpwuid(getuid());
    return self ? text_label("%s", self->pw_name) : text_label("%u", getuid());
}
