/* What the built-in launcher plugins have in common. */
#ifndef RANKTOP_LAUNCHERS_LAUNCHER_H
#define RANKTOP_LAUNCHERS_LAUNCHER_H

#include <stdarg.h>
#include <stdio.h>

#include "ranktop/plugin.h"

#define LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* The more a launcher's variables prove, the higher it is. Guesses are below 0, so that any site's
 * plugin beats them. */
enum {
    PRIORITY_GUESS = -100,
    PRIORITY_PMIX = 10,
    PRIORITY_SCHEDULER = 20,
    PRIORITY_PMI = 30,
    PRIORITY_OWN = 40
};

/* A variable that is set and not empty, or NULL. */
static inline const char *launcher_text(const struct ranktop_process *process, const char *name)
{
    const char *value = ranktop_value(process->variables, name);
    return value && *value ? value : NULL;
}

/* Fill in all but the job. False without a rank. `size_variable` may be NULL. */
static inline bool launcher_rank(const struct ranktop_process *process, const char *variable,
                                 const char *size_variable, struct ranktop_rank *rank)
{
    const long size = size_variable ? ranktop_number(process, size_variable) : -1;
    rank->variable = variable;
    rank->rank = ranktop_number(process, variable);
    rank->size = size > rank->rank ? size : -1;
    return rank->rank >= 0;
}

/* Name the job, unless `id` is NULL. */
static inline bool launcher_job(struct ranktop_rank *rank, const char *id)
{
    return id && snprintf(rank->job, sizeof rank->job, "%s", id) > 0;
}

/* Where nothing names the job, its size is all that tells it from another. False without one. */
static inline bool launcher_guess_job(struct ranktop_rank *rank, const char *prefix)
{
    rank->job_is_guess = true;
    return rank->size > 0 &&
           snprintf(rank->job, sizeof rank->job, "%s-n%ld", prefix, rank->size) > 0;
}

/* Set what tells apart launches that have one job name. `text` may be NULL. */
static inline void launcher_instance(struct ranktop_rank *rank, const char *text)
{
    snprintf(rank->instance, sizeof rank->instance, "%s", text ? text : "");
}

/* False if the text does not fit: half a flag is worse than none. */
__attribute__((format(printf, 3, 4))) static inline bool launcher_say(char *text, size_t size,
                                                                      const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const int length = vsnprintf(text, size, format, args);
    va_end(args);
    return length >= 0 && (size_t)length < size;
}

/* Append as many numbers of a kernel list as the ranks need. `within` parts the numbers of one
 * rank, and `between` the ranks. False if the list or the room runs out. */
static inline bool launcher_say_numbers(char *text, size_t size,
                                        const struct ranktop_placement_request *request,
                                        const char *list, const char *within, const char *between)
{
    long next = 0, last = -1;
    for (long i = 0; i < (long)request->ranks * request->threads; i++) {
        if (next > last && !ranktop_next_range(&list, &next, &last))
            return false;
        const char *separator = i % request->threads ? within : between;
        const size_t used = strlen(text);
        if (!launcher_say(text + used, size - used, "%s%ld", i ? separator : "", next++))
            return false;
    }
    return request->ranks > 0;
}

static inline bool launcher_by_socket(const struct ranktop_placement_request *request)
{
    return request->level && strcmp(request->level, "socket") == 0;
}

/* The level as Open MPI and Hydra spell it, or "". */
static inline const char *launcher_level(const struct ranktop_placement_request *request)
{
    if (!request->level)
        return "";
    if (strcmp(request->level, "l3") == 0)
        return "l3cache";
    return strcmp(request->level, "l2") == 0 ? "l2cache" : request->level;
}

/* Whether ranks that take consecutive cores each stay inside one domain. */
static inline bool launcher_packs(const struct ranktop_placement_request *request)
{
    return request->domain_cores % request->threads == 0 ||
           request->ranks * request->threads <= request->domain_cores;
}

/* Few launchers can spread. With a rank per domain that is scatter, and on a full node bunch. */
static inline enum ranktop_goal launcher_goal(const struct ranktop_placement_request *request)
{
    if (request->goal != RANKTOP_SPREAD)
        return request->goal;
    if (request->ranks * request->threads == request->domains * request->domain_cores)
        return RANKTOP_BUNCH;
    return request->ranks <= request->domains ? RANKTOP_SCATTER : RANKTOP_SPREAD;
}

#endif
