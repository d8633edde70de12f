/* What the built-in scheduler plugins have in common. */
#ifndef RANKTOP_SCHEDULERS_SCHEDULER_H
#define RANKTOP_SCHEDULERS_SCHEDULER_H

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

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
    job->no_answer = true;
    if (!*errors)
        return scheduler_fail(job, "%s gave no answer that could be read", command);
    return scheduler_fail(job, "%s failed: %.*s", command, (int)strcspn(errors, "\n"), errors);
}

static inline enum ranktop_answer scheduler_fail_unknown(struct ranktop_batch_job *job,
                                                         const char *id)
{
    job->has_ended = true;
    return scheduler_fail(job, "job %s is unknown: the id is wrong, or the job has finished", id);
}

/* `state` is the scheduler's word for how, of `length` characters; or empty. */
static inline enum ranktop_answer scheduler_fail_finished(struct ranktop_batch_job *job,
                                                          const char *id, int length,
                                                          const char *state)
{
    job->has_ended = true;
    if (!length)
        return scheduler_fail(job, "job %s has finished", id);
    return scheduler_fail(job, "job %s has finished (%.*s)", id, length, state);
}

/* Give a task of an array an id of its own: "3.1" or "3[1]". Other jobs have no number above 0. */
static inline void scheduler_add_task(char *id, size_t size, const char *task, const char *before,
                                      const char *after)
{
    const long number = task ? strtol(task, NULL, 10) : 0;
    const size_t used = strlen(id);
    if (used && number > 0)
        snprintf(id + used, size - used, "%s%ld%s", before, number, after);
}

/* Take the first word of `id`, which may be NULL, for the job's. */
static inline enum ranktop_answer scheduler_found(struct ranktop_batch_job *job, const char *id)
{
    if (id)
        snprintf(job->id, sizeof job->id, "%.*s", (int)strcspn(id, " \r\n"), id);
    return RANKTOP_FOUND;
}

/* Append to a text on the heap. Like ranktop itself, this gives up when memory runs out. */
__attribute__((format(printf, 2, 3))) static inline void scheduler_add(char **text,
                                                                       const char *format, ...)
{
    char *more;
    va_list args;
    va_start(args, format);
    const int length = vasprintf(&more, format, args);
    va_end(args);
    const size_t used = *text ? strlen(*text) : 0;
    char *grown = length < 0 ? NULL : realloc(*text, used + length + 1);
    if (!grown)
        abort();
    memcpy(grown + used, more, length + 1);
    *text = grown;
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

/* Copy text, which may be NULL, up to any of `ends`. */
#define SCHEDULER_COPY(array, text, ends) scheduler_copy((array), sizeof(array), (text), (ends))
static inline void scheduler_copy(char *into, size_t size, const char *text, const char *ends)
{
    snprintf(into, size, "%.*s", text ? (int)strcspn(text, ends) : 0, text ? text : "");
}

/* "[DAYS-][HOURS:]MINUTES:SECONDS" or "SECONDS", in seconds; 0 for anything else. */
static inline long scheduler_seconds(const char *text)
{
    enum { MOST = 100000000 };
    long days = 0, seconds = 0;
    for (char *end; text && *text >= '0' && *text <= '9'; text = end + 1) {
        const long number = strtol(text, &end, 10);
        if (number > MOST || seconds > MOST)
            return 0;
        if (*end == '-')
            days = number;
        else
            seconds = seconds * 60 + number;
        if (*end != '-' && *end != ':')
            break;
    }
    return days * 86400 + seconds;
}

/* "1.5G" or "3500kb" in KiB, where a bare number is of bytes; 0 for anything else. */
static inline long long scheduler_kib(const char *text)
{
    static const char units[] = "kmgtp";
    char *end;
    if (!text || *text < '0' || *text > '9')
        return 0;
    double kib = strtod(text, &end) / 1024;
    const char *unit = *end ? strchr(units, *end | ('a' - 'A')) : NULL;
    for (const char *at = units; unit && at <= unit; at++)
        kib *= 1024;
    return kib < 1e15 ? (long long)kib : 0;
}

/* Set the elapsed time from a local start time in a format of strptime(). `text` may be NULL. */
static inline void scheduler_set_start(struct ranktop_job_details *details, const char *text,
                                       const char *format)
{
    struct tm start = { .tm_isdst = -1 };
    if (!text || !strptime(text, format, &start))
        return;
    details->elapsed = (long)difftime(time(NULL), mktime(&start));
    details->has_elapsed = details->elapsed >= 0;
}

/* Fill in the user of the job that we run in, and its name from `variable`. */
static inline void scheduler_name_from(const struct ranktop_host_api *api, const char *variable,
                                       struct ranktop_job_details *details)
{
    SCHEDULER_COPY(details->name, api->variable(api, variable), "");
    SCHEDULER_COPY(details->user, api->variable(api, "USER"), "");
}

/* The next line, or the end. */
static inline const char *scheduler_next_line(const char *line)
{
    line += strcspn(line, "\n");
    return *line ? line + 1 : line;
}

#endif
