/* What the built-in scheduler plugins have in common. */
#ifndef RANKTOP_SCHEDULERS_SCHEDULER_H
#define RANKTOP_SCHEDULERS_SCHEDULER_H

#include <stdarg.h>
#include <stdio.h>

#include "ranktop/plugin.h"

__attribute__((format(printf, 2, 3))) static inline enum ranktop_answer
scheduler_fail(struct ranktop_batch_job *job, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(job->message, sizeof job->message, format, args);
    va_end(args);
    return RANKTOP_FAILED;
}

/* Pass on the first line of what a command complained of. */
static inline enum ranktop_answer scheduler_fail_command(struct ranktop_batch_job *job,
                                                         const char *command, const char *errors)
{
    if (!*errors)
        return scheduler_fail(job, "%s gave no answer that could be read", command);
    return scheduler_fail(job, "%s failed: %.*s", command, (int)strcspn(errors, "\n"), errors);
}

static inline enum ranktop_answer scheduler_fail_unknown(struct ranktop_batch_job *job,
                                                         const char *id)
{
    return scheduler_fail(job, "job %s is unknown: the id is wrong, or the job has finished", id);
}

/* Take the first word of `id`, which may be NULL, for the job's. */
static inline enum ranktop_answer scheduler_found(struct ranktop_batch_job *job, const char *id)
{
    if (id)
        snprintf(job->id, sizeof job->id, "%.*s", (int)strcspn(id, " \r\n"), id);
    return RANKTOP_FOUND;
}

/* Append to the job's hosts. Like ranktop itself, this gives up when memory runs out. */
__attribute__((format(printf, 2, 3))) static inline void
scheduler_add(struct ranktop_batch_job *job, const char *format, ...)
{
    char *more;
    va_list args;
    va_start(args, format);
    const int length = vasprintf(&more, format, args);
    va_end(args);
    const size_t used = job->hosts ? strlen(job->hosts) : 0;
    char *grown = length < 0 ? NULL : realloc(job->hosts, used + length + 1);
    if (!grown)
        abort();
    memcpy(grown + used, more, length + 1);
    job->hosts = grown;
    free(more);
}

/* The job that we run in, if variable `file` names its hostfile and `id` its id. */
static inline enum ranktop_answer scheduler_from_file(const struct ranktop_host_api *api,
                                                      const char *file, const char *id,
                                                      struct ranktop_batch_job *job)
{
    const char *path = api->variable(api, file);
    if (!path)
        return RANKTOP_NOT_MINE;
    job->hostfile = strdup(path);
    return scheduler_found(job, api->variable(api, id));
}

static inline bool scheduler_starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* What follows the first `key` between text and end, or NULL. */
static inline const char *scheduler_after(const char *text, const char *end, const char *key)
{
    const char *found = memmem(text, end - text, key, strlen(key));
    return found ? found + strlen(key) : NULL;
}

#endif
